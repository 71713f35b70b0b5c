//! What a client sees of a server that dies, or that cannot serve it.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use burn::tensor::{Device, Tensor};
use burn_butterfly::{Norm, hadamard};

use crate::process;
use crate::train::train;

/// Fails a test that hangs, and passes on its panic.
fn with_watchdog(test: impl FnOnce() + Send + 'static) {
    let (alive, ended) = mpsc::channel::<()>();
    let thread = thread::spawn(move || {
        let _alive = alive;
        test();
    });
    let wait = ended.recv_timeout(Duration::from_secs(60));
    assert_eq!(
        wait,
        Err(RecvTimeoutError::Disconnected),
        "the client hangs"
    );
    thread.join().unwrap_or_else(|panic| resume_unwind(panic));
}

fn transform(device: &Device) -> Tensor<1> {
    hadamard::fwht(Tensor::ones([8], device), 0, Norm::Backward)
}

#[test]
fn a_dead_server_fails_every_read_and_sync() {
    with_watchdog(|| {
        let (server, device) = process::start();
        let earlier = transform(&device);
        earlier.try_to_data().unwrap();
        drop(server);
        assert!(earlier.try_into_data().is_err());
        // More than any of Burn's queues holds.
        for _ in 0..2000 {
            transform(&device);
        }
        assert!(transform(&device).try_into_data().is_err());
        assert!(device.sync().is_err());
    });
}

#[test]
fn a_server_that_dies_fails_the_read_that_waits_for_it() {
    with_watchdog(|| {
        let (server, device) = process::start();
        transform(&device).try_into_data().unwrap();
        // Seconds of work, and no upload.
        let mut x = Tensor::<1>::ones([1 << 24], &device);
        for _ in 0..50 {
            x = hadamard::fwht(x, 0, Norm::Ortho);
        }
        let reader = thread::spawn(|| x.sum().try_into_data());
        thread::sleep(Duration::from_millis(100));
        drop(server);
        assert!(reader.join().unwrap().is_err());
    });
}

#[test]
fn a_server_that_dies_ends_training_with_an_error() {
    with_watchdog(|| {
        let [(_survivor, first), (victim, second)] = [process::start(), process::start()];
        let (mut victim, mut steps) = (Some(victim), 0);
        let outcome = train(&[first.clone(), second], 10, |_| {
            steps += 1;
            drop(victim.take());
        });
        assert!(outcome.is_err());
        assert_eq!(steps, 1);
        transform(&first).try_into_data().unwrap();
    });
}

#[test]
fn a_tensor_that_is_moved_from_a_dead_server_fails_its_read() {
    with_watchdog(|| {
        let [(_survivor, first), (victim, second)] = [process::start(), process::start()];
        let x = transform(&second);
        x.try_to_data().unwrap();
        drop(victim);
        assert!(x.to_device(&first).try_into_data().is_err());
    });
}

#[test]
#[should_panic(expected = "started without `burn_butterfly::remote::custom_ops`")]
fn a_server_without_the_handlers_is_named() {
    with_watchdog(|| {
        let (_server, device) = process::start_as("bare");
        transform(&device);
    });
}

#[test]
#[should_panic(expected = "this server is too old for format 4")]
fn a_server_of_another_version_has_its_answer_shown() {
    with_watchdog(|| {
        let (_server, device) = process::start_as("old");
        transform(&device);
    });
}
