//! The kernel of a last pass that takes its spectrum through an element-wise step, and turns back.

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Step, StepExpand, fourier::transform};
use crate::algebra::{Complex, Fourier};
use crate::io::{BinStep, Gain, Read, Signal, Spectrum, Stepped, Types, Write};
use crate::tile::{self, Batch, Blocks, End, Staging};

/// It takes the twiddles twice, as [`Filter`](super::products::Filter) does.
#[derive(CubeType, CubeLaunch)]
pub struct Trip<F: Float, I: Read, S: BinStep> {
    pub _types: Types<F, Const<1>>,
    pub input: Signal<F, I>,
    pub step: Spectrum<S>,
    pub after: Gain,
    pub there: Fourier<F>,
    pub back: Fourier<F>,
}

#[cube]
impl<F: Float, I: Read, S: BinStep, O: Write> Step<Fourier<F>, Signal<F, O>> for Trip<F, I, S> {
    fn compute(
        &self,
        staging: &mut Staging<Fourier<F>>,
        batch: &Batch,
        #[comptime] shared_pass: Arc<Pass>,
    ) -> Blocks<Complex<F>> {
        let pass = comptime![&*shared_pass];
        let last = comptime![pass.tile.last_round()];
        let bins = transform::<F, I>(&self.input, &self.there, staging, batch, pass);
        let stepped = Stepped::<F, S>::new(
            bins,
            &self.step,
            &self.after,
            &self.there,
            &*staging,
            shared_pass.clone(),
        );
        let end = comptime![End::after(pass, last)];
        let values = tile::load::<Complex<F>, Stepped<F, S>>(&stepped, batch, end);
        tile::backward::<Fourier<F>>(&self.back, staging, values, batch, pass, last)
    }

    fn store(
        &self,
        output: &mut Signal<F, O>,
        samples: &Blocks<Complex<F>>,
        _staging: &Staging<Fourier<F>>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) {
        let end = comptime![End::signal(&pass)];
        tile::store::<Complex<F>, Signal<F, O>>(output, samples, batch, end);
    }
}
