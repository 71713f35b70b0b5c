//! The files that the tuner writes.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};

use butterfly_plan::profile::Tuning;

use crate::Outcome;

const CSV_HEAD: [&str; 6] = ["case", "subject", "candidate", "ms", "error", "outcome"];

/// A profile's file, which no other tuner writes while this lives.
pub struct ProfileFile {
    /// Absolute, and with no symbolic link at its end.
    path: PathBuf,
    /// Each save replaces the profile's file, so the lock is another file beside it.
    _lock: File,
}

impl ProfileFile {
    /// It fails now if a save would, so that no measurement is lost.
    pub fn open(path: &Path) -> Outcome<Self> {
        Self::lock(path)
            .map_err(|error| format!("the profile cannot be written to {path:?}: {error}").into())
    }

    fn lock(path: &Path) -> Outcome<Self> {
        let path = match fs::metadata(path) {
            Ok(found) if !found.is_file() => return Err("it is no plain file".into()),
            Ok(found) if found.permissions().readonly() => return Err("it is read-only".into()),
            Ok(_) => fs::canonicalize(path)?,
            Err(_) if path.is_symlink() => {
                return Err("it is a link to a file that does not exist".into());
            }
            Err(error) if error.kind() == ErrorKind::NotFound => path::absolute(path)?,
            Err(error) => return Err(error.into()),
        };
        let lock = OpenOptions::new()
            .append(true)
            .create(true)
            .open(lock_path(&path))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err("another run of `tune` is writing it".into()),
            Err(error) => Err(error.into()),
            Ok(()) => Ok(Self { path, _lock: lock }),
        }
    }

    /// False if it is yet to be made, or empty as `mktemp` leaves it.
    pub fn has_text(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|found| found.len() > 0)
    }

    pub fn read(&self) -> Outcome<Tuning> {
        Ok(Tuning::read(&self.path)?)
    }

    /// Replaces the file in one step, so that it is always whole.
    pub fn save(&self, tuning: &Tuning) -> Outcome<()> {
        let path = &self.path;
        let write = || -> Outcome<()> {
            let folder = path.parent().ok_or("it has no folder")?;
            // Unlike a temporary file's, these permissions are those of any new file.
            let mut file =
                tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
            if let Ok(old) = fs::metadata(path) {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.write_all(tuning.to_string().as_bytes())?;
            file.as_file().sync_all()?;
            Ok(file.persist(path).map(drop)?)
        };
        Ok(write()
            .map_err(|error| format!("the profile cannot be written to {path:?}: {error}"))?)
    }
}

impl Drop for ProfileFile {
    fn drop(&mut self) {
        // One that stays behind is empty, and the next run takes it over.
        _ = fs::remove_file(lock_path(&self.path));
    }
}

fn lock_path(profile: &Path) -> PathBuf {
    profile.with_added_extension("tune-lock")
}

/// A writer that adds rows to a new file, or to one that an earlier run wrote.
pub fn open_csv(path: &Path) -> Outcome<csv::Writer<File>> {
    let mut file = OpenOptions::new()
        .read(true)
        .append(true)
        .create(true)
        .open(path)?;
    if file.metadata()?.len() == 0 {
        writeln!(file, "{}", CSV_HEAD.join(","))?;
        return Ok(csv::Writer::from_writer(file));
    }
    if csv::Reader::from_reader((&file).take(1 << 10)).headers()? != CSV_HEAD[..] {
        return Err(format!("its first line is not `{}`", CSV_HEAD.join(",")).into());
    }
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    if last != *b"\n" {
        writeln!(file)?;
    }
    Ok(csv::Writer::from_writer(file))
}
