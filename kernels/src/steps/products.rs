//! The kernels of a last pass that multiplies its spectrum, and never stores it.
//!
//! Each takes the same twiddles twice. With one binding, CUDA's compiler keeps every twiddle in a
//! register for the second transform, and spills. So they share one only where bindings are few.

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{SharedBuffer, Step, StepExpand, fourier::transform};
use crate::{
    algebra::{Complex, Fourier},
    io::{Filtered, ProductWriter, Read, Signal, Spectrum, Types, Unpacked, Write},
    tile::{self, Batch, Blocks, End, Staging},
};

/// From signal to spectrum, times `response`, and back.
#[derive(CubeType, CubeLaunch)]
pub struct Filter<F: Float, I: Read, R: Read> {
    pub _types: Types<F, Const<1>>,
    pub input: Signal<F, I>,
    pub response: Spectrum<R>,
    pub there: Fourier<F>,
    pub back: Fourier<F>,
}

#[cube]
impl<F: Float, I: Read, R: Read, O: Write> Step<Fourier<F>, Signal<F, O>> for Filter<F, I, R> {
    fn compute(
        &self,
        staging: &mut Staging<Fourier<F>>,
        batch: &Batch,
        #[comptime] shared_pass: Arc<Pass>,
    ) -> Blocks<Complex<F>> {
        let pass = comptime![&*shared_pass];
        let last = comptime![pass.tile.last_round()];
        let bins = transform::<F, I>(&self.input, &self.there, staging, batch, pass);
        let filtered = Filtered::<F, R>::new(
            bins,
            &self.response,
            &self.there,
            &*staging,
            shared_pass.clone(),
        );
        let products = tile::load::<Complex<F>, Filtered<F, R>>(
            &filtered,
            batch,
            comptime![End::after(pass, last)],
        );
        tile::backward::<Fourier<F>>(&self.back, staging, products, batch, pass, last)
    }

    fn store(
        &self,
        output: &mut Signal<F, O>,
        samples: &Blocks<Complex<F>>,
        _staging: &Staging<Fourier<F>>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) {
        tile::store::<Complex<F>, Signal<F, O>>(
            output,
            samples,
            batch,
            comptime![End::signal(&pass)],
        );
    }
}

/// Writes the product of the spectra of `a` and `b` for each line of `terms`, to that line's number
/// modulo the lines of `batch`. One cube writes each place, in the order of the lines.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn fourier_products<F: Float, A: Read, B: Read, O: Write>(
    _shared: &Sequence<SharedBuffer>,
    for_a: &Fourier<F>,
    for_b: &Fourier<F>,
    a: &Signal<F, A>,
    b: &Signal<F, B>,
    output: &mut Spectrum<O>,
    #[comptime] conjugates_a: bool,
    terms: &Batch,
    batch: &Batch,
    #[comptime] shared_pass: Arc<Pass>,
    #[define(F)] _compute: ElemType,
) {
    let pass = comptime![&*shared_pass];
    let mut staging = Staging::<Fourier<F>>::repeated(&pass.tile);
    for first in range_stepped(0u32, terms.lines, batch.lines) {
        let lines = terms.starting_at(first);
        let places = Batch {
            first: ComptimeOption::new_None(),
            place: ComptimeOption::new_None(),
            lines: min(batch.lines, terms.lines - first),
            extents: batch.extents.clone(),
        };
        let factors = bins::<F, A>(a, for_a, &mut staging, &lines, shared_pass.clone());
        let values = bins::<F, B>(b, for_b, &mut staging, &lines, shared_pass.clone());
        let mut writer =
            ProductWriter::<F, O>::new(factors, output, conjugates_a, shared_pass.clone());
        let end = comptime![End::after(pass, pass.tile.last_round())];
        tile::store::<Complex<F>, ProductWriter<F, O>>(&mut writer, &values, &places, end);
    }
}

/// The signal's bins, as a [`ProductWriter`] takes them.
#[cube]
fn bins<F: Float, M: Read>(
    signal: &Signal<F, M>,
    algebra: &Fourier<F>,
    staging: &mut Staging<Fourier<F>>,
    batch: &Batch,
    #[comptime] shared_pass: Arc<Pass>,
) -> Blocks<Complex<F>> {
    let pass = comptime![&*shared_pass];
    let values = transform::<F, M>(signal, algebra, staging, batch, pass);
    if comptime![pass.tile.mirror.is_some()] {
        let unpacked = Unpacked::<F>::new(values, algebra, &*staging, shared_pass.clone());
        let end = comptime![End::after(pass, pass.tile.last_round())];
        tile::load::<Complex<F>, Unpacked<F>>(&unpacked, batch, end)
    } else {
        values
    }
}
