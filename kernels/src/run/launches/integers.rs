//! The kernels on integers.
//!
//! Each function requires what [`launch`](super::launch) does: the views lie inside their buffers
//! for all of the launch's rows. Its own comment says why the kernel keeps to those views.

use butterfly_plan::recipe::{
    Conversion, Elementwise, Garner, NttWork, RankedProduct, ResidueOperands, Steps, Unary,
};

use super::on_grid;
use crate::run::passes::{self, integers_arg, residues_arg, words_arg};
use crate::run::{Binder, binder::word_arg, program::launch_steps};
use crate::steps::conversion::{CountsLaunch, conversion_kernel};
use crate::steps::residues::{AffineLaunch, residue_sum_kernel, unary_kernel};
use crate::steps::{elementwise::elementwise_kernel, flat::ElementsLaunch};
use crate::steps::{garner::garner_kernel, ranked::ranked_kernel};

/// Evaluates `$body` with two types: `W`, the word of the table's arithmetic, and `R`, which holds
/// both that and the view's word.
macro_rules! with_words {
    ($view:expr, $table:expr, |$read:ident, $word:ident| $body:expr) => {
        match ($view.binding.element.size(), $table.arithmetic.bits) {
            (4, 32) => with_words!($read = u32, $word = u32, $body),
            (_, 32) => with_words!($read = u64, $word = u32, $body),
            _ => with_words!($read = u64, $word = u64, $body),
        }
    };
    ($read:ident = $r:ty, $word:ident = $w:ty, $body:expr) => {{
        type $read = $r;
        type $word = $w;
        $body
    }};
}

fn elements_arg(extents: &[usize]) -> ElementsLaunch {
    ElementsLaunch::new(extents.iter().copied().collect(), extents.iter().product())
}

pub unsafe fn ntt(binder: &Binder, steps: &Steps<NttWork>) {
    let work = &steps.steps[0].work;
    // SAFETY: the caller's promise is the requirement.
    unsafe {
        with_words!(work.inputs[0], work.tables[0], |R, W| {
            launch_steps(binder, steps, |step| passes::ntt::<R, W>(binder, step))
        });
    }
}

pub unsafe fn elementwise(binder: &Binder, elementwise: &Elementwise) {
    let Elementwise {
        inputs,
        output,
        table,
        ..
    } = elementwise;
    let mut reach = Vec::from_iter(output.axes.iter().map(|axis| axis.len));
    reach[output.axes.len() - 1] = table.limbs;
    // SAFETY: the kernel keeps to the batch's rows, and each view guards the positions and limbs.
    unsafe {
        with_words!(inputs[0], table, |R, W| on_grid!(
            binder,
            elementwise_kernel::launch_unchecked::<R, W>,
            inputs
                .iter()
                .map(|input| words_arg(binder, input, &reach))
                .collect(),
            words_arg(binder, output, &reach),
            integers_arg::<R>(elementwise.integers),
            binder.limb_table(table),
            elements_arg(&Vec::from_iter(elementwise.extents())),
            elementwise.work,
        ));
    }
}

pub unsafe fn unary(binder: &Binder, unary: &Unary) {
    let (operands, [step, offset]) = (&unary.operands, unary.affine);
    let reach = [0, 1].map(|axis| operands.output.axes[axis].len);
    // SAFETY: the kernel keeps to the batch's rows and to the limbs. A permutation masks its positions
    // to a power of two that is at most their number.
    unsafe {
        with_words!(operands.output, operands.table, |R, W| on_grid!(
            binder,
            unary_kernel::launch_unchecked::<R, W>,
            words_arg(binder, &operands.inputs[0], &reach),
            words_arg(binder, &operands.output, &reach),
            integers_arg::<R>(operands.integers),
            binder.limb_table(&operands.table),
            elements_arg(&operands.extents()),
            AffineLaunch::new(step, offset, reach[0].ilog2()),
            operands.faster_axes,
            unary.work,
        ));
    }
}

pub unsafe fn sum(binder: &Binder, operands: &ResidueOperands) {
    let (reach, extents) = (
        [usize::MAX, operands.output.axes[1].len],
        operands.extents(),
    );
    // SAFETY: the kernel keeps to the batch's rows and to the limbs, and each view guards the terms.
    unsafe {
        with_words!(operands.output, operands.table, |R, W| on_grid!(
            binder,
            residue_sum_kernel::launch_unchecked::<R, W>,
            operands
                .inputs
                .iter()
                .map(|input| words_arg(binder, input, &reach))
                .collect(),
            words_arg(binder, &operands.output, &reach),
            integers_arg::<R>(operands.integers),
            binder.limb_table(&operands.table),
            extents.iter().copied().collect(),
            extents.iter().product(),
            operands.inputs[0].axes[0].len as u32,
            operands.faster_axes,
        ));
    }
}

pub unsafe fn conversion(binder: &Binder, conversion: &Conversion) {
    let operands = &conversion.operands;
    let [targets, digits] = [0, 1].map(|axis| operands.output.axes[axis].len);
    let (reach, sources) = ([usize::MAX, digits], operands.table.limbs - targets);
    // SAFETY: the kernel keeps to the batch's rows, and each view guards the limbs. The table has
    // both kinds of limb, with a weight for each source, and a digit fits the shared memory.
    unsafe {
        with_words!(operands.output, operands.table, |R, W| on_grid!(
            binder,
            conversion_kernel::launch_unchecked::<R, W>,
            words_arg(binder, &operands.inputs[0], &reach),
            words_arg(binder, &operands.output, &reach),
            integers_arg::<R>(operands.integers),
            binder.limb_table(&operands.table),
            operands.rows.iter().copied().collect(),
            operands.rows.iter().product(),
            CountsLaunch::new(sources as u32, targets as u32, conversion.digit_len as u32),
            conversion.form,
        ));
    }
}

pub unsafe fn garner(binder: &Binder, garner: &Garner) {
    let Garner { output, table, .. } = garner;
    let divisor = |&word: &u64| word_arg(word, table.arithmetic.word());
    // SAFETY: the kernel keeps to the batch's rows and to the table's limbs.
    unsafe {
        with_words!(output, table, |R, W| on_grid!(
            binder,
            garner_kernel::launch_unchecked::<R, W>,
            words_arg(binder, &garner.residues, &[table.limbs]),
            words_arg(binder, output, &[1]),
            binder.limb_table(table),
            garner.divisors.iter().map(divisor).collect(),
            elements_arg(&garner.rows),
            table.limbs,
        ));
    }
}

pub unsafe fn ranked_product(binder: &Binder, product: &RankedProduct) {
    let RankedProduct { inputs, output, .. } = product;
    let (word, ranks) = (output.binding.element, output.axes[0].len);
    let rows: usize = product.rows.iter().product();
    macro_rules! launch_as {
        ($word:ty) => {
            on_grid!(
                binder,
                ranked_kernel::launch_unchecked::<$word>,
                binder.strided(&inputs[0], &[ranks]),
                binder.strided(&inputs[1], &[ranks]),
                binder.strided(output, &[ranks]),
                product.residues.map(residues_arg).into(),
                word_arg(product.inverse, word),
                word_arg(product.scale, word),
                product.rows.iter().copied().collect(),
                rows,
                rows * ranks,
            )
        };
    }
    // SAFETY: the kernel stops at the last output, and stays below `ranks` in a row.
    unsafe {
        match word.size() {
            4 => launch_as!(u32),
            _ => launch_as!(u64),
        }
    }
}
