//! A recipe as text.

use std::fmt;

use super::{Buffer, BufferId, Launch, Recipe, Table};

impl fmt::Display for Recipe {
    /// A line of totals, and then two lines for each launch.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.launches.len();
        write!(
            f,
            "{count} {}, {} KiB of scratch memory, {} KiB of tables",
            if count == 1 { "launch" } else { "launches" },
            kibibytes(self.peak_scratch_bytes()),
            kibibytes(self.tables().map(Table::bytes).sum()),
        )?;
        for (number, launch) in (1..).zip(&self.launches) {
            let (kernel, grid) = (launch.kernel(), launch.kernel().grid());
            let [reads, writes] = [false, true].map(|is_written| self.names(launch, is_written));
            let (cubes, units) = (grid.cubes * grid.layers, grid.units[0] * grid.units[1]);
            write!(f, "\n{number}. {kernel}\n   {cubes} cubes of {units} units")?;
            if grid.shared_bytes > 0 {
                write!(f, " and {} KiB", kibibytes(grid.shared_bytes))?;
            }
            for (verb, names) in [("reads", reads), ("writes", writes)] {
                if !names.is_empty() {
                    write!(f, "; {verb} {}", names.join(", "))?;
                }
            }
        }
        Ok(())
    }
}

impl Recipe {
    /// The buffers that a launch reads or writes, other than tables.
    fn names(&self, launch: &Launch, is_written: bool) -> Vec<String> {
        let mut accesses = launch.kernel().accesses();
        accesses.retain(|access| access.is_written == is_written);
        let mut ids = Vec::from_iter(accesses.iter().map(|access| access.binding.buffer));
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().filter_map(|id| self.name(id)).collect()
    }

    /// A buffer's role, and its number among those of that role.
    fn name(&self, id: BufferId) -> Option<String> {
        let role = |buffer: &Buffer| match buffer {
            Buffer::Input(_) => Some("input"),
            Buffer::Output(_) => Some("output"),
            Buffer::Scratch(_) => Some("scratch"),
            Buffer::Table(_) => None,
        };
        let own = role(self.buffers.get(id)?)?;
        let earlier = self.buffers[..id].iter();
        let number = earlier.filter(|buffer| role(buffer) == Some(own)).count();
        Some(format!("{own} {number}"))
    }
}

fn kibibytes(bytes: usize) -> usize {
    bytes.div_ceil(1 << 10)
}
