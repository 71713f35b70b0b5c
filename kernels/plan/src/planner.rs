//! The entry to planning for one device.

use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;

use crate::fused::Fused;
use crate::tile::{Plan, Request};
use crate::{Error, Layout, Op, Profile, Recipe, lower};

/// A plan takes a few kilobytes.
const KEPT_PLANS: NonZero<usize> = NonZero::new(1024).unwrap();

/// Makes recipes for one profile.
///
/// It remembers the plans of recent axes, which do not depend on the batch and take most of the
/// time. What it returns depends only on the arguments and the profile.
pub struct Planner {
    profile: Profile,
    plans: Mutex<LruCache<Request, Option<Arc<Plan>>>>,
}

impl Planner {
    /// A planner for the device that `profile` describes.
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            plans: Mutex::new(LruCache::new(KEPT_PLANS)),
        }
    }

    /// The profile that it plans for.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The recipe that computes `op` from `inputs`. Whoever runs it must call [`Recipe::check`].
    ///
    /// # Errors
    ///
    /// If [`Op::validate`] fails, or the device lacks an operand's type.
    pub fn recipe(&self, op: &Op, inputs: &[Layout]) -> Result<Recipe, Error> {
        lower::op(self, op, inputs)
    }

    /// The checked recipe of `call`.
    ///
    /// # Errors
    ///
    /// If the call is not valid, or the kernels cannot evaluate its expressions on this device.
    pub fn fused(&self, call: &Fused) -> Result<Recipe, Error> {
        let recipe = lower::fused(self, call)?;
        recipe.check(&self.profile.limits)?;
        Ok(recipe)
    }

    /// [`Plan::new`] for this profile.
    pub fn plan(&self, request: &Request) -> Option<Arc<Plan>> {
        let plans = || self.plans.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = plans().get(request) {
            return known.clone();
        }
        let plan = Plan::new(request, &self.profile).map(Arc::new);
        plans().put(request.clone(), plan.clone());
        plan
    }
}
