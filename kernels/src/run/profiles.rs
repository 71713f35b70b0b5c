//! Which profile a device plans with.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::{env, fmt};

use butterfly_plan::profile::{Identity, Limits, Tuning};
use butterfly_plan::{Planner, Profile};

use crate::Error;

const VARIABLE: &str = "BUTTERFLY_PROFILE";

/// The file that the environment names. An empty value names none.
static NAMED_FILE: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    env::var_os(VARIABLE)
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
});

static USES_OWN_KERNELS: AtomicBool = AtomicBool::new(false);

/// Makes every device that has run no call yet give small calls the kernels of large ones, so that
/// tests can reach those with small tensors.
pub fn use_own_kernels() {
    USES_OWN_KERNELS.store(true, Ordering::Relaxed);
}

/// Whether the environment names a profile, which a device may then refuse.
pub fn is_profile_named() -> bool {
    NAMED_FILE.is_some()
}

/// Where a profile came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Nothing was measured for the device.
    Cautious,
    /// The library has one for the device's name.
    Shipped,
    /// The environment names this file.
    Named(PathBuf),
    /// The program selected it.
    Selected,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cautious => f.write_str("the cautious default"),
            Self::Shipped => f.write_str("the one shipped for this device"),
            Self::Named(path) => write!(f, "{path:?}, which {VARIABLE} names"),
            Self::Selected => f.write_str("the one that the program selected"),
        }
    }
}

/// A profile in use.
pub struct Selection {
    /// It plans with the profile.
    pub planner: Planner,
    /// What the profile was made from.
    pub tuning: Tuning,
    /// Where that came from.
    pub origin: Origin,
}

impl Selection {
    pub(super) fn new(
        tuning: Tuning,
        origin: Origin,
        device: &Identity,
        limits: &Limits,
    ) -> Result<Arc<Self>, Error> {
        let profile: Profile = tuning.profile(device, limits.clone())?;
        let planner = Planner::new(match USES_OWN_KERNELS.load(Ordering::Relaxed) {
            true => profile.with_own_kernels(),
            false => profile,
        });
        Ok(Arc::new(Self {
            planner,
            tuning,
            origin,
        }))
    }

    /// That of a device for which the program has selected none.
    pub(super) fn default_for(device: &Identity, limits: &Limits) -> Result<Arc<Self>, Error> {
        let new = |tuning, origin| Self::new(tuning, origin, device, limits);
        if let Some(path) = &*NAMED_FILE {
            let origin = Origin::Named(path.clone());
            let selection = Tuning::read(path)
                .map_err(Error::from)
                .and_then(|tuning| new(tuning, origin.clone()));
            return selection.map_err(|cause| {
                Error::Profile(format!("the profile {origin}, cannot be used: {cause}"))
            });
        }
        // A program may open a known card with lower limits than its profile needs.
        let shipped = Tuning::shipped(device).and_then(|tuning| new(tuning, Origin::Shipped).ok());
        shipped.map_or_else(|| new(Tuning::new(device.clone()), Origin::Cautious), Ok)
    }
}
