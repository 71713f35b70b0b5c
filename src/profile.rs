//! Profiles: what was measured on one kind of GPU, from which the library picks its kernels.
//!
//! A device takes the first of these that exists:
//!
//! 1. The profile that the program [selects](select).
//! 2. The file that the environment variable `BUTTERFLY_PROFILE` names. If that cannot be used, each
//!    call on a GPU panics with the cause.
//! 3. The profile that is shipped for the device's name.
//! 4. A cautious default.
//!
//! `butterfly tune` writes a profile; `docs/tuning.md` describes the tool and the file. A profile
//! changes the speed of a call and the rounding of its result, and nothing else. CPU devices have none.
//!
//! # Example
//!
//! ```no_run
//! use burn::tensor::Device;
//! use burn_butterfly::profile::{self, Profile};
//!
//! let device = Device::default();
//! profile::select(&device, &Profile::read("my-card.toml")?)?;
//! # Ok::<(), burn_butterfly::Error>(())
//! ```

use std::path::{Path, PathBuf};
use std::{fmt, str::FromStr};

use burn::tensor::Device;
use butterfly_plan::profile::Tuning;

use crate::{Error, features};

/// The contents of a profile's file. It parses from that text, such as one from `include_str!`, and
/// prints as it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    tuning: Tuning,
    /// The file that it was read from, for an error to name.
    path: Option<PathBuf>,
}

impl Profile {
    /// Reads a profile from a file of at most 1 MiB.
    ///
    /// # Errors
    ///
    /// [`Error::Profile`] if the file cannot be read, is damaged, or has a later format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Ok(Self {
            tuning: Tuning::read(path).map_err(|cause| refusal(Some(path), cause))?,
            path: Some(path.into()),
        })
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let tuning = text.parse().map_err(|cause| refusal(None, cause))?;
        Ok(Self { tuning, path: None })
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tuning.fmt(f)
    }
}

/// Makes later calls on `device` use `profile`, and empties the device's [cache](crate::cache).
///
/// Calls that this thread has queued keep the earlier profile. Those of another thread may take either.
///
/// # Errors
///
/// [`Error::Profile`] if `device` is no local GPU, if the profile was made for another kind of device,
/// or if one of its values does not suit this one. The device then keeps the profile that it had.
///
/// # Panics
///
/// If this crate's feature for the device's backend is off.
pub fn select(device: &Device, profile: &Profile) -> Result<(), Error> {
    let made_for = profile.tuning.device();
    let outcome = replace(device, Some(&profile.tuning)).unwrap_or_else(|| {
        Err(format!(
            "it was made for {made_for}, but {device:?} is no local GPU"
        ))
    });
    outcome.map_err(|cause| refusal(profile.path.as_deref(), cause))
}

/// Undoes [`select`].
///
/// # Errors
///
/// [`Error::Profile`] if `BUTTERFLY_PROFILE` names a file that cannot be used.
///
/// # Panics
///
/// If this crate's feature for the device's backend is off.
pub fn reset(device: &Device) -> Result<(), Error> {
    replace(device, None)
        .unwrap_or(Ok(()))
        .map_err(|reason| Error::Profile { reason })
}

/// `None` if `device` is no local GPU.
#[cfg_attr(
    not(feature = "_gpu"),
    allow(unused_variables, reason = "this build has no GPU")
)]
fn replace(device: &Device, tuning: Option<&Tuning>) -> Option<Result<(), String>> {
    match features::served(device) {
        #[cfg(feature = "_gpu")]
        burn::backend::DispatchDevice::Cube(gpu) => {
            let select = || {
                // Fusion plans a call only when it runs it.
                device.flush().map_err(|error| error.to_string())?;
                let gpu = cubecl_butterfly::plugin::Device::of(&gpu.client());
                gpu.and_then(|gpu| gpu.select(tuning.cloned()))
                    .map_err(|error| error.to_string())
            };
            Some(select())
        }
        _ => None,
    }
}

fn refusal(path: Option<&Path>, cause: impl fmt::Display) -> Error {
    let name = path.map_or(String::new(), |path| format!(" {path:?}"));
    Error::Profile {
        reason: format!("the profile{name} cannot be used: {cause}"),
    }
}
