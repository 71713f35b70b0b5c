//! Serving a device over WebSocket, and starting a process that does so.

use std::error::Error;
use std::io::{self, BufRead, BufReader};
use std::net::TcpListener;
use std::process::{self, Child, Command, Stdio};
use std::thread;

use burn::backend::Flex;
use burn::server::{RemoteServer, WebSocketTransport};
use burn::tensor::Device;

pub type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

const ANNOUNCEMENT: &str = "serving on ";

/// A server of this machine's CPU, with this crate's operations.
pub fn cpu() -> RemoteServer {
    RemoteServer::new([Device::flex()])
        .with_custom_ops(burn_butterfly::remote::custom_ops::<Flex>())
}

/// Prints the server's URL, and serves until the process is told to stop.
pub fn serve(server: RemoteServer, address: &str) -> Outcome {
    let listener = TcpListener::bind(address)?;
    println!("{ANNOUNCEMENT}ws://{}", listener.local_addr()?);
    Ok(server.serve(WebSocketTransport::from_listener(listener))?)
}

/// Serves as a [`Process`]: on a free port of loopback, for as long as the parent lives.
pub fn serve_parent(server: RemoteServer) -> Outcome {
    thread::spawn(|| {
        // The pipe closes however the parent ends.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(0);
    });
    serve(server, "127.0.0.1:0")
}

/// A server in a child process. Dropping this kills it.
pub struct Process {
    child: Child,
    pub url: String,
}

impl Process {
    /// `command` must end up in [`serve_parent`].
    pub fn start(command: &mut Command) -> Outcome<Self> {
        let command = command.env("RUST_LOG", "error");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut lines = output.lines().map_while(Result::ok);
        let url = lines.find_map(|line| Some(line.split_once(ANNOUNCEMENT)?.1.to_owned()));
        // The server would block on its log if nothing read it.
        thread::spawn(|| lines.for_each(|line| eprintln!("server: {line}")));
        match url {
            Some(url) => Ok(Self { child, url }),
            None => Err(format!("the server did not start: {}", child.wait()?).into()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only if the process has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
