//! Trains a `GlobalFilter1d` data-parallel over Burn remote servers.
//!
//! ```text
//! cargo run --features remote,burn/remote-server,burn/remote-websocket --example data_parallel -- ARGUMENTS
//! ```
//!
//! | Arguments | What it does |
//! |---|---|
//! | None | Starts two servers on loopback, and trains on them |
//! | `serve HOST:PORT` | Serves this machine's CPU to anyone who can reach that address |
//! | `ws://HOST:PORT ...` | Trains on those servers |

mod server;
mod train;

use std::env;
use std::process::{Command, ExitCode};

use burn::remote::RemoteHost;
use burn::tensor::Device;
use indicatif::{ProgressBar, ProgressStyle};

use self::server::{Outcome, Process};

const STEPS: usize = 60;
/// The part of the first loss that may be left.
const TOLERANCE: f32 = 1e-6;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(env::args().skip(1));
    let outcome = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => train_on_loopback(),
        ["serve", address] => server::serve(server::cpu(), address),
        ["serve-parent"] => server::serve_parent(server::cpu()),
        ref urls if urls.iter().all(|url| url.starts_with("ws://")) => train_on(urls),
        _ => Err("usage: data_parallel [serve HOST:PORT | ws://HOST:PORT ...]".into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn train_on_loopback() -> Outcome {
    let start = || Process::start(Command::new(env::current_exe()?).arg("serve-parent"));
    let servers = [start()?, start()?];
    train_on(&servers.each_ref().map(|server| server.url.as_str()))
}

fn train_on(urls: &[&str]) -> Outcome {
    println!("servers: {}", urls.join(", "));
    let devices = urls.iter().map(|url| connect(url));
    let devices = devices.collect::<Outcome<Vec<_>>>()?;

    let style = ProgressStyle::with_template("{bar:40} {pos}/{len}  {msg}")?;
    let bar = ProgressBar::new(STEPS as u64).with_style(style);
    let mut losses = Vec::new();
    train::train(&devices, STEPS, |loss| {
        losses.push(loss);
        bar.set_message(format!("loss {loss:.2e}"));
        bar.inc(1);
    })
    .map_err(|error| format!("a server failed in step {}: {error}", losses.len() + 1))?;
    bar.finish();

    let (first, last) = (losses[0], losses[STEPS - 1]);
    println!("the loss fell from {first:.2e} to {last:.2e} in {STEPS} steps");
    match last < TOLERANCE * first {
        true => Ok(()),
        false => Err(format!("the loss must fall to {TOLERANCE:.0e} of the first").into()),
    }
}

fn connect(url: &str) -> Outcome<Device> {
    let device = Device::remote_options(&RemoteHost::websocket(url)).init();
    Ok(device.map_err(|error| format!("{url}: {error}"))?)
}
