//! The arguments of a step of stages, or of a number-theoretic transform.

use std::marker::PhantomData;

use butterfly_plan::Element;
use butterfly_plan::recipe::{self, Finish, FixedRule, NttWork, Reals, StagesWork, Step, View};
use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::binder::{reach_with, word_arg};
use super::{Binder, program::Arguments, storage};
use crate::algebra::{
    Fixed, FixedLaunch, Matrices, MatricesLaunch, Ntt, NttLaunch, ResiduesLaunch, Stages, Word,
};
use crate::io::{IntegersLaunch, Words, WordsLaunch};
use crate::steps::ntt::{self, AddendLaunch, NttPass, NttPassLaunch};
use crate::steps::stages::{
    Array, Lanes, Number, StagesPass, StagesPassLaunch, StagesTrip, StagesTripLaunch,
};

pub fn fixed(
    binder: &Binder,
    step: &Step<StagesWork<FixedRule>>,
) -> Arguments<Fixed<Number, Lanes>> {
    let algebra = |rule: &FixedRule| {
        let residues = rule.residues.map(residues_arg).into();
        FixedLaunch::new(residues, rule.rule, rule.base.clone(), PhantomData)
    };
    let (Step { pass, work, .. }, (there, output)) =
        (step, stages(binder, step, algebra(&step.work.algebra)));
    let Some(turn) = &work.turn else {
        return Arguments::new::<StagesPass<_>, Array<1>, _>(step, there, output);
    };
    let computed = turn.step.computed.as_ref().expect("a turn has a step");
    let trip = StagesTripLaunch::new(
        there,
        InputScalar::new(turn.step.scale.unwrap_or(1.0), storage(work.compute)),
        binder.computed(computed, &reach_with(pass.signal.extent, &pass.lens)),
        algebra(&turn.back),
    );
    Arguments::new::<StagesTrip<_>, Array<1>, _>(step, trip, output)
}

pub fn learned(
    binder: &Binder,
    step: &Step<StagesWork<recipe::Matrices>>,
) -> Arguments<Matrices<Number, Lanes>> {
    let (stages, output) = stages(binder, step, matrices_arg(binder, step.work.algebra));
    Arguments::new::<StagesPass<_>, Array<1>, _>(step, stages, output)
}

/// The pass, and its output.
fn stages<A: Stages<Number, Lanes>, W>(
    binder: &Binder,
    Step { pass, work, .. }: &Step<StagesWork<W>>,
    algebra: A::RuntimeArg,
) -> (StagesPassLaunch<A>, RuntimeArg<Array<1>>) {
    let stages = StagesPassLaunch::new(
        (storage(work.compute), work.input.view.binding.width),
        reals_arg::<0>(binder, &work.input, pass, work.compute),
        algebra,
        work.is_first,
        work.ascending,
    );
    (
        stages,
        reals_arg::<1>(binder, &work.output, pass, work.compute),
    )
}

pub fn reals_arg<const N: usize>(
    binder: &Binder,
    reals: &Reals,
    pass: &Pass,
    compute: Element,
) -> RuntimeArg<Array<N>> {
    binder.reals(reals, &reach_with(pass.signal.extent, &pass.lens), compute)
}

pub fn matrices_arg(binder: &Binder, matrices: recipe::Matrices) -> MatricesLaunch<Number, Lanes> {
    MatricesLaunch::new(
        binder.buffer(matrices.table),
        matrices.per_pair,
        PhantomData,
    )
}

pub fn residues_arg(recipe::Residues { modulus, integers }: recipe::Residues) -> ResiduesLaunch {
    let word = integers.word();
    ResiduesLaunch::new(word_arg(modulus, word), word_arg(integers.largest(), word))
}

/// `R` holds the words of the inputs, and `W` those of the arithmetic.
pub fn ntt<R: Word, W: Word>(binder: &Binder, step: &Step<NttWork>) -> Arguments<Ntt<W>> {
    let work = &step.work;
    let reach = [step.pass.signal.extent, work.tables[0].limbs];
    // Only the last transform of a pass can be an inverse, and one of a single value has no stage.
    let algebra = |(index, table)| {
        let scale = match work.finish {
            Finish::Scaled(scale) if index + 1 == work.tables.len() && reach[0] > 1 => Some(scale),
            _ => None,
        };
        NttLaunch::new(
            binder.limb_table(table),
            work.bit_reversed,
            work.in_pairs,
            scale,
        )
    };
    let addend = |addend: &recipe::Addend| {
        AddendLaunch::new(
            words_arg(binder, &addend.view, &reach),
            integers_arg::<R>(addend.integers),
            binder.limb_table(&addend.table),
        )
    };
    let pass = NttPassLaunch::new(
        work.inputs
            .iter()
            .map(|input| words_arg(binder, input, &reach))
            .collect(),
        work.integers.map(integers_arg::<R>).into(),
        work.tables.iter().enumerate().map(algebra).collect(),
        work.addend.as_ref().map(addend).into(),
        work.flow,
        work.finish,
        PhantomData,
    );
    Arguments::new::<NttPass<R, W>, ntt::Output, _>(
        step,
        pass,
        words_arg(binder, &work.output, &reach),
    )
}

pub fn words_arg<E: Numeric>(
    binder: &Binder,
    view: &View,
    reach: &[usize],
) -> RuntimeArg<Words<E>> {
    WordsLaunch::new(binder.strided(view, reach))
}

/// For a kernel that holds the words of `integers` in an `R`.
pub fn integers_arg<R: Word>(integers: Element) -> IntegersLaunch {
    let word = if size_of::<R>() == 8 {
        Element::U64
    } else {
        Element::U32
    };
    IntegersLaunch::new(word_arg(integers.largest(), word), integers.size() == 8)
}
