//! The launch of each kernel.

mod distances;
mod floats;
mod frames;
mod general;
mod integers;
mod rotation;

use butterfly_plan::recipe::Launch;

use super::{Binder, fourier::OpenEnds, passes, program::launch_steps};
use crate::steps::flat::{clear_kernel, copy_kernel};

/// A reach that makes a view guard every position.
const ANYWHERE: &[usize] = &[usize::MAX; 2];

/// Calls a kernel's `launch_unchecked` with the binder's grid, and then these arguments.
macro_rules! on_grid {
    ($binder:expr, $launch:expr, $($argument:expr),* $(,)?) => {
        $launch(
            $binder.client,
            $binder.cube_count(),
            $binder.cube_dim(),
            $binder.address_type,
            $($argument),*
        )
    };
}
use on_grid;

/// Queues `launch`.
///
/// # Safety
///
/// `launch` is part of a recipe that has passed its check. `binder` was made for it, and holds
/// buffers of the recipe's sizes. Whoever made an open end's code vouched for it.
pub unsafe fn launch(binder: &Binder, launch: &Launch, ends: &mut dyn OpenEnds) {
    // SAFETY: the caller's promise is each of these functions' requirement.
    unsafe {
        match launch {
            Launch::Fourier(steps) => {
                launch_steps(binder, steps, |step| ends.arguments(binder, step))
            }
            Launch::General(pass) => general::pass(binder, pass),
            Launch::FixedStages(steps) => {
                launch_steps(binder, steps, |step| passes::fixed(binder, step))
            }
            Launch::LearnedStages(steps) => {
                launch_steps(binder, steps, |step| passes::learned(binder, step))
            }
            Launch::Ntt(steps) => integers::ntt(binder, steps),
            Launch::SpectrumProducts(products) => floats::spectrum_products(binder, products),
            Launch::LearnedGradient(gradient) => floats::learned_gradient(binder, gradient),
            Launch::MatrixTable(table) => floats::matrix_table(binder, table),
            Launch::BaseProduct(product) => rotation::base_product(binder, product),
            Launch::ShortBlocks(blocks) => rotation::short_blocks(binder, blocks),
            Launch::GroupQuantizer(quantizer) => rotation::group_quantizer(binder, quantizer),
            Launch::Mix(mix) => floats::mix(binder, mix),
            Launch::Matmul(matmul) => floats::matmul(binder, matmul),
            Launch::DirectSum(sum) => floats::direct_sum(binder, sum),
            Launch::OverlapAdd(overlap) => floats::overlap_add(binder, overlap),
            Launch::Synthesis(synthesis) => frames::synthesis(binder, synthesis),
            Launch::EnvelopeFactors(factors) => frames::envelope(binder, factors),
            Launch::FramePowers(powers) => frames::frame_powers(binder, powers),
            Launch::SpectrumPowers(powers) => frames::spectrum_powers(binder, powers),
            Launch::Comparison(comparison) => distances::comparison(binder, comparison),
            Launch::RowSum(sum) => floats::row_sum(binder, sum),
            Launch::SplicedRows(spliced) => floats::spliced_rows(binder, spliced),
            Launch::Elementwise(elementwise) => integers::elementwise(binder, elementwise),
            Launch::Unary(unary) => integers::unary(binder, unary),
            Launch::ResidueSum(sum) => integers::sum(binder, &sum.0),
            Launch::Conversion(conversion) => integers::conversion(binder, conversion),
            Launch::Garner(garner) => integers::garner(binder, garner),
            Launch::RankedProduct(product) => integers::ranked_product(binder, product),
            Launch::Clear(clear) => {
                on_grid!(
                    binder,
                    clear_kernel::launch_unchecked,
                    binder.buffer(clear.binding()),
                    clear.len
                );
            }
            Launch::WordCopy(copy) => {
                let [source, sink] = copy.bindings().map(|binding| binder.buffer(binding));
                let [from, to] = copy.ends.map(|(_, start)| start);
                on_grid!(
                    binder,
                    copy_kernel::launch_unchecked,
                    source,
                    sink,
                    from,
                    to,
                    copy.len
                );
            }
        }
    }
}
