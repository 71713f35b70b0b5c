//! Putting the tables that an executable lacks on its device.

use std::sync::Arc;

use butterfly_plan::Recipe;
use butterfly_plan::lower::chirp_table;
use butterfly_plan::recipe::{Gathering, Table};
use cubecl::{dry_run::RealRun, future::block_on, prelude::*, server::Handle};

use super::{Device, Executable, InMemory, Selection};
use crate::{Error, tables};

pub struct NewTables<'a> {
    client: &'a Client,
    device: &'static Device,
    selection: Arc<Selection>,
    handles: Vec<Handle>,
    /// Whether kernels write any of them.
    has_launches: bool,
}

impl<'a> NewTables<'a> {
    pub fn new(client: &'a Client, device: &'static Device, selection: Arc<Selection>) -> Self {
        Self {
            client,
            device,
            selection,
            handles: Vec::new(),
            has_launches: false,
        }
    }

    /// Queues the upload or the launches that make `table`.
    pub fn make(&mut self, table: &Table) -> Result<Handle, Error> {
        let handle = match table {
            Table::Chirp {
                bluestein,
                pass_lens,
                element,
            } => {
                let recipe = chirp_table(&self.selection.planner, *bluestein, pass_lens, *element);
                self.launch(recipe, Vec::new())?
            }
            _ => match self.gathering(table) {
                Some((gathering, mut inputs)) => {
                    let missing = tables::some_roots(table, &gathering.missing);
                    inputs.insert(0, self.upload(missing));
                    self.launch(gathering.recipe, inputs)?
                }
                None => self.upload(tables::compute(table)),
            },
        };
        Ok(self.handles.push_mut(handle).clone())
    }

    /// With the memory of its sources, which the cache may drop at any time.
    fn gathering(&self, table: &Table) -> Option<(Gathering, Vec<Handle>)> {
        let cache = self.device.cache();
        let gathering = table.gathering(cache.tables())?;
        let sources = gathering.sources.iter().map(|source| cache.table(source));
        let sources = sources.collect::<Option<_>>()?;
        Some((gathering, sources))
    }

    fn upload(&self, mut bytes: Vec<u8>) -> Handle {
        bytes.resize(bytes.len().max(Table::LEAST_BYTES), 0);
        self.client.create_from_slice(&bytes)
    }

    /// Runs a recipe whose first buffer is the new table, and whose others are `inputs`.
    fn launch(&mut self, recipe: Recipe, mut inputs: Vec<Handle>) -> Result<Handle, Error> {
        let handle = self.client.empty(recipe.buffers[0].bytes());
        inputs.insert(0, handle.clone());
        let executable = Executable::new(
            self.client,
            (self.device, self.selection.clone()),
            recipe,
            |_| None,
        )?;
        // A dry run would drop these launches, and leave the table unwritten in the cache.
        let _real = RealRun::new();
        let ends = &mut (Some(InMemory), Some(InMemory));
        executable.run(self.client, (inputs, &[]), None, ends)?;
        self.has_launches = true;
        Ok(handle)
    }

    /// Whether the device took them all. A failure stays attached to its handle.
    pub fn finish(self) -> Result<(), Error> {
        let outcome = match self.has_launches {
            // Another stream would wait only for a table's allocation, and not for its kernels.
            true => block_on(self.client.sync_buffers(&self.handles)),
            false if self.handles.is_empty() => Ok(()),
            false => self.client.check(&self.handles),
        };
        outcome.map_err(|error| Error::Upload(error.to_string()))
    }
}
