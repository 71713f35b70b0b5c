//! What a run has found. Each finding reaches the disk at once, so an interruption loses none.

use std::collections::HashSet;
use std::fs::File;
use std::path::{self, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use butterfly_plan::Profile;
use butterfly_plan::profile::{Subject, Tuning};
use cubecl_butterfly::plugin;

use super::files::{ProfileFile, open_csv};
use crate::{Outcome, TuneOptions, gpu::Gpu};

pub struct Ledger {
    device: &'static plugin::Device,
    file: ProfileFile,
    state: Mutex<State>,
}

struct State {
    tuning: Tuning,
    times: Option<csv::Writer<File>>,
    /// The subjects that a case of this run has taken.
    claimed: HashSet<Subject>,
}

impl Ledger {
    /// A run that cannot start changes no file that exists.
    pub fn open(options: &TuneOptions, gpu: &Gpu) -> Outcome<Self> {
        let (device, output) = (gpu.state, &options.output);
        if options.csv.as_ref().map(path::absolute).transpose()? == Some(path::absolute(output)?) {
            return Err(format!("`--output` and `--csv` both name {output:?}").into());
        }
        let file = ProfileFile::open(output)?;
        let tuning = match file.has_text() {
            true => resumed(&file, options, device).map_err(|cause| {
                format!("the run cannot go on from {output:?}, and has left it as it was: {cause}")
            })?,
            false => first_tuning(options, device)?,
        };
        let open = |path: &PathBuf| {
            open_csv(path)
                .map_err(|error| format!("the times cannot be added to {path:?}: {error}"))
        };
        let times = options.csv.as_ref().map(open).transpose()?;
        let state = Mutex::new(State {
            tuning,
            times,
            claimed: HashSet::new(),
        });
        Ok(Self {
            device,
            file,
            state,
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tuning(&self) -> Tuning {
        self.state().tuning.clone()
    }

    pub fn profile(&self) -> Outcome<Profile> {
        profile_for(self.device, &self.tuning())
    }

    pub fn has_measured(&self, name: &str) -> bool {
        self.state()
            .tuning
            .measured
            .iter()
            .any(|measured| measured == name)
    }

    /// False if another case has taken it. Cases may share a subject, as primes share a padded length.
    pub fn claim(&self, subject: &Subject) -> bool {
        self.state().claimed.insert(subject.clone())
    }

    /// Changes the profile, and saves it.
    pub fn update(&self, change: impl FnOnce(&mut Tuning)) -> Outcome<()> {
        let tuning = &mut self.state().tuning;
        change(tuning);
        self.file.save(tuning)
    }

    /// Adds a row for a candidate, with its time and its error or with why it has none.
    pub fn record(&self, names: [&str; 3], outcome: &Outcome<(f64, f64)>) -> Outcome<()> {
        let Some(times) = &mut self.state().times else {
            return Ok(());
        };
        match outcome {
            Ok((ms, error)) => times.serialize((names, ms, error, "verified")),
            Err(cause) => times.serialize((names, "", "", format!("failed: {cause}"))),
        }?;
        Ok(times.flush()?)
    }
}

/// It fails if `tuning` does not suit the device.
fn profile_for(device: &plugin::Device, tuning: &Tuning) -> Outcome<Profile> {
    Ok(tuning.profile(&device.identity, device.limits.clone())?)
}

/// A new profile takes the place of the shipped one, so it starts with what that one holds.
fn first_tuning(options: &TuneOptions, device: &plugin::Device) -> Outcome<Tuning> {
    let is_unrestricted = !options.untuned && !options.no_chains && options.shared_bytes.is_none();
    let shipped = Tuning::shipped(&device.identity)
        .filter(|shipped| is_unrestricted && profile_for(device, shipped).is_ok());
    let mut tuning = shipped.unwrap_or_else(|| Tuning::new(device.identity.clone()));
    // The shipped entries with chains depend on `l2_bytes`, so it stays. Any case may be measured again.
    tuning.measured.retain(|name| name == "l2_bytes");
    tuning.constants.shared_bytes = options.shared_bytes;
    profile_for(device, &tuning)?;
    Ok(tuning)
}

fn resumed(file: &ProfileFile, options: &TuneOptions, device: &plugin::Device) -> Outcome<Tuning> {
    let tuning = file.read()?;
    profile_for(device, &tuning)?;
    let constants = tuning.constants;
    if options
        .shared_bytes
        .is_some_and(|bytes| constants.shared_bytes != Some(bytes))
    {
        return Err("it was not measured with this `--shared-bytes`".into());
    }
    if options.no_chains && constants.l2_bytes > 0 {
        return Err("it was measured with chains, which `--no-chains` forbids".into());
    }
    Ok(tuning)
}
