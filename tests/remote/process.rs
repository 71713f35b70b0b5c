//! Servers in child processes. A child is this test binary again, running only the test below.

#[path = "../../examples/data_parallel/server.rs"]
mod server;

use std::env;
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use burn::backend::{Flex, ops::IntTensorOps};
use burn::remote::RemoteHost;
use burn::server::RemoteServer;
use burn::tensor::{Device, Tensor, TensorData};
use burn_butterfly::{Norm, hadamard};

use self::server::Process;

/// Set in a child: to `complete`, to `bare` for no handlers of this crate, or to `old`.
const ROLE: &str = "BUTTERFLY_TEST_SERVER";

/// Opens a new session. Burn keeps one for each URL and credential even once it has closed, and a
/// dead server's port may come round again, so each gets a label of its own as its credential.
pub fn connect(url: &str) -> Device {
    static SESSIONS: AtomicUsize = AtomicUsize::new(0);
    let label = SESSIONS.fetch_add(1, Ordering::Relaxed).to_string();
    let host = RemoteHost::websocket(url).with_credential(label.as_str());
    Device::remote_options(&host).init().unwrap()
}

pub fn start_as(role: &str) -> (Process, Device) {
    let (_, module) = module_path!().split_once("::").unwrap();
    let test = format!("{module}::a_server_process_runs_a_transform");
    let mut command = Command::new(env::current_exe().unwrap());
    command
        .args(["--exact", &test, "--nocapture"])
        .env(ROLE, role);
    let process = Process::start(&mut command).unwrap();
    let device = connect(&process.url);
    (process, device)
}

pub fn start() -> (Process, Device) {
    start_as("complete")
}

/// The device of a server that lasts as long as this process.
pub fn shared_device() -> Device {
    static SERVER: LazyLock<(Process, Device)> = LazyLock::new(start);
    SERVER.1.clone()
}

/// Stands in for another release, by refusing whatever version it is greeted with.
fn old_server() -> RemoteServer {
    let server = RemoteServer::new([Device::flex()]);
    server.with_custom_op::<Flex, _>("burn_butterfly::verdict", |handles, question, device| {
        let (version, output) = (question.scalars[0].elem::<u64>(), &question.outputs[0]);
        let text = format!("this server is too old for format {version}");
        let mut values = Vec::from_iter(text.bytes().map(i32::from));
        values.resize(output.shape[0], 0);
        let answer = Flex::int_from_data(TensorData::new(values, output.shape.clone()), device);
        handles.register_int_tensor::<Flex>(&output.id, answer);
    })
}

#[test]
fn a_server_process_runs_a_transform() {
    match env::var(ROLE).as_deref() {
        Ok("bare") => server::serve_parent(RemoteServer::new([Device::flex()])).unwrap(),
        Ok("old") => server::serve_parent(old_server()).unwrap(),
        Ok(_) => server::serve_parent(server::cpu()).unwrap(),
        Err(_) => {
            let x = Tensor::<1>::from_floats([3.0, 1.0], &shared_device());
            let y = hadamard::fwht(x, 0, Norm::Backward);
            assert_eq!(y.try_into_vec_as::<f32>().unwrap(), [4.0, 2.0]);
        }
    }
}
