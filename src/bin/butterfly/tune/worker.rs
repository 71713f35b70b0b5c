//! A worker process, which reads a request from each line of its input and answers on one line.
//!
//! It ends when its input does, so it does not outlive an interrupted tuner.

use std::io::{Write, stdin, stdout};

use butterfly_plan::{profile::Tuning, recipe::Decision};
use serde::{Deserialize, Serialize};

use crate::cases::{Case, workload::Workload};
use crate::{
    Outcome, gpu::Gpu, panics::caught, peers::copy_through_burn, target::Target, timing::Sampling,
};

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub case: String,
    pub tuning: Tuning,
    pub task: Task,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Task {
    Verify,
    Time,
    TimeCopy,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    /// The error of a right result, or a time in milliseconds.
    pub figure: f64,
    /// Those of the case's recipes, if it was verified.
    pub decisions: Vec<Decision>,
}

/// A case with two sets of inputs. Timing takes the second, so that a candidate which leaves part of
/// its output unwritten does not find the right values there.
struct Loaded {
    case: Case,
    verified: Workload,
    timed: Workload,
}

pub fn serve(target: &Target) -> Outcome<()> {
    let gpu = target
        .gpu
        .as_ref()
        .ok_or_else(|| target.lacks_a_gpu("tune"))?;
    let mut loaded = None;
    for line in stdin().lines() {
        let request = serde_json::from_str(&line?)?;
        let outcome = caught(|| answer(target, gpu, &mut loaded, request));
        writeln!(
            stdout(),
            "{}",
            serde_json::to_string(&outcome.map_err(|error| error.to_string()))?
        )?;
    }
    Ok(())
}

fn answer(
    target: &Target,
    gpu: &Gpu,
    loaded: &mut Option<Loaded>,
    request: Request,
) -> Outcome<Answer> {
    gpu.state.select(Some(request.tuning))?;
    if loaded
        .as_ref()
        .is_none_or(|loaded| loaded.case.name != request.case)
    {
        *loaded = None;
        target.device.memory_cleanup();
        let case = Case::parse(&request.case)?;
        let (verified, timed) = (case.workload(target, 1)?, case.workload(target, 2)?);
        target.wait();
        *loaded = Some(Loaded {
            case,
            verified,
            timed,
        });
    }
    let Loaded {
        case,
        verified,
        timed,
    } = loaded.as_ref().expect("the case was loaded");
    let mut decisions = Vec::new();
    let figure = match request.task {
        Task::Verify => {
            let outputs = verified.run_for_checking();
            target.wait();
            decisions.extend(
                gpu.state
                    .recipes()
                    .into_iter()
                    .flat_map(|recipe| recipe.decisions),
            );
            verified.verify(&*outputs, case, target)?
        }
        Task::Time => Sampling::SCREENING.through_burn(case, target, || timed.run()),
        Task::TimeCopy => copy_through_burn(case, target, Sampling::SCREENING),
    };
    if case.has_own_batch() {
        // Each graph has memory of its own.
        target.device.memory_cleanup();
    }
    Ok(Answer { figure, decisions })
}
