//! Filters and convolutions, as products of spectra.
//!
//! The result's spectrum is the product of the other two. The spectrum of either gradient is that
//! of the result's gradient, times the conjugate of the remaining operand's.

use butterfly_plan::op::{
    BilinearMap, Convolution, Direction, Filter, MapAxis, Operand, Transform,
};
use ndarray::{ArrayD, ArrayViewD, Axis, Zip};
use num_complex::Complex;

use super::product::product;
use crate::arguments::next_fast_len;
use crate::cpu::rows::{Pass, map_rows};
use crate::cpu::{Float, fourier};

type Spectra<F> = ArrayD<Complex<F>>;

pub(super) fn filter<F: Float>(
    map: &BilinearMap,
    Filter { dim, len }: Filter,
    inputs: &[ArrayViewD<F>],
) -> Vec<ArrayD<F>> {
    let cycle = Cycle { map, dim, len };
    let response = |re: &ArrayViewD<F>, im: &ArrayViewD<F>, sign: F| {
        let join = |&re: &F, &im: &F| Complex::new(re, im * sign);
        Zip::from(re).and(im).map_collect(join)
    };
    let (a, b) = match map.output {
        Operand::Result => (
            cycle.spectra(&inputs[0], Operand::Signal),
            response(&inputs[1], &inputs[2], F::one()),
        ),
        Operand::Signal => (
            response(&inputs[0], &inputs[1], -F::one()),
            cycle.spectra(&inputs[2], Operand::Result),
        ),
        Operand::Weights => {
            let signal = cycle.spectra(&inputs[0], Operand::Signal);
            let result = cycle.spectra(&inputs[1], Operand::Result);
            return cycle.response_gradient(cycle.product(signal, result));
        }
    };
    vec![cycle.invert(cycle.product(a, b), map.shape(map.output)[dim])]
}

pub(super) fn convolution<F: Float>(
    map: &BilinearMap,
    form: Convolution,
    inputs: &[ArrayViewD<F>],
) -> Vec<ArrayD<F>> {
    let Convolution { dim, offset, .. } = form;
    let [samples, taps, results] = map.shapes.each_ref().map(|shape| shape[dim]);
    // What wraps round must miss the values that are kept. RealFFT is faster at even lengths.
    let unwrapped = taps.max(results + offset).max(samples + taps - 1 - offset);
    let even = || 2 * next_fast_len(unwrapped.div_ceil(2));
    let len = form.period.unwrap_or_else(even);
    let cycle = Cycle { map, dim, len };

    // The weights are turned round the cycle by the offset, so that the result starts at index 0.
    let place = move |tap: usize| {
        let lag = if form.reversed { taps - 1 - tap } else { tap };
        if lag < offset {
            lag + len - offset
        } else {
            lag - offset
        }
    };
    let spectra = |index: usize| match map.inputs()[index] {
        Operand::Weights => {
            let placed = cycle.rearrange(&inputs[index], len, |weights, row| {
                row.fill(F::zero());
                (0..taps).for_each(|tap| row[place(tap)] = weights[tap]);
            });
            cycle.spectra(&placed.view(), Operand::Weights)
        }
        operand => cycle.spectra(&inputs[index], operand),
    };
    let product = cycle.product(spectra(0), spectra(1));
    if map.output != Operand::Weights {
        return vec![cycle.invert(product, map.shape(map.output)[dim])];
    }
    let placed = cycle.invert(product, len);
    vec![cycle.rearrange(&placed.view(), taps, |row, weights| {
        (0..taps).for_each(|tap| weights[tap] = row[place(tap)]);
    })]
}

/// The steps of a cyclic convolution of length `len` along `dim`.
struct Cycle<'a> {
    map: &'a BilinearMap,
    dim: usize,
    len: usize,
}

impl Cycle<'_> {
    fn bins(&self) -> usize {
        self.len / 2 + 1
    }

    fn axis(&self, input_len: usize, output_len: usize) -> MapAxis {
        MapAxis {
            dim: self.dim,
            len: self.len,
            input_len,
            output_len,
        }
    }

    /// The spectra of the input `operand`, conjugated where a gradient needs that.
    fn spectra<F: Float>(&self, rows: &ArrayViewD<F>, operand: Operand) -> Spectra<F> {
        let transform = Transform::RealToComplex {
            direction: match (self.map.output, operand) {
                (Operand::Result, _) | (_, Operand::Result) => Direction::Forward,
                _ => Direction::Inverse,
            },
            interior_weight: 1.0,
        };
        let axis = self.axis(rows.shape()[self.dim], self.bins());
        fourier::from_real(std::slice::from_ref(rows), axis, &transform, 1.0).remove(0)
    }

    /// The spectra of the map's output.
    fn product<F: Float>(&self, a: Spectra<F>, b: Spectra<F>) -> Spectra<F> {
        let shape = |operand| {
            let mut shape = self.map.shape(operand).to_vec();
            shape[self.dim] = self.bins();
            shape
        };
        product(&a, &b, &shape(Operand::Result), &shape(self.map.output))
    }

    /// The first `kept` values of the rows that have these spectra.
    fn invert<F: Float>(&self, spectra: Spectra<F>, kept: usize) -> ArrayD<F> {
        let transform = Transform::ComplexToReal {
            direction: Direction::Inverse,
            interior_weight: 2.0,
        };
        let (axis, scale) = (self.axis(self.bins(), kept), (self.len as f64).recip());
        fourier::to_real(&[spectra.view()], axis, &transform, scale).remove(0)
    }

    /// Gives each bin the weight that it has in [`Self::invert`], and parts the result.
    fn response_gradient<F: Float>(&self, mut spectra: Spectra<F>) -> Vec<ArrayD<F>> {
        let [edge, interior] = [1.0, 2.0].map(|weight| F::rounded(weight / self.len as f64));
        for mut row in spectra.lanes_mut(Axis(self.dim)) {
            for (bin, value) in row.iter_mut().enumerate() {
                *value = match bin == 0 || 2 * bin == self.len {
                    true => Complex::from(value.re * edge),
                    false => value.scale(interior),
                };
            }
        }
        vec![spectra.mapv(|z| z.re), spectra.mapv(|z| z.im)]
    }

    /// Rows of `len` values, each filled from one row of `rows`.
    fn rearrange<F: Float>(
        &self,
        rows: &ArrayViewD<F>,
        len: usize,
        fill: impl Fn(&[F], &mut [F]) + Sync,
    ) -> ArrayD<F> {
        let reads = rows.shape()[self.dim];
        let pass = Pass::new(self.axis(reads, len), reads, len, 1);
        let mut outputs = map_rows(std::slice::from_ref(rows), pass, &|| {
            Box::new(|[input, _], [output, _]| fill(input, output))
        });
        outputs.remove(0)
    }
}
