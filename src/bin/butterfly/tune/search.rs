//! The search for a case's fastest passes.

use butterfly_plan::profile::{Entry, Tuning};
use butterfly_plan::recipe::Decision;
use butterfly_plan::tile::{Aspect, Candidates, Choice};
use indicatif::ProgressBar;

use super::{ledger::Ledger, pool::Worker, worker::Task};
use crate::{Outcome, cases::Case};

/// A candidate becomes an entry only if it takes less than this share of the time.
const GAIN: f64 = 0.985;
/// A batch of this many elements fills a GPU.
const LARGE_ELEMENTS: usize = 1 << 22;
/// Another kind of split is refined too, if it starts within this factor of the best.
const RIVAL: f64 = 1.25;
/// How often the leader and the holder are each timed again before one replaces the other.
const DUEL_ROUNDS: usize = 3;

/// The time and the error of a case, which is timed only if it is right.
pub fn measure(worker: &mut Worker, case: &Case, tuning: &Tuning) -> Outcome<(f64, f64)> {
    let error = worker.verify(case, tuning)?.figure;
    Ok((worker.time(case, tuning, Task::Time)?, error))
}

/// Tunes each transform of `case` that no other case has taken, and describes the result.
pub fn tune(
    worker: &mut Worker,
    ledger: &Ledger,
    case: &Case,
    bar: &ProgressBar,
) -> Outcome<String> {
    let (tuning, profile) = (ledger.tuning(), ledger.profile()?);
    let verified = worker.verify(case, &tuning)?;
    // This is timed twice, because other workers often disturb it while they load their cases.
    let first_ms =
        worker
            .time(case, &tuning, Task::Time)?
            .min(worker.time(case, &tuning, Task::Time)?);
    let floor_ms = match case.has_own_batch() {
        true => 0.0,
        false => worker.time(case, &tuning, Task::TimeCopy)?,
    };
    let mut search = Search {
        worker,
        ledger,
        case,
        bar,
        tuning,
        floor_ms,
        ms: first_ms,
        tried: Vec::new(),
    };
    let mut count = 0;
    // An entry with no `max_rows` serves large batches too, of which a small one tells nothing.
    let is_large = case.shape.iter().product::<usize>() >= LARGE_ELEMENTS;
    let telling = verified
        .decisions
        .iter()
        .filter(|decision| is_large || decision.subject.max_rows.is_some());
    for decision in telling.filter(|decision| ledger.claim(&decision.subject)) {
        search.tried = vec![(decision.choice.clone(), search.ms)];
        search.record(
            decision,
            &decision.choice,
            &Ok((search.ms, verified.figure)),
        )?;
        search.run(decision, &Candidates::new(decision, &profile))?;
        count += search.tried.len() - 1;
    }
    ledger.update(|tuning| tuning.measured.push(case.name.clone()))?;
    Ok(match count {
        0 if !is_large => format!("{first_ms:.4} ms, with no candidate for so small a batch"),
        0 if first_ms <= floor_ms => format!("{first_ms:.4} ms, as fast as a copy"),
        0 => format!("{first_ms:.4} ms, with no candidate of its own"),
        _ => format!(
            "{first_ms:.4} ms, and {:.4} ms after {count} candidates",
            search.ms
        ),
    })
}

struct Search<'a, 'w> {
    worker: &'a mut Worker<'w>,
    ledger: &'a Ledger,
    case: &'a Case,
    bar: &'a ProgressBar,
    /// The profile as it was at the start of the case, with the case's own entries.
    tuning: Tuning,
    /// The case's time under that profile.
    ms: f64,
    floor_ms: f64,
    /// The candidates for one transform with their times, which are infinite for those that failed.
    tried: Vec<(Choice, f64)>,
}

/// What only a change of [`Aspect::Split`] alters.
fn family(choice: &Choice) -> (usize, bool, bool) {
    (choice.passes.len(), choice.chain, choice.twins)
}

impl Search<'_, '_> {
    fn run(&mut self, decision: &Decision, candidates: &Candidates) -> Outcome<()> {
        let mut holder = decision.choice.clone();
        if decision.subject.max_rows.is_some() {
            // An entry for more rows would otherwise take this case over.
            self.accept(decision, &holder)?;
        }
        self.try_all(
            decision,
            candidates.around(&decision.choice, Aspect::Split),
            &mut holder,
        )?;
        let (leader, leader_ms) = self.fastest(|_| true);
        let (rival, rival_ms) = self.fastest(|choice| family(choice) != family(&leader));
        let mut families = vec![family(&leader)];
        families.extend((rival_ms < RIVAL * leader_ms).then(|| family(&rival)));
        for family in families {
            self.refine(decision, candidates, family, &mut holder)?;
        }
        // Radices and sizes interact, so the winner gets a second round.
        self.refine(decision, candidates, family(&holder), &mut holder)
    }

    fn refine(
        &mut self,
        decision: &Decision,
        candidates: &Candidates,
        own: (usize, bool, bool),
        holder: &mut Choice,
    ) -> Outcome<()> {
        let best = |search: &Self| search.fastest(|choice| family(choice) == own).0;
        for aspect in Aspect::within(&best(self)) {
            self.try_all(decision, candidates.around(&best(self), aspect), holder)?;
        }
        Ok(())
    }

    /// With an infinite time if none is `wanted`.
    fn fastest(&self, wanted: impl Fn(&Choice) -> bool) -> (Choice, f64) {
        let fastest = self
            .tried
            .iter()
            .filter(|(choice, _)| wanted(choice))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        fastest
            .cloned()
            .unwrap_or((Choice::default(), f64::INFINITY))
    }

    /// Measures those that are new, and lets the fastest of all challenge the `holder`.
    fn try_all(
        &mut self,
        decision: &Decision,
        choices: Vec<Choice>,
        holder: &mut Choice,
    ) -> Outcome<()> {
        if self.ms <= self.floor_ms {
            return Ok(());
        }
        for choice in choices {
            if self.tried.iter().all(|(tried, _)| *tried != choice) {
                self.bar.set_message(format!(
                    "{}, candidate {}",
                    self.case.name,
                    self.tried.len()
                ));
                let tuning = self.with(decision, &choice);
                let outcome = measure(self.worker, self.case, &tuning);
                self.record(decision, &choice, &outcome)?;
                self.tried
                    .push((choice, outcome.map_or(f64::INFINITY, |(ms, _)| ms)));
            }
        }
        let (leader, ms) = self.fastest(|_| true);
        if leader != *holder && ms < GAIN * self.ms && self.wins(decision, &leader, holder)? {
            self.accept(decision, &leader)?;
            *holder = leader;
        }
        Ok(())
    }

    /// Times both again, in turn, since the fastest of many was probably lucky.
    fn wins(&mut self, decision: &Decision, leader: &Choice, holder: &Choice) -> Outcome<bool> {
        let (tunings, mut times) = (
            [self.with(decision, leader), self.tuning.clone()],
            [f64::INFINITY, self.ms],
        );
        for _ in 0..DUEL_ROUNDS {
            for (tuning, least) in tunings.iter().zip(&mut times) {
                *least = self.worker.time(self.case, tuning, Task::Time)?.min(*least);
            }
        }
        for (choice, ms) in &mut self.tried {
            if let Some(index) = [leader, holder].iter().position(|other| *other == choice) {
                *ms = times[index];
            }
        }
        let wins = times[0] < GAIN * times[1];
        self.ms = times[usize::from(!wins)];
        Ok(wins)
    }

    fn accept(&mut self, decision: &Decision, choice: &Choice) -> Outcome<()> {
        self.tuning.set(entry(decision, choice));
        self.ledger
            .update(|tuning| tuning.set(entry(decision, choice)))
    }

    fn with(&self, decision: &Decision, choice: &Choice) -> Tuning {
        let mut tuning = self.tuning.clone();
        tuning.set(entry(decision, choice));
        tuning
    }

    fn record(
        &self,
        decision: &Decision,
        choice: &Choice,
        outcome: &Outcome<(f64, f64)>,
    ) -> Outcome<()> {
        if let Err(cause) = outcome {
            self.bar
                .suspend(|| eprintln!("warning: {} leaves out {choice}: {cause}", self.case.name));
        }
        self.ledger.record(
            [
                &self.case.name,
                &decision.subject.to_string(),
                &choice.to_string(),
            ],
            outcome,
        )
    }
}

fn entry(decision: &Decision, choice: &Choice) -> Entry {
    Entry {
        subject: decision.subject.clone(),
        choice: choice.clone(),
    }
}
