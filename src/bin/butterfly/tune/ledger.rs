//! What a run has found. Each finding reaches the disk at once, so an interruption loses none.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use butterfly_plan::Profile;
use butterfly_plan::profile::{Subject, Tuning};
use cubecl_butterfly::plugin;

use crate::{Outcome, TuneOptions, gpu::Gpu};

const CSV_HEAD: &str = "case,subject,candidate,ms,error,outcome\n";

pub struct Ledger {
    device: &'static plugin::Device,
    path: PathBuf,
    state: Mutex<State>,
}

struct State {
    tuning: Tuning,
    times: Option<csv::Writer<File>>,
    /// The subjects that a case of this run has taken.
    claimed: HashSet<Subject>,
}

impl Ledger {
    /// It saves the profile at once, so that a path which cannot be written costs no measurements.
    pub fn open(options: &TuneOptions, gpu: &Gpu) -> Outcome<Self> {
        let (device, output) = (gpu.state, &options.output);
        let refusal = |cause| {
            format!("the run cannot go on from {output:?}, and has left it as it was: {cause}")
        };
        let (mut tuning, path) = match fs::canonicalize(output) {
            Ok(path) if fs::metadata(&path)?.is_file() => {
                (Tuning::read(&path).map_err(refusal)?, path)
            }
            Ok(_) => return Err(format!("the output {output:?} is no plain file").into()),
            Err(_) => (Tuning::new(device.identity.clone()), output.clone()),
        };
        let constants = &mut tuning.constants;
        constants.shared_bytes = options.shared_bytes.or(constants.shared_bytes);
        if options.no_chains {
            constants.l2_bytes = 0;
        }
        tuning
            .profile(&device.identity, device.limits.clone())
            .map_err(|cause| match path.exists() {
                true => refusal(cause),
                false => cause.to_string(),
            })?;
        save(&tuning, &path)?;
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
            path,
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
        Ok(self
            .tuning()
            .profile(&self.device.identity, self.device.limits.clone())?)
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
        save(tuning, &self.path)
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

/// Replaces the file in one step, so that it is always whole.
fn save(tuning: &Tuning, path: &Path) -> Outcome<()> {
    let write = || -> Outcome<()> {
        let folder = std::path::absolute(path)?
            .parent()
            .map(Path::to_owned)
            .ok_or("it has no folder")?;
        // Unlike a temporary file's, these permissions are those of any new file.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(tuning.to_string().as_bytes())?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    Ok(write().map_err(|error| format!("the profile cannot be written to {path:?}: {error}"))?)
}

fn open_csv(path: &Path) -> Outcome<csv::Writer<File>> {
    let mut file = OpenOptions::new()
        .read(true)
        .append(true)
        .create(true)
        .open(path)?;
    let mut head = Vec::new();
    if file.metadata()?.is_file() {
        (&file).take(CSV_HEAD.len() as u64).read_to_end(&mut head)?;
    }
    match &head[..] {
        [] => file.write_all(CSV_HEAD.as_bytes())?,
        head if head == CSV_HEAD.as_bytes() => {}
        _ => return Err(format!("its first line is not exactly {CSV_HEAD:?}").into()),
    }
    Ok(csv::Writer::from_writer(file))
}
