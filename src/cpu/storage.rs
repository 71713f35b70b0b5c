//! Moves complex rows between an array and the interleaved buffer that RustFFT works on.

use ndarray::{ArrayD, Zip};
use num_complex::Complex;

use super::rows::{Inputs, Outputs, Value};
use super::{Float, vectorized};

/// Multiplies the real and the imaginary part separately, so it can scale and conjugate at once.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gain<F> {
    pub re: F,
    pub im: F,
}

impl<F: Float> Gain<F> {
    pub fn new(scale: f64, conjugate: bool) -> Self {
        Self {
            re: F::rounded(scale),
            im: F::rounded(if conjugate { -scale } else { scale }),
        }
    }

    #[inline(always)]
    pub fn times(self, re: F, im: F) -> Complex<F> {
        Complex::new(re * self.re, im * self.im)
    }
}

/// The element of an array of complex numbers: `F` for two planes, as tensors have, or `Complex<F>`.
pub(super) trait Storage<F: Float>: Value {
    /// How many arrays hold one complex array.
    const PARTS: usize;

    /// The same storage in f64.
    type Wide: Storage<f64>;

    fn widen(self) -> Self::Wide;

    fn narrow(wide: Self::Wide) -> Self;

    /// Fills `buffer` from the row, padding it with zeros.
    fn load(row: Inputs<Self>, gain: Gain<F>, buffer: &mut [Complex<F>]);

    /// Fills the row from the start of `buffer`.
    fn store(buffer: &[Complex<F>], gain: Gain<F>, row: &mut Outputs<Self>);

    /// The arrays that hold these real and imaginary parts.
    fn from_planes(planes: Vec<ArrayD<F>>) -> Vec<ArrayD<Self>>;

    /// The row's real and imaginary parts, if they lie apart.
    fn planes<'a>(row: &'a mut Outputs<Self>) -> Option<[&'a mut [F]; 2]>;

    /// Fills the row from the start of its real and its imaginary parts.
    fn store_planes(planes: [&[F]; 2], row: &mut Outputs<Self>);

    /// The real part at `index`, which is zero beyond the row's end.
    fn real_at(row: Inputs<Self>, index: usize) -> F;

    /// Stores a real number at `index`, unless that is beyond the row's end.
    fn set_real(row: &mut Outputs<Self>, index: usize, value: F);
}

impl<F: Float> Storage<F> for F {
    const PARTS: usize = 2;

    type Wide = f64;

    fn widen(self) -> f64 {
        self.widened()
    }

    fn narrow(wide: f64) -> F {
        F::rounded(wide)
    }

    fn load([re, im]: Inputs<F>, gain: Gain<F>, buffer: &mut [Complex<F>]) {
        let (values, padding) = buffer.split_at_mut(re.len());
        vectorized(
            #[inline(always)]
            move || {
                for ((value, &re), &im) in values.iter_mut().zip(re).zip(im) {
                    *value = gain.times(re, im);
                }
            },
        );
        padding.fill(Complex::default());
    }

    fn store(buffer: &[Complex<F>], gain: Gain<F>, [re, im]: &mut Outputs<F>) {
        vectorized(
            #[inline(always)]
            move || {
                for ((value, re), im) in buffer.iter().zip(re.iter_mut()).zip(im.iter_mut()) {
                    Complex { re: *re, im: *im } = gain.times(value.re, value.im);
                }
            },
        );
    }

    fn from_planes(planes: Vec<ArrayD<F>>) -> Vec<ArrayD<F>> {
        planes
    }

    #[inline]
    fn planes<'a>([re, im]: &'a mut Outputs<F>) -> Option<[&'a mut [F]; 2]> {
        Some([re, im])
    }

    fn store_planes(planes: [&[F]; 2], row: &mut Outputs<F>) {
        for (to, from) in row.iter_mut().zip(planes) {
            to.copy_from_slice(&from[..to.len()]);
        }
    }

    fn real_at([re, _]: Inputs<F>, index: usize) -> F {
        re.get(index).copied().unwrap_or_default()
    }

    fn set_real([re, im]: &mut Outputs<F>, index: usize, value: F) {
        if index < re.len() {
            (re[index], im[index]) = (value, F::zero());
        }
    }
}

impl<F: Float> Storage<F> for Complex<F> {
    const PARTS: usize = 1;

    type Wide = Complex<f64>;

    fn widen(self) -> Complex<f64> {
        Complex::new(self.re.widened(), self.im.widened())
    }

    fn narrow(wide: Complex<f64>) -> Self {
        Complex::new(F::rounded(wide.re), F::rounded(wide.im))
    }

    fn load([row, _]: Inputs<Self>, gain: Gain<F>, buffer: &mut [Self]) {
        copy_with_gain(row, gain, buffer);
        buffer[row.len()..].fill(Complex::default());
    }

    fn store(buffer: &[Self], gain: Gain<F>, [row, _]: &mut Outputs<Self>) {
        copy_with_gain(buffer, gain, row);
    }

    fn from_planes(planes: Vec<ArrayD<F>>) -> Vec<ArrayD<Self>> {
        let parts = Zip::from(&planes[0]).and(&planes[1]);
        vec![parts.map_collect(|&re, &im| Complex::new(re, im))]
    }

    fn planes<'a>(_: &'a mut Outputs<Self>) -> Option<[&'a mut [F]; 2]> {
        None
    }

    fn store_planes([re, im]: [&[F]; 2], [row, _]: &mut Outputs<Self>) {
        vectorized(
            #[inline(always)]
            move || {
                for ((value, &re), &im) in row.iter_mut().zip(re).zip(im) {
                    *value = Complex::new(re, im);
                }
            },
        );
    }

    fn real_at([row, _]: Inputs<Self>, index: usize) -> F {
        row.get(index).map_or(F::zero(), |value| value.re)
    }

    fn set_real([row, _]: &mut Outputs<Self>, index: usize, value: F) {
        if let Some(element) = row.get_mut(index) {
            *element = Complex::new(value, F::zero());
        }
    }
}

fn copy_with_gain<F: Float>(from: &[Complex<F>], gain: Gain<F>, to: &mut [Complex<F>]) {
    vectorized(
        #[inline(always)]
        move || {
            for (to, from) in to.iter_mut().zip(from) {
                *to = gain.times(from.re, from.im);
            }
        },
    );
}
