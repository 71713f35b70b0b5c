//! The transforms that a kernel can call.

#![allow(
    missing_docs,
    reason = "CubeCL's macros write public items with no docs"
)]

use std::marker::PhantomData;

use butterfly_plan::op::Rule;
use butterfly_plan::recipe::{Constant, Table};
use cubecl::prelude::*;

use crate::{
    Complex, Precision,
    algebra::{self, Fixed, FixedLaunch, Fourier, FourierLaunch, LimbTable, LimbTableLaunch},
    run::{Executable, table_arg},
    tile::{Algebra, Value},
};

/// The device's side of a [`Kind`]. No other crate can name it, which seals both.
#[cube]
pub trait Arithmetic: LaunchArg + Send + Sync + Sized {
    /// What is transformed.
    type Value: Value;

    type Algebra: Algebra + LaunchArg + Send + Sync;

    /// From a caller's value to one that the algebra takes.
    fn enter(&self, value: Self::Value) -> <Self::Algebra as Algebra>::Value;

    /// From a result of the algebra to the caller's.
    fn leave(
        &self,
        value: <Self::Algebra as Algebra>::Value,
        #[comptime] is_forward: bool,
    ) -> Self::Value;
}

/// [`Fft`], [`Fwht`] or [`Ntt`]. What a kind `K` transforms is `K::Value`: a [`Complex`], a float
/// or a word. It is sealed.
pub trait Kind: Arithmetic {
    #[doc(hidden)]
    fn kind(tables: &Executable) -> RuntimeArg<Self>;

    #[doc(hidden)]
    fn algebra(tables: &Executable, is_forward: bool) -> RuntimeArg<Self::Algebra>;
}

/// X\[k\] = Σ x\[j\]·exp(-2πi·jk/n) on [`Complex<F>`]. The inverse has the other sign and is not
/// scaled: after both, each value is n times what it was.
#[derive(CubeType, CubeLaunch)]
pub struct Fft<F: Precision> {
    #[cube(comptime)]
    _precision: PhantomData<F>,
}

/// The Walsh-Hadamard transform in Sylvester order, on `F`. It is not scaled, so its inverse is the
/// same map: after both, each value is n times what it was.
#[derive(CubeType, CubeLaunch)]
pub struct Fwht<F: Precision> {
    #[cube(comptime)]
    _precision: PhantomData<F>,
}

/// The number-theoretic transform that [`NttRoots`](super::NttRoots) describes, on words `W`, which must be `u32`.
///
/// Any word is taken modulo the prime, and results lie below it. The inverse includes 1/n. Nothing
/// here is constant-time.
#[derive(CubeType, CubeLaunch)]
pub struct Ntt<W: Int> {
    table: LimbTable<u32>,
    #[cube(comptime)]
    _word: PhantomData<W>,
}

#[cube]
impl<F: Precision> Arithmetic for Fft<F> {
    type Value = Complex<F>;
    type Algebra = Fourier<F>;

    fn enter(&self, value: Complex<F>) -> Complex<F> {
        value
    }

    fn leave(&self, value: Complex<F>, #[comptime] _is_forward: bool) -> Complex<F> {
        value
    }
}

impl<F: Precision> Kind for Fft<F> {
    fn kind(_: &Executable) -> FftLaunch<F> {
        FftLaunch::new(PhantomData)
    }

    fn algebra(tables: &Executable, _: bool) -> FourierLaunch<F> {
        let (_, twiddles) = tables.tables().next().expect("an FFT has twiddles");
        FourierLaunch::new(table_arg(twiddles, F::ELEMENT))
    }
}

#[cube]
impl<F: Precision> Arithmetic for Fwht<F> {
    type Value = F;
    type Algebra = Fixed<F, Const<1>>;

    fn enter(&self, value: F) -> Vector<F, Const<1>> {
        Vector::new(value)
    }

    fn leave(&self, value: Vector<F, Const<1>>, #[comptime] _is_forward: bool) -> F {
        value.extract(0usize)
    }
}

impl<F: Precision> Kind for Fwht<F> {
    fn kind(_: &Executable) -> FwhtLaunch<F> {
        FwhtLaunch::new(PhantomData)
    }

    fn algebra(_: &Executable, _: bool) -> FixedLaunch<F, Const<1>> {
        FixedLaunch::new(None.into(), Rule::Hadamard, None, PhantomData)
    }
}

#[cube]
impl Arithmetic for Ntt<u32> {
    type Value = u32;
    type Algebra = algebra::Ntt<u32>;

    fn enter(&self, value: u32) -> u32 {
        self.reduce(value)
    }

    fn leave(&self, value: u32, #[comptime] is_forward: bool) -> u32 {
        if is_forward {
            let modulus = self.table.modulus();
            modulus.canonical(modulus.fold(value))
        } else {
            self.table.scaled(value, Constant::Scale)
        }
    }
}

#[cube]
impl<W: Int> Ntt<W> {
    /// a·b modulo the prime, for any words.
    pub(super) fn product(&self, a: u32, b: u32) -> u32 {
        let reduced = self
            .table
            .modulus()
            .montgomery(self.reduce(a), self.reduce(b));
        self.table.scaled(reduced, Constant::Radix)
    }

    fn reduce(&self, word: u32) -> u32 {
        self.table
            .modulus()
            .multiply(word, self.table.constant(Constant::One))
    }
}

impl Kind for Ntt<u32> {
    fn kind(tables: &Executable) -> NttLaunch<u32> {
        NttLaunch::new(limb_table(tables, true), PhantomData)
    }

    fn algebra(tables: &Executable, is_forward: bool) -> algebra::NttLaunch<u32> {
        algebra::NttLaunch::new(limb_table(tables, is_forward), false, false, None)
    }
}

/// The forward table comes first.
fn limb_table(tables: &Executable, is_forward: bool) -> LimbTableLaunch<u32> {
    let Some((Table::Roots { limbs, .. }, roots)) = tables.tables().nth(usize::from(!is_forward))
    else {
        unreachable!("an NTT has roots for both directions");
    };
    let arithmetic = limbs.arithmetic();
    LimbTableLaunch::new(
        table_arg(roots, arithmetic.word()),
        0,
        SequenceArg::new(),
        arithmetic.class,
    )
}
