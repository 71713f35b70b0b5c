//! The tuner's side of its worker processes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{env, thread};

use butterfly_plan::profile::Tuning;

use super::worker::{Answer, Request, Task};
use crate::{Outcome, cases::Case, target::Backend};

pub struct Pool {
    backend: Backend,
    /// Each starts when it is first needed.
    processes: Vec<Mutex<Option<Process>>>,
    /// Whoever times holds it.
    turn: Mutex<()>,
}

pub struct Worker<'a> {
    pool: &'a Pool,
    process: &'a mut Option<Process>,
}

struct Process {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Pool {
    pub fn new(backend: Backend, jobs: usize) -> Self {
        Self {
            backend,
            processes: (0..jobs).map(|_| Mutex::default()).collect(),
            turn: Mutex::default(),
        }
    }

    /// Deals `items` to the workers in order, and returns the results in any order.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&mut Worker, &T) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let run = |process: &Mutex<Option<Process>>| {
            let process = &mut *process.lock().unwrap_or_else(PoisonError::into_inner);
            let worker = &mut Worker {
                pool: self,
                process,
            };
            let own = std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)));
            Vec::from_iter(own.map(|item| work(worker, item)))
        };
        thread::scope(|scope| {
            let needed = self.processes.iter().take(items.len());
            let threads = Vec::from_iter(needed.map(|process| scope.spawn(|| run(process))));
            threads
                .into_iter()
                .flat_map(|thread| thread.join().expect("a worker's thread ends"))
                .collect()
        })
    }
}

impl Worker<'_> {
    /// Fails if the result is wrong. Otherwise `figure` is its error.
    pub fn verify(&mut self, case: &Case, tuning: &Tuning) -> Outcome<Answer> {
        self.ask(case, tuning, Task::Verify)
    }

    /// In milliseconds, while no other worker times.
    pub fn time(&mut self, case: &Case, tuning: &Tuning, task: Task) -> Outcome<f64> {
        let _turn = self
            .pool
            .turn
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        Ok(self.ask(case, tuning, task)?.figure)
    }

    /// After a failure the device's state is unknown, so the next request starts a new process.
    fn ask(&mut self, case: &Case, tuning: &Tuning, task: Task) -> Outcome<Answer> {
        let mut process = self
            .process
            .take()
            .map_or_else(|| Process::start(self.pool.backend), Ok)?;
        let request = Request {
            case: case.name.clone(),
            tuning: tuning.clone(),
            task,
        };
        let answer = process
            .exchange(&request)
            .map_err(|error| format!("its process ended: {error}"))??;
        *self.process = Some(process);
        Ok(answer)
    }
}

impl Process {
    fn start(backend: Backend) -> Outcome<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.args(["worker", "--device", &backend.to_string()]);
        // Hundreds of candidates would push a user's own kernels out of the driver's cache.
        command.env("CUDA_CACHE_DISABLE", "1");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (requests, answers) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or("a worker has no pipes")?;
        Ok(Self {
            child,
            requests,
            answers: BufReader::new(answers),
        })
    }

    fn exchange(&mut self, request: &Request) -> Outcome<Result<Answer, String>> {
        self.requests
            .write_all((serde_json::to_string(request)? + "\n").as_bytes())?;
        let mut line = String::new();
        if self.answers.read_line(&mut line)? == 0 {
            return Err(self.child.wait()?.to_string().into());
        }
        Ok(serde_json::from_str(&line)?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only if it has already ended.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
