//! The kernels on floats that are no [`Step`](crate::steps::Step).
//!
//! Each function requires what [`launch`](super::launch) does: the views lie inside their buffers
//! for all of the launch's rows. Its own comment says why the kernel keeps to those views.

use butterfly_plan::recipe::{
    DirectSum, LearnedGradient, Matmul, MatrixTable, Mix, OverlapAdd, Reals, RowSum,
    SpectrumProducts, SplicedRows, View,
};
use cubecl::prelude::*;

use super::{ANYWHERE, frames::division_arg, on_grid};
use crate::run::binder::{DeviceMemory, batch_arg};
use crate::run::passes::{matrices_arg, reals_arg};
use crate::run::{Binder, fourier::PassArgs, storage};
use crate::steps::direct::{WorkLaunch, lags_kernel, slide_kernel};
use crate::steps::gradient::{Network, gradient_kernel};
use crate::steps::mix::{LensLaunch, mix_kernel};
use crate::steps::overlap::{OverlapLaunch, overlap_kernel};
use crate::steps::splice::{Piece, PieceLaunch, splice_kernel};
use crate::steps::{Operand, matmul::matmul_kernel, sum::sum_kernel};
use crate::steps::{matrix_table::table_kernel, products::fourier_products};
use crate::tile::BatchLaunch;

type First = DeviceMemory<Operand<0>>;
type Second = DeviceMemory<Operand<1>>;
type Third = DeviceMemory<Operand<2>>;

fn narrow(extents: &[usize]) -> RuntimeArg<Sequence<u32>> {
    extents.iter().map(|&extent| extent as u32).collect()
}

pub unsafe fn spectrum_products(binder: &Binder, products: &SpectrumProducts) {
    let (pass, [a, b]) = (&products.pass, &products.signals);
    let ends = PassArgs::new(binder, pass, products.twiddles);
    // SAFETY: the kernel keeps to the lines of both batches, and each view guards the pass's positions.
    unsafe {
        on_grid!(
            binder,
            fourier_products::launch_unchecked::<First, Second, Third>,
            binder.shared_buffers().collect(),
            ends.algebra(),
            ends.algebra(),
            ends.signal(a, |port, reach| binder.port(port, reach)),
            ends.signal(b, |port, reach| binder.port(port, reach)),
            ends.spectrum(&products.sums, |port, reach| binder.port(port, reach)),
            products.conjugates_first,
            batch_arg(pass, &products.rows),
            batch_arg(pass, &products.sum_rows),
            pass.clone(),
            storage(products.twiddles.element),
        );
    }
}

pub unsafe fn learned_gradient(binder: &Binder, gradient: &LearnedGradient) {
    let LearnedGradient {
        pass, map, stacks, ..
    } = gradient;
    let compute = gradient.partial.element;
    let network = Network {
        per_pair: map.per_pair,
        decreasing: map.decreasing,
        transposed: map.transposed,
        ascending: gradient.ascending,
        has_stacks: stacks.is_some(),
    };
    let resident_lines = gradient.resident_lines as u32;
    // SAFETY: the kernel keeps to the batch's lines, and each view guards the pass's positions.
    // `partial` has a part for each resident row, or for each unit, that writes one.
    unsafe {
        on_grid!(
            binder,
            gradient_kernel::launch_unchecked,
            binder.shared_buffers().collect(),
            (storage(compute), 1),
            reals_arg::<0>(binder, &Reals::plain(&gradient.input), pass, compute),
            reals_arg::<1>(binder, &Reals::plain(&gradient.gradient), pass, compute),
            reals_arg::<2>(binder, &Reals::plain(&gradient.result), pass, compute),
            binder.buffer(gradient.partial),
            matrices_arg(binder, gradient.matrices),
            batch_arg(pass, &gradient.rows),
            BatchLaunch::new(
                None.into(),
                None.into(),
                resident_lines,
                narrow(stacks.as_slice())
            ),
            pass.clone(),
            network,
        );
    }
}

pub unsafe fn matrix_table(binder: &Binder, table: &MatrixTable) {
    let [pairs, stages, ..] = table.rows;
    // SAFETY: the kernel stops at the last matrix, and each has one entry in its stage's part.
    unsafe {
        on_grid!(
            binder,
            table_kernel::launch_unchecked,
            binder.strided(&table.weights, &[2]),
            binder.buffer(table.table),
            table.count(),
            stages as u32,
            pairs as u32,
            table.digit_starts,
            table.map.decreasing,
            table.map.transposed,
            [table.table, table.weights.binding].map(|binding| storage(binding.element)),
        );
    }
}

pub unsafe fn mix(binder: &Binder, mix: &Mix) {
    let ([rows, terms, columns], modes) = (mix.lens.map(|len| len as u32), &mix.modes);
    // SAFETY: the kernel clamps its rows, terms and columns, and stops at the last mode.
    unsafe {
        on_grid!(
            binder,
            mix_kernel::launch_unchecked::<First, Second, Third>,
            binder.memory(&mix.factors[0], modes),
            binder.memory(&mix.factors[1], modes),
            binder.memory(&mix.product, modes),
            mix.extents().into_iter().collect(),
            LensLaunch::new(
                rows,
                terms,
                columns,
                modes.iter().product(),
                modes.iter().copied().collect()
            ),
            mix.block,
            mix.conjugated,
            storage(mix.compute),
        );
    }
}

pub unsafe fn matmul(binder: &Binder, matmul: &Matmul) {
    // SAFETY: the kernel clamps its tile to `extents`, and each view guards every position.
    unsafe {
        on_grid!(
            binder,
            matmul_kernel::launch_unchecked::<First, Second, Third>,
            binder.memory(&matmul.factors[0], ANYWHERE),
            binder.memory(&matmul.factors[1], ANYWHERE),
            binder.memory(&matmul.product, ANYWHERE),
            matmul.extents.into_iter().collect(),
            matmul.extents.iter().product(),
            matmul.loads as u32,
            matmul.tile,
            storage(matmul.compute),
        );
    }
}

pub unsafe fn direct_sum(binder: &Binder, sum: &DirectSum) {
    let [jobs, terms] =
        [&sum.job_extents, &sum.term_extents].map(|extents| extents.iter().product::<usize>());
    let [samples, taps] =
        [&sum.signal, &sum.kernel].map(|memory| memory.values.views[0].axes[0].len);
    let groups = sum.job_extents[sum.job_extents.len() - 1];
    let work = WorkLaunch::new(
        narrow(&sum.job_extents),
        jobs as u32,
        narrow(&sum.term_extents),
        terms as u32,
        terms.div_ceil(groups) as u32,
        sum.output_stretches as u32,
        // A negative offset wraps, as the kernel's arithmetic does.
        sum.offset as u32,
        taps as u32,
        sum.period.unwrap_or(0) as u32,
        sum.period.map_or(samples, |period| 3 * period) as u32,
    );
    let launch = match sum.slides {
        true => slide_kernel::launch_unchecked::<First, Second, Third>,
        false => lags_kernel::launch_unchecked::<First, Second, Third>,
    };
    // SAFETY: both kernels clamp their jobs and terms, and each view guards every position.
    unsafe {
        on_grid!(
            binder,
            launch,
            binder.memory(&sum.signal, ANYWHERE),
            binder.memory(&sum.kernel, ANYWHERE),
            binder.memory(&sum.output, ANYWHERE),
            work,
            sum.tile,
            storage(sum.compute),
        );
    }
}

pub unsafe fn overlap_add(binder: &Binder, overlap: &OverlapAdd) {
    let OverlapAdd {
        form,
        samples,
        frame_range,
        ..
    } = overlap;
    let signal_len = overlap.output.values.views[0].axes[0].len;
    let lens = OverlapLaunch::new(
        overlap.rows,
        samples.start as u32,
        samples.len() as u32,
        frame_range.start as u32,
        frame_range.end as u32,
        form.len as u32,
        form.hop as u32,
        form.pad as u32,
        signal_len as u32 - 1,
        form.reflect,
    );
    // SAFETY: the kernel keeps to these rows, frames and samples, and to a frame's length.
    unsafe {
        on_grid!(
            binder,
            overlap_kernel::launch_unchecked::<First, Second, Third>,
            binder.memory(&overlap.frames, &[form.len]),
            binder.memory(&overlap.window, &[form.len]),
            binder.memory(&overlap.output, &[signal_len.max(samples.end)]),
            lens,
            overlap
                .divides
                .map(|taps| division_arg(taps, overlap.compute))
                .into(),
            storage(overlap.compute),
        );
    }
}

pub unsafe fn row_sum(binder: &Binder, sum: &RowSum) {
    // SAFETY: the kernel clamps its output, stops at the last term, and stays below `len` in a row.
    unsafe {
        on_grid!(
            binder,
            sum_kernel::launch_unchecked::<First, Second>,
            binder.memory(&sum.terms, &[sum.len]),
            binder.memory(&sum.sums, &[sum.len]),
            sum.rows.iter().copied().collect(),
            sum.len,
            sum.rows.iter().product::<usize>() * sum.len,
            sum.count as u32,
            sum.reduction,
            storage(sum.compute),
        );
    }
}

pub unsafe fn spliced_rows(binder: &Binder, spliced: &SplicedRows) {
    fn pieces<F: Float>(binder: &Binder, views: &[(usize, View)]) -> SequenceArg<Piece<F>> {
        let piece = |(start, view): &(usize, View)| {
            PieceLaunch::new(binder.strided(view, ANYWHERE), *start as u32)
        };
        views.iter().map(piece).collect()
    }
    let extents = spliced.extents();
    macro_rules! launch_as {
        ($float:ty) => {
            on_grid!(
                binder,
                splice_kernel::launch_unchecked::<$float>,
                pieces(binder, &spliced.inputs),
                pieces(binder, &spliced.outputs),
                extents.iter().copied().collect(),
                extents.iter().product(),
                spliced.faster_axes,
            )
        };
    }
    // SAFETY: the kernel keeps to the batch's rows, and each view guards the positions.
    unsafe {
        match spliced.inputs[0].1.binding.element.size() {
            4 => launch_as!(f32),
            _ => launch_as!(f64),
        }
    }
}
