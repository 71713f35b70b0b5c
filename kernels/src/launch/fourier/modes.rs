//! Complex transforms whose spectrum holds only its lowest frequencies.

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{Direction, FourierAxis, FourierKind, Stage, Transform};
use crate::{
    Error,
    io::Ends,
    launch::{
        check_arrays, check_len, compute_type,
        memory::{Memory, Span},
        rows::Rows,
    },
};

/// A complex transform along one axis. One end has all `axis.len` values, and the other only
/// m ≤ `axis.len` of them, for frequencies from -⌊m/2⌋ up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LowModes {
    /// The transformed axis.
    pub axis: FourierAxis,
    /// The sign of the exponent.
    pub direction: Direction,
    /// Whether the short end is the input.
    pub reads_modes: bool,
    /// The factor on every result.
    pub scale: f64,
}

/// Writes the transform of `input` to `output`. The modes that are left out never reach memory.
pub fn low_modes(
    client: &Client,
    spec: &LowModes,
    input: &[TensorHandle; 2],
    output: &[TensorHandle; 2],
) -> Result<(), Error> {
    check_arrays(client, input.iter().chain(output))?;
    let FourierAxis { dim, len } = spec.axis;
    check_len(len)?;
    compute_type(client, input[0].dtype)?;
    let compute = compute_type(client, output[0].dtype)?;
    let rows = Rows::new(input, output, &[dim])?;
    let short = usize::from(!spec.reads_modes);
    let lens = [input, output].map(|parts| parts[0].shape()[dim]);
    if lens[short] > len || lens[1 - short] != len {
        return Err(Error::Arrays(format!(
            "{spec:?} does not join lengths {lens:?}"
        )));
    }
    if rows.count() == 0 {
        return Ok(());
    }

    let axes = [spec.axis];
    let stage = Stage::new(
        (FourierKind::Complex, spec.direction),
        &axes,
        spec.scale,
        [input[0].dtype, compute],
    );
    let transform = Transform::new(client, &stage, &rows);
    let views = [input, output].map(|parts| rows.views(parts));
    let mut ends = views.each_ref().map(|views| Memory::of(views));
    ends[short].span = Span {
        start: (lens[short] / 2) as isize,
        ends: Ends::Periodic,
        period: len,
        // Bluestein's convolution asks for positions past the length, which must not come round.
        bounds: transform.is_padded().then_some((0, len)),
        ..Span::default()
    };
    let [source, sink] = ends;
    transform.run(client, &rows, source, sink, None)
}
