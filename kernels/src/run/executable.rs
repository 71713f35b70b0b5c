//! A checked recipe with its tables on the device.

use std::{iter::zip, sync::Arc};

use butterfly_plan::Recipe;
use butterfly_plan::recipe::{Binding, Buffer, BufferId, Grid, Table};
use cubecl::{prelude::*, server::Handle};

use super::{
    Binder, Device, Selection, check_buffer, fourier::OpenEnds, launches, new_tables::NewTables,
};
use crate::Error;

/// A caller's scratch memory starts at a multiple of the widest access.
const WIDEST_ACCESS_BYTES: usize = 16;

pub struct Executable {
    device: &'static Device,
    /// The profile that it was planned with.
    pub(super) selection: Arc<Selection>,
    recipe: Recipe,
    /// For each buffer: its memory, if it is a table.
    tables: Vec<Option<Handle>>,
    /// For each buffer: its size, and that of the widest access to it, in bytes.
    sizes: Vec<[usize; 2]>,
    /// One for each launch.
    setups: Vec<Setup>,
    /// Whether the device took every table. If not, whatever a run writes fails when it is read.
    pub uploaded: Result<(), Error>,
}

/// What every run needs to know of one launch.
pub(super) struct Setup {
    pub grid: Grid,
    pub shared: Vec<Binding>,
    /// The scratch buffers that no earlier launch names.
    first_uses: Vec<BufferId>,
    /// Those that no later launch names.
    last_uses: Vec<BufferId>,
}

impl Executable {
    /// Checks `recipe`, and makes the tables that `known_table` does not find.
    pub(super) fn new(
        client: &Client,
        (device, selection): (&'static Device, Arc<Selection>),
        recipe: Recipe,
        known_table: impl Fn(&Table) -> Option<Handle>,
    ) -> Result<Self, Error> {
        recipe.check(&selection.planner.profile().limits)?;
        let mut sizes = Vec::from_iter(recipe.buffers.iter().map(|buffer| [buffer.bytes(), 1]));
        let mut setups = Vec::new();
        for launch in &recipe.launches {
            for access in launch.kernel().accesses() {
                let [_, widest] = &mut sizes[access.binding.buffer];
                *widest = access.binding.vector_bytes().max(*widest);
            }
            setups.push(Setup {
                grid: launch.kernel().grid(),
                shared: launch.shared_bindings(&device.limits),
                first_uses: Vec::new(),
                last_uses: Vec::new(),
            });
        }
        for (buffer, launches) in recipe.scratch_lifetimes() {
            setups[*launches.start()].first_uses.push(buffer);
            setups[*launches.end()].last_uses.push(buffer);
        }

        let mut new_tables = NewTables::new(client, device, selection.clone());
        let table = |buffer: &Buffer| match buffer {
            Buffer::Table(table) => known_table(table)
                .map_or_else(|| new_tables.make(table), Ok)
                .map(Some),
            _ => Ok(None),
        };
        let tables = recipe.buffers.iter().map(table).collect::<Result<_, _>>()?;
        Ok(Self {
            device,
            selection,
            recipe,
            tables,
            sizes,
            setups,
            uploaded: new_tables.finish(),
        })
    }

    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub fn tables(&self) -> impl Iterator<Item = (&Table, &Handle)> {
        zip(self.recipe.tables(), self.tables.iter().flatten())
    }

    pub(super) fn table(&self, wanted: &Table) -> Option<&Handle> {
        self.tables()
            .find_map(|(table, handle)| (table == wanted).then_some(handle))
    }

    /// Queues every launch. `operands` are the recipe's first buffers, and any output after them is
    /// allocated and returned. No output may share memory with another buffer. `scalars` are those of
    /// its expressions.
    ///
    /// Without `scratch`, each scratch buffer is allocated just for the launches that name it.
    pub fn run(
        &self,
        client: &Client,
        (operands, scalars): (Vec<Handle>, &[f64]),
        scratch: Option<&Handle>,
        ends: &mut dyn OpenEnds,
    ) -> Result<Vec<Handle>, Error> {
        let mut handles = self.tables.clone();
        let given = operands.len();
        for (id, operand) in operands.into_iter().enumerate() {
            assert!(self.recipe.buffers[id].is_operand());
            self.check(&operand, self.sizes[id])?;
            handles[id] = Some(operand);
        }
        if let Some(scratch) = scratch {
            self.check(scratch, [self.recipe.scratch_bytes(), WIDEST_ACCESS_BYTES])?;
            for (id, start) in self.recipe.scratch_starts() {
                handles[id] = Some(scratch.clone().offset_start(start as u64));
            }
        }
        let allocate = |id: BufferId| client.empty(self.sizes[id][0]);
        let new_outputs = given..given + self.recipe.outputs.len();
        for id in new_outputs.clone() {
            handles[id] = Some(allocate(id));
        }

        for (launch, setup) in zip(&self.recipe.launches, &self.setups) {
            for &id in &setup.first_uses {
                handles[id].get_or_insert_with(|| allocate(id));
            }
            let binder = Binder::new(
                client,
                &self.device.limits,
                setup,
                (&handles, &self.sizes),
                scalars,
            );
            // SAFETY: the recipe passed its check, and each of its buffers has the size that it says.
            unsafe { launches::launch(&binder, launch, ends) };
            for &id in &setup.last_uses {
                handles[id] = None;
            }
        }
        Ok(handles.drain(new_outputs).flatten().collect())
    }

    fn check(&self, buffer: &Handle, [bytes, alignment]: [usize; 2]) -> Result<(), Error> {
        // No launch binds an empty buffer.
        if bytes == 0 {
            return Ok(());
        }
        check_buffer(buffer, bytes as u128, alignment)?;
        check_buffer(buffer, 0, self.device.binding_alignment)
    }
}
