//! The executables of one device, kept so that a warm call neither plans nor uploads.

use std::collections::HashMap;
use std::sync::Arc;

use butterfly_plan::fused::Fused;
use butterfly_plan::lower::{FftBatch, codes, fft_batch};
use butterfly_plan::op::QuantizedMap;
use butterfly_plan::recipe::{Buffer, Table};
use butterfly_plan::{Layout, Op, Planner, Recipe};
use cubecl::server::Handle;
use lru::LruCache;
use smallvec::SmallVec;

use super::Executable;

const DEFAULT_BUDGET_BYTES: usize = 256 << 20;
/// What each launch of a recipe counts as, so that recipes with no tables are bounded too.
const LAUNCH_BYTES: usize = 8 << 10;

/// All that a recipe is made from, beside the device.
#[derive(PartialEq, Eq, Hash)]
#[allow(
    clippy::large_enum_variant,
    reason = "boxing the layouts would cost every warm call an allocation"
)]
pub enum Call {
    Op(Op, SmallVec<[Layout; 4]>),
    /// Its recipe has no launches if the planner refuses it.
    Fused(Fused),
    Codes(QuantizedMap, SmallVec<[Layout; 4]>),
    Batch(FftBatch),
    /// No launch, but the tables of a user's kernel.
    Tables(Vec<Table>),
}

impl Call {
    pub(super) fn recipe(&self, planner: &Planner) -> Result<Recipe, butterfly_plan::Error> {
        match self {
            Self::Op(op, inputs) => planner.recipe(op, inputs),
            Self::Fused(call) => Ok(planner.fused(call).unwrap_or_default()),
            Self::Codes(map, inputs) => codes(planner, map, inputs),
            Self::Batch(batch) => fft_batch(planner, batch),
            Self::Tables(tables) => Ok(Recipe {
                buffers: tables.iter().cloned().map(Buffer::Table).collect(),
                ..Recipe::default()
            }),
        }
    }
}

pub struct Cache {
    executables: LruCache<Call, Arc<Executable>>,
    /// The tables of those executables, each with the number that hold it.
    tables: HashMap<Table, (Handle, usize)>,
    bytes: usize,
    /// The most that the executables and tables weigh. The least recently used make room for a new
    /// one, and one that alone weighs more is built again at every call.
    budget: usize,
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            executables: LruCache::unbounded(),
            tables: HashMap::new(),
            bytes: 0,
            budget: DEFAULT_BUDGET_BYTES,
        }
    }
}

impl Cache {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    pub fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
        self.evict();
    }

    pub fn clear(&mut self) {
        *self = Self {
            budget: self.budget,
            ..Self::default()
        };
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> + Clone {
        self.tables.keys()
    }

    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.executables
            .iter()
            .rev()
            .map(|(_, executable)| executable.recipe())
    }

    pub fn get(&mut self, call: &Call) -> Option<Arc<Executable>> {
        self.executables.get(call).cloned()
    }

    pub fn table(&self, table: &Table) -> Option<Handle> {
        self.tables.get(table).map(|(handle, _)| handle.clone())
    }

    pub fn insert(&mut self, call: Call, executable: Arc<Executable>) {
        let table_bytes: usize = executable.recipe().tables().map(Table::bytes).sum();
        if own_bytes(&executable) + table_bytes > self.budget {
            return;
        }
        self.bytes += own_bytes(&executable);
        for (table, handle) in executable.tables() {
            let entry = self.tables.entry(table.clone());
            let (_, holders) = entry.or_insert_with(|| (handle.clone(), 0));
            if *holders == 0 {
                self.bytes += table.bytes();
            }
            *holders += 1;
        }
        if let Some(replaced) = self.executables.put(call, executable) {
            self.release(&replaced);
        }
        self.evict();
    }

    fn evict(&mut self) {
        while self.bytes > self.budget
            && let Some((_, oldest)) = self.executables.pop_lru()
        {
            self.release(&oldest);
        }
    }

    fn release(&mut self, executable: &Executable) {
        self.bytes -= own_bytes(executable);
        for table in executable.recipe().tables() {
            let (_, holders) = self.tables.get_mut(table).expect("its holder counted it");
            *holders -= 1;
            if *holders == 0 {
                self.tables.remove(table);
                self.bytes -= table.bytes();
            }
        }
    }
}

fn own_bytes(executable: &Executable) -> usize {
    let recipe = executable.recipe();
    // Equal constants share a table on the device, but each call may hold its own on the host.
    let constants = recipe.tables().map(|table| match table {
        Table::Signs(matrix) => matrix.core_order().pow(2),
        Table::Moduli(_, further) => size_of_val(&further[..]),
        Table::BankWeights(bank, _) => size_of_val(&bank.runs[..]) + size_of_val(&bank.weights[..]),
        _ => 0,
    });
    (1 + recipe.launches.len()) * LAUNCH_BYTES + constants.sum::<usize>()
}
