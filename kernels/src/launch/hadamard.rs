//! The Walsh-Hadamard transform.

use std::{marker::PhantomData, slice, sync::Arc};

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    cache::{Tables, prepare},
    check_power_of_two, compute_type,
    grid::Grid,
    rows::Rows,
    view::Binding,
};
use crate::{
    Error,
    algebra::Hadamard,
    io::{Plane, RealWriter, RealWriterLaunch},
    plan::{Pass, Request, Spectrum},
    tile::{self, Batch, End, Staging},
};

/// Writes `scale` times the transform of `input` along `dim`, in Sylvester order, to `output`.
pub fn hadamard(
    client: &Client,
    dim: usize,
    scale: f64,
    input: &TensorHandle,
    output: &TensorHandle,
) -> Result<(), Error> {
    let (inputs, outputs) = (slice::from_ref(input), slice::from_ref(output));
    let rows = Rows::new(inputs, outputs, &[dim])?;
    let len = output.shape()[dim];
    check_power_of_two(len)?;
    let compute = compute_type(client, input.dtype)?;
    compute_type(client, output.dtype)?;
    if rows.count() == 0 {
        return Ok(());
    }

    let request = Request {
        lens: vec![len],

        spectrum: Spectrum::InPlaceCommuting,
        value_bytes: compute.size(),
        element_bytes: input.dtype.size(),
        signal_neighbours: rows.input_neighbours,
        spectrum_neighbours: rows.output_neighbours,
        ..Request::default()
    };
    let prepared = prepare(client, request, Tables::None).expect("powers of two have plans");
    let passes = &prepared.plan.passes;
    let (input, output) = (&rows.views(inputs)[0], &rows.views(outputs)[0]);
    let grid = Grid::new(client, &rows, &prepared.plan, [input, output])?;

    // Partial sums wait in the output, unless its type would round them.
    let own_scratch = passes.len() > 1 && output.element != compute;
    let scratch = own_scratch.then(|| rows.scratch(client, len, compute, 1));
    let between = scratch.as_ref().unwrap_or(output);
    for (index, pass) in passes.iter().enumerate() {
        let is_last = index + 1 == passes.len();
        let source = if index == 0 { input } else { between };
        let sink = if is_last { output } else { between };
        // SAFETY: `Rows` checked that each view lies inside its buffer, and a plane guards the
        // positions of a pass against its view's length.
        unsafe {
            hadamard_pass::launch_unchecked(
                client,
                grid.cube_count(pass),
                grid.cube_dim(pass),
                grid.address_type,
                source.plane(&[len], Binding::Own),
                RealWriterLaunch::new(
                    sink.plane(&[len], Binding::same_if(std::ptr::eq(source, sink), 0)),
                    InputScalar::new(if is_last { scale } else { 1.0 }, compute),
                ),
                grid.batch(pass),
                pass.clone(),
                [compute, source.element, sink.element],
            );
        }
    }
    Ok(())
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn hadamard_pass<F: Float, I: Numeric, O: Numeric>(
    input: &Plane<I, Const<1>>,
    output: &mut RealWriter<O>,
    batch: &Batch,
    #[comptime] pass: Arc<Pass>,
    #[define(F, I, O)] _types: [ElemType; 3],
) {
    let pass = comptime![&*pass];
    let algebra = Hadamard::<F> {
        element: PhantomData,
    };
    let mut staging = Staging::<Hadamard<F>>::new(&pass.tile);
    let signal = tile::load::<F, Plane<I, Const<1>>>(input, batch, comptime![End::signal(pass)]);
    let spectrum = tile::forward::<Hadamard<F>>(
        &algebra,
        &mut staging,
        signal,
        batch,
        pass,
        pass.tile.last(),
    );
    tile::store::<F, RealWriter<O>>(output, &spectrum, batch, comptime![End::spectrum(pass)]);
}
