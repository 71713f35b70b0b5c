//! Putting the tables that an executable lacks on its device.

use butterfly_plan::lower::chirp_table;
use butterfly_plan::recipe::Table;
use cubecl::{dry_run::RealRun, future::block_on, prelude::*, server::Handle};

use super::{Device, Executable, InMemory};
use crate::{Error, tables};

pub struct NewTables<'a> {
    client: &'a Client,
    device: &'static Device,
    handles: Vec<Handle>,
    /// Whether kernels write any of them.
    has_launches: bool,
}

impl<'a> NewTables<'a> {
    pub fn new(client: &'a Client, device: &'static Device) -> Self {
        Self {
            client,
            device,
            handles: Vec::new(),
            has_launches: false,
        }
    }

    /// Queues the upload or the launches that make `table`.
    pub fn make(&mut self, table: &Table) -> Result<Handle, Error> {
        let Table::Chirp {
            bluestein,
            pass_lens,
            element,
        } = table
        else {
            let handle = self.client.create_from_slice(&tables::compute(table));
            return Ok(self.handles.push_mut(handle).clone());
        };
        let recipe = chirp_table(&self.device.planner, *bluestein, pass_lens, *element);
        let executable = Executable::new(self.client, self.device, recipe, |_| None)?;
        let handle = self.client.empty(table.bytes());
        // A dry run would drop these launches, and leave the table unwritten in the cache.
        let _real = RealRun::new();
        let ends = &mut (Some(InMemory), Some(InMemory));
        executable.run(self.client, (vec![handle.clone()], &[]), None, ends)?;
        self.has_launches = true;
        Ok(self.handles.push_mut(handle).clone())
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
