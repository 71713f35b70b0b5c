//! The check that keeps every kernel inside its buffers, which nothing on the device does.

use super::{Access, Binding, Buffer, Launch, Recipe};
use crate::Error;
use crate::op::limits::MAX_ROWS;
use crate::profile::Limits;

/// Returns [`Error::Unsound`] with the message unless the condition holds.
macro_rules! sound_if {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(Error::Unsound(format!($($message)+)));
        }
    };
}

/// Outputs are numbered past their end in the cubes that round a grid up, and must not wrap there.
const MAX_NARROW_OUTPUTS: usize = 1 << 31;
const NARROW: Error = Error::TooLarge("this device addresses at most 2^32 elements");

impl Recipe {
    /// Checks that every launch fits the device, and that every view which it takes lies inside its
    /// buffer for all of the launch's rows.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if a launch has more rows or elements than its kernel can number, and
    /// [`Error::Element`] if the device lacks a type. Any other failure is [`Error::Unsound`].
    pub fn check(&self, limits: &Limits) -> Result<(), Error> {
        self.launches.iter().try_for_each(|launch| {
            check_grid(launch, limits)?;
            let accesses = launch.kernel().accesses();
            for access in &accesses {
                self.check_access(launch, access, limits)?;
            }
            check_bindings(launch, &accesses, limits)
        })
    }

    fn check_access(&self, launch: &Launch, access: &Access, limits: &Limits) -> Result<(), Error> {
        let (kernel, binding) = (launch.kernel(), access.binding);
        limits.require(binding.element)?;
        if access.longest_axis > 1 << 32 {
            return Err(Error::TooLarge("a batch axis has at most 2^32 rows"));
        }
        let Some(buffer) = self.buffers.get(binding.buffer) else {
            return Err(Error::Unsound(format!("{kernel} names no buffer")));
        };
        let end = access.end.saturating_mul(binding.vector_bytes() as u128);
        sound_if!(
            end <= buffer.bytes() as u128,
            "{kernel} reaches byte {end} of buffer {}, which has {}",
            binding.buffer,
            buffer.bytes(),
        );
        sound_if!(
            !access.is_written || matches!(buffer, Buffer::Output(_) | Buffer::Scratch(_)),
            "{kernel} writes to buffer {}, which is read-only",
            binding.buffer,
        );
        let elements = buffer.bytes() / binding.element.size();
        match limits.has_wide_addresses || u32::try_from(elements).is_ok() {
            true => Ok(()),
            false => Err(NARROW),
        }
    }
}

fn check_grid(launch: &Launch, limits: &Limits) -> Result<(), Error> {
    let (kernel, grid) = (launch.kernel(), launch.kernel().grid());
    if grid.lines.max(grid.cubes) > MAX_ROWS {
        return Err(Error::TooLarge("a launch takes at most 2^31 rows"));
    }
    if !limits.has_wide_addresses && grid.outputs > MAX_NARROW_OUTPUTS {
        return Err(NARROW);
    }
    let units = grid.units[0] * grid.units[1];
    sound_if!(
        grid.cubes > 0
            && (1..=usize::from(u16::MAX)).contains(&grid.layers)
            && (1..=limits.max_units).contains(&units)
            && grid.shared_bytes <= limits.shared_bytes,
        "{kernel} does not fit the device: {grid:?}"
    );
    Ok(())
}

fn check_bindings(launch: &Launch, accesses: &[Access], limits: &Limits) -> Result<(), Error> {
    let (kernel, shared) = (launch.kernel(), launch.shared_bindings(limits));
    // A compiler takes separate bindings for separate memory, so a written buffer has one.
    for written in accesses.iter().filter(|access| access.is_written) {
        let mut others = accesses.iter().map(|access| access.binding);
        sound_if!(
            others.all(|other| other.buffer != written.binding.buffer || other == written.binding),
            "{kernel} binds buffer {} as two types",
            written.binding.buffer,
        );
    }
    sound_if!(
        shared.is_empty() || kernel.shares_bindings(),
        "{kernel} names a buffer twice"
    );
    let own = accesses
        .iter()
        .filter(|access| !shared.contains(&access.binding));
    // One more holds the scalars.
    let count = shared.len() + own.count() + 1;
    sound_if!(
        count <= limits.max_bindings,
        "{kernel} binds {count} buffers"
    );
    Ok(())
}

impl Launch {
    /// Whether the device has the shared memory and the bindings for it.
    pub(crate) fn fits(&self, limits: &Limits) -> bool {
        check_grid(self, limits).is_ok()
            && check_bindings(self, &self.kernel().accesses(), limits).is_ok()
    }

    /// The buffers that are bound once, ahead of the arguments that name them.
    ///
    /// Those are the written ones that several arguments name. A table gets a binding for each use
    /// where bindings are plentiful, or CUDA's compiler would keep every twiddle in a register from
    /// the forward transform to the inverse, and spill.
    pub fn shared_bindings(&self, limits: &Limits) -> Vec<Binding> {
        let (accesses, mut shared) = (self.kernel().accesses(), Vec::new());
        for access in &accesses {
            let uses = accesses
                .iter()
                .filter(|other| other.binding == access.binding);
            let must_share = access.is_written || limits.has_few_bindings();
            if must_share && uses.count() > 1 && !shared.contains(&access.binding) {
                shared.push(access.binding);
            }
        }
        shared
    }
}
