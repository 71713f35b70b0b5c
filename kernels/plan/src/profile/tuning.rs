//! A profile's file. `docs/tuning.md` describes its format for users.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Constants, Entry, Limits, Profile};
use crate::Error;

const FORMAT: i64 = 1;
/// Room for some five thousand entries.
const MAX_BYTES: usize = 1 << 20;

/// What tells one kind of device from another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// As the driver reports it.
    pub name: String,
    /// CubeCL's name for the runtime and its compiler, such as `cuda` or `wgpu<spirv>`.
    pub runtime: String,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} under {:?}", self.name, self.runtime)
    }
}

/// What was measured on one kind of device. It parses from and prints as the text of its file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    format: i64,
    device: String,
    runtime: String,
    /// The values that apply to every length.
    #[serde(default)]
    pub constants: Constants,
    /// What the tuner has finished, so that it can go on after an interruption.
    #[serde(default)]
    pub measured: Vec<String>,
    /// A file must have these, and has them last, so that one which was cut short does not parse.
    pub entries: Vec<Entry>,
}

impl Tuning {
    /// With nothing measured, so that it gives the [cautious](Profile::cautious) profile.
    pub fn new(device: Identity) -> Self {
        Self {
            format: FORMAT,
            device: device.name,
            runtime: device.runtime,
            constants: Constants::default(),
            measured: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Reads a file.
    ///
    /// # Errors
    ///
    /// [`Error::Profile`] if it cannot be read or parsed.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text =
            File::open(path).and_then(|file| io::read_to_string(file.take(MAX_BYTES as u64 + 1)));
        text.map_err(|error| Error::Profile(format!("it cannot be read: {error}")))?
            .parse()
    }

    /// The device that it was made for.
    pub fn device(&self) -> Identity {
        Identity {
            name: self.device.clone(),
            runtime: self.runtime.clone(),
        }
    }

    /// Adds `entry`, in place of any with the same subject.
    pub fn set(&mut self, entry: Entry) {
        self.entries.retain(|other| other.subject != entry.subject);
        self.entries.push(entry);
        self.entries.sort_by(|a, b| a.subject.cmp(&b.subject));
    }

    /// The profile of `device`, which has these `limits`.
    ///
    /// # Errors
    ///
    /// [`Error::Profile`] if it is for another device, or a constant or an entry does not suit this one.
    pub fn profile(&self, device: &Identity, limits: Limits) -> Result<Profile, Error> {
        ensure!(
            self.device() == *device,
            "it was made for {}, but this device is {device}; `butterfly tune` makes one for it",
            self.device()
        );
        let (profile, mut subjects) = (self.constants.profile(limits)?, HashSet::new());
        for (number, entry) in (1..).zip(&self.entries) {
            let subject = &entry.subject;
            let located =
                |error| Error::Profile(format!("in entry {number}, for {subject}: {error}"));
            entry.check(&profile).map_err(located)?;
            ensure!(
                subjects.insert(subject),
                "entry {number} is the second for {subject}"
            );
        }
        Ok(Profile {
            entries: self.entries.clone(),
            ..profile
        })
    }
}

impl FromStr for Tuning {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        /// Another format may have other keys, so its number is read first.
        #[derive(Deserialize)]
        struct Version {
            format: i64,
        }

        ensure!(text.len() <= MAX_BYTES, "it is larger than 1 MiB");
        let damaged = |error: toml::de::Error| {
            let line = error.span().map_or(0, |span| {
                text.bytes()
                    .take(span.start)
                    .filter(|&byte| byte == b'\n')
                    .count()
            });
            Error::Profile(format!(
                "it is damaged at line {}: {}",
                line + 1,
                error.message()
            ))
        };
        let Version { format } = toml::from_str(text).map_err(damaged)?;
        ensure!(
            format == FORMAT,
            "it has format {format}, and this release of burn-butterfly reads format {FORMAT}"
        );
        toml::from_str(text).map_err(damaged)
    }
}

impl fmt::Display for Tuning {
    /// Each entry takes one line, which TOML's own writer would spread over a dozen.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &String| toml::Value::from(text.as_str());
        writeln!(
            f,
            "# A profile of burn-butterfly, as `butterfly tune` writes it.\nformat = {}",
            self.format
        )?;
        writeln!(
            f,
            "device = {}\nruntime = {}",
            quoted(&self.device),
            quoted(&self.runtime)
        )?;
        f.write_str("constants = ")?;
        write_inline(&self.constants, f)?;
        f.write_str("\nmeasured = [\n")?;
        for names in self.measured.chunks(6) {
            let names = Vec::from_iter(names.iter().map(|name| quoted(name).to_string()));
            writeln!(f, "  {},", names.join(", "))?;
        }
        f.write_str("]\nentries = [\n")?;
        for entry in &self.entries {
            writeln!(f, "  {entry},")?;
        }
        f.write_str("]\n")
    }
}

/// Writes `value` as TOML, on one line.
pub(crate) fn write_inline(value: &impl Serialize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut text = String::new();
    value
        .serialize(toml::ser::ValueSerializer::new(&mut text))
        .map_err(|_| fmt::Error)?;
    f.write_str(&text)
}
