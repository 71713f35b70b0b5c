//! Which of the queued operations make a block.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use burn_cubecl::CubeDevice;
use burn_cubecl_fusion::optim::CubeOptimization;
use burn_fusion::{FuserProperties, FuserStatus, OperationFuser};
use burn_ir::{OperationIr, TensorId};

use super::{Block, step::Step};
use crate::backends::fusion_guard::{Views, elementwise_fuser};

/// The GPU waits while a block grows.
const MAX_OPERATIONS: usize = 192;
/// One more may follow if it takes their results, as the inverse of the last one would.
const MAX_CALLS: usize = 4;
/// Above that of any block of Burn's own.
const SCORE: u64 = 1 << 40;

/// It stays open over more operations than Burn's fusers do, since a call may yet follow. If none
/// does, Burn would run those beyond its own block unfused. So this fuser then takes them too, and
/// its block hands them back to Burn in stretches.
pub struct Fuser {
    device: CubeDevice,
    /// How many of the operations that `views` has seen it has taken.
    taken: usize,
    is_closed: bool,
    views: Views,
    calls: usize,
    /// The results of the calls, and all that is made from them.
    results: HashSet<TensorId>,
    /// Those, and the tensors that the operations up to the last call name.
    concerned: HashSet<TensorId>,
    /// How many operations it keeps once it is closed. The others may suit what follows them better.
    kept: usize,
    /// Before the first call: Burn's own fuser, from operation `kept` on.
    burn: Option<Box<dyn OperationFuser<CubeOptimization>>>,
    foreign: Foreign,
    /// How many foreign operations came before its last call, or else before its first operation.
    foreign_before: usize,
}

/// The operations of one search that no block of ours can hold, each known by its first result.
///
/// Burn grows several blocks side by side, each with a clone of the fuser, and searches on while any
/// is open. It runs the whole search unfused if it cannot order the blocks, which grows likely as they
/// grow. So a fuser must close for what happens in the other blocks too.
#[derive(Clone, Default)]
struct Foreign(Arc<Mutex<HashSet<TensorId>>>);

impl Foreign {
    fn operations(&self) -> MutexGuard<'_, HashSet<TensorId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Fuser {
    pub fn new(device: CubeDevice) -> Self {
        Self {
            device,
            taken: 0,
            is_closed: false,
            views: Views::default(),
            calls: 0,
            results: HashSet::new(),
            concerned: HashSet::new(),
            kept: 0,
            burn: None,
            foreign: Foreign::default(),
            foreign_before: 0,
        }
    }

    /// False if the block must end before `operation`.
    fn take(&mut self, operation: &OperationIr, step: Step) -> bool {
        if self.taken == 0 || matches!(step, Step::Call(_)) {
            self.foreign_before = self.foreign.operations().len();
        }
        let reads =
            |tensors: &HashSet<_>| operation.inputs().any(|input| tensors.contains(&input.id));
        let takes_a_result = reads(&self.results);
        let is_concerned = match step {
            _ if self.taken == MAX_OPERATIONS => return false,
            Step::Nothing if self.taken == 0 => return false,
            Step::Call(_) if self.calls >= MAX_CALLS + usize::from(takes_a_result) => return false,
            Step::Call(_) => {
                self.calls += 1;
                let earlier = self.views.operations().iter().flat_map(OperationIr::nodes);
                self.concerned.extend(earlier.map(|tensor| tensor.id));
                true
            }
            Step::Nothing => reads(&self.concerned),
            _ => takes_a_result,
        };
        self.taken += 1;
        if is_concerned {
            let outputs = || operation.outputs().map(|output| output.id);
            self.results.extend(outputs());
            self.concerned.extend(outputs());
            (self.kept, self.burn) = (self.taken, None);
        } else if self.calls == 0 {
            self.follow_burn(operation);
        }
        true
    }

    /// Moves `kept` to where Burn would start a block, if its current one cannot take `operation`.
    fn follow_burn(&mut self, operation: &OperationIr) {
        let position = self.taken - 1;
        let burn = self
            .burn
            .get_or_insert_with(|| Box::new(elementwise_fuser(self.device.clone())));
        burn.fuse(operation);
        if matches!(burn.status(), FuserStatus::Closed) {
            self.burn = None;
            match self.kept == position {
                true => self.kept += 1,
                false => {
                    self.kept = position;
                    self.follow_burn(operation);
                }
            }
        }
    }

    /// How many operations the block's graph holds. A view that must be guarded may follow them.
    fn own_len(&self) -> usize {
        let has_tail = self.views.end(self.kept) > self.kept;
        match self.is_closed && !has_tail {
            true => self.kept,
            false => self.taken,
        }
    }
}

impl OperationFuser<CubeOptimization> for Fuser {
    fn fuse(&mut self, operation: &OperationIr) {
        self.views.push(operation);
        let step = Step::of(operation);
        if step.is_none() {
            let first = operation.outputs().next().map(|output| output.id);
            self.foreign.operations().extend(first);
        }
        self.is_closed = self.is_closed || !step.is_some_and(|step| self.take(operation, step));
    }

    fn finish(&mut self) -> CubeOptimization {
        let own = self.own_len();
        let tail = self.views.tail(own..self.views.end(own));
        CubeOptimization::new(Block::new(
            self.device.clone(),
            self.views.operations()[..own].to_vec(),
            tail,
        ))
    }

    fn reset(&mut self) {
        match self.views.has_seen_nothing() {
            true => self.foreign = Foreign::default(),
            false => *self = Self::new(self.device.clone()),
        }
    }

    fn status(&self) -> FuserStatus {
        // After a call it stays open over one foreign operation, whose result the expression may read.
        let patience = usize::from(self.calls > 0);
        let foreign = self.foreign.operations().len() - self.foreign_before;
        match self.is_closed || (self.taken > 0 && foreign > patience) {
            true => FuserStatus::Closed,
            false => FuserStatus::Open,
        }
    }

    fn properties(&self) -> FuserProperties {
        FuserProperties {
            score: SCORE,
            ready: self.kept > 0,
        }
    }

    fn len(&self) -> usize {
        self.views.end(self.own_len())
    }

    fn clone_dyn(&self) -> Box<dyn OperationFuser<CubeOptimization>> {
        Box::new(Self {
            device: self.device.clone(),
            views: self.views.clone(),
            results: self.results.clone(),
            concerned: self.concerned.clone(),
            burn: self.burn.as_ref().map(|burn| burn.clone_dyn()),
            foreign: self.foreign.clone(),
            ..*self
        })
    }
}
