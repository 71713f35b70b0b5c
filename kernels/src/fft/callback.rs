//! A user's code as the loads or the stores of a transform.

#![allow(
    missing_docs,
    reason = "CubeCL's macros write public items with no docs"
)]

use std::marker::PhantomData;

use butterfly_plan::recipe::Port;
use cubecl::prelude::*;

use super::{DeviceArray, Input, Output};
use crate::{
    Complex, Precision,
    algebra::nothing,
    io::{Read, ReadExpand, Write, WriteExpand},
    run::{Binder, Sink, Source},
};

/// Supplies a transform's input. `V` is the plan's float type, or a [`Complex`] of it.
///
/// Implement it in a `#[cube]` block, with [`LoadExpand`] in scope, for a type that derives
/// `CubeType` and `CubeLaunch`. Its fields are your own buffers and scalars. The
/// [module](super) has an example.
#[cube]
pub trait Load<V: CubeType>: LaunchArg + Send + Sync {
    /// Value `index` of `row`. Both are in range. A value may be asked for more than once, and
    /// units may differ in how often they ask, so do not synchronise here.
    fn load(&self, row: u32, index: u32) -> V;
}

/// Takes a transform's output. It is implemented as [`Load`] is, with [`StoreExpand`] in scope.
///
/// # Example
///
/// ```
/// # use cubecl::prelude::*;
/// # use cubecl_butterfly::{Complex, fft::{Store, StoreExpand}};
/// #[derive(CubeType, CubeLaunch)]
/// struct Powers {
///     powers: Box<[f32]>,
///     pitch: usize,
/// }
///
/// #[cube]
/// impl Store<Complex<f32>> for Powers {
///     fn store(&mut self, row: u32, index: u32, bin: Complex<f32>) {
///         let place = row as usize * self.pitch + index as usize;
///         self.powers[place] = bin.re * bin.re + bin.im * bin.im;
///     }
/// }
/// # fn main() {}
/// ```
#[cube]
pub trait Store<V: CubeType>: LaunchArg + Send + Sync {
    /// Called exactly once for each value of each row, in no stated order. Do not synchronise here.
    fn store(&mut self, row: u32, index: u32, value: V);
}

/// A [`Load`] or a [`Store`] with its launch arguments.
pub struct Callback<C: LaunchArg> {
    arguments: C::RuntimeArg,
}

impl<C: LaunchArg> Callback<C> {
    /// Takes the arguments that `CubeLaunch` derived for `C`, as in the [module's example](super).
    ///
    /// # Safety
    ///
    /// The kernel checks no bounds. For every row and index of the plan that launches it, the
    /// callback must stay inside its buffers. Memory that a launch writes, through its output or
    /// its scratch, must not be reached through another of its arguments.
    pub unsafe fn new(arguments: C::RuntimeArg) -> Self {
        Self { arguments }
    }
}

/// A value as a callback sees it, to and from the complex numbers of a kernel.
#[cube]
pub trait Sample: CubeType + Send + Sync + Sized + 'static {
    fn to_complex<F: Float>(value: Self) -> Complex<F>;
    fn from_complex<F: Float>(value: Complex<F>) -> Self;
}

#[cube]
impl<P: Precision> Sample for P {
    fn to_complex<F: Float>(value: P) -> Complex<F> {
        Complex::<F>::new(F::cast_from(value), nothing::<F>())
    }

    fn from_complex<F: Float>(value: Complex<F>) -> P {
        P::cast_from(value.re)
    }
}

#[cube]
impl<P: Precision> Sample for Complex<P> {
    fn to_complex<F: Float>(value: Complex<P>) -> Complex<F> {
        Complex::<F>::new(F::cast_from(value.re), F::cast_from(value.im))
    }

    fn from_complex<F: Float>(value: Complex<F>) -> Complex<P> {
        Complex::<P>::new(P::cast_from(value.re), P::cast_from(value.im))
    }
}

/// A callback that takes or gives values of type `V`.
pub struct Bound<V, C: LaunchArg>(Callback<C>, PhantomData<V>);

/// The device's side of [`Bound`].
#[derive(CubeType, CubeLaunch)]
pub struct Guarded<V: Sample, C: LaunchArg> {
    callback: C,
    len: u32,
    /// Whether the transform reaches past `len`, as Bluestein's convolution does.
    #[cube(comptime)]
    short: bool,
    #[cube(comptime)]
    _value: PhantomData<V>,
}

#[cube]
impl<V: Sample, C: Load<V>> Read for Guarded<V, C> {
    fn read<F: Float>(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> Complex<F> {
        let index = position[0usize];
        if comptime![self.short] {
            let value =
                V::to_complex::<F>(self.callback.load(row[0usize], min(index, self.len - 1)));
            let zero = F::new(0.0f32);
            Complex::<F>::select(index < self.len, value, Complex::<F>::new(zero, zero))
        } else {
            V::to_complex::<F>(self.callback.load(row[0usize], index))
        }
    }
}

#[cube]
impl<V: Sample, C: Store<V>> Write for Guarded<V, C> {
    fn write<F: Float>(
        &mut self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        value: Complex<F>,
    ) {
        let index = position[0usize];
        let is_inside = if comptime![self.short] {
            index < self.len
        } else {
            true.runtime()
        };
        if is_inside {
            self.callback
                .store(row[0usize], index, V::from_complex::<F>(value));
        }
    }
}

impl<V: Sample, C: LaunchArg> Bound<V, C> {
    fn arg(self, port: &Port, reach: &[usize]) -> GuardedLaunch<V, C> {
        let Port::Open(len) = *port else {
            unreachable!("a callback fills an open end");
        };
        GuardedLaunch::new(self.0.arguments, len as u32, len < reach[0], PhantomData)
    }
}

impl<V: Sample, C: Load<V>> Source for Bound<V, C> {
    type Reader = Guarded<V, C>;

    fn reader(self, _: &Binder, port: &Port, reach: &[usize]) -> GuardedLaunch<V, C> {
        self.arg(port, reach)
    }
}

impl<V: Sample, C: Store<V>> Sink for Bound<V, C> {
    type Writer = Guarded<V, C>;

    fn writer(self, _: &Binder, port: &Port, reach: &[usize]) -> GuardedLaunch<V, C> {
        self.arg(port, reach)
    }
}

impl<V: Sample, C: Load<V>> Input<V> for Callback<C> {
    type Source = Bound<V, C>;

    fn into_parts(self) -> (Option<DeviceArray>, Bound<V, C>) {
        (None, Bound(self, PhantomData))
    }
}

impl<V: Sample, C: Store<V>> Output<V> for Callback<C> {
    type Sink = Bound<V, C>;

    fn into_parts(self) -> (Option<DeviceArray>, Bound<V, C>) {
        (None, Bound(self, PhantomData))
    }
}
