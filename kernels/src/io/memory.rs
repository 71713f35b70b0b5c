//! What a Fourier pass reads and writes: numbers that are named by a row and a position.

use cubecl::prelude::*;

use super::{Plane, Span};
use crate::{
    algebra::{Complex, nothing},
    tile::with_first,
};

/// A source of numbers. A real one has no imaginary part.
#[cube]
pub trait Read: LaunchArg + Send + Sync {
    fn read<F: Float>(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> Complex<F>;
}

/// A sink for numbers. A real one drops the imaginary part.
#[cube]
pub trait Write: LaunchArg + Send + Sync {
    fn write<F: Float>(&mut self, row: &Sequence<u32>, position: &Sequence<u32>, value: Complex<F>);
}

/// How an array holds its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parts {
    Real,
    /// A plane for each part.
    Planar,
    /// One plane, whose vectors are complex numbers.
    Vectors,
    /// One plane, where each imaginary part follows its real part.
    Scalars,
}

/// An array in global memory.
#[derive(CubeType, CubeLaunch)]
pub struct Stored<E: Numeric, N: Size> {
    pub planes: Sequence<Plane<E, N>>,
    pub span: ComptimeOption<Span>,
    #[cube(comptime)]
    pub parts: Parts,
}

#[cube]
impl<E: Numeric, N: Size> Stored<E, N> {
    fn locate(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> Sequence<u32> {
        #[comptime]
        match &self.span {
            ComptimeOption::Some(span) => {
                with_first::<u32>(position, span.locate(row, position[0usize]))
            }
            ComptimeOption::None => position.clone(),
        }
    }
}

#[cube]
impl<E: Numeric, N: Size> Read for Stored<E, N> {
    fn read<F: Float>(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> Complex<F> {
        let position = self.locate(row, position);
        let plane = self.planes.index(0usize);
        let first = plane.read_vector(row, &position, 0usize);
        let im = match comptime![self.parts] {
            Parts::Real => nothing::<F>(),
            Parts::Planar => self.planes.index(1usize).read::<F>(row, &position),
            Parts::Vectors => F::cast_from(first.extract(1usize)),
            Parts::Scalars => {
                F::cast_from(plane.read_vector(row, &position, 1usize).extract(0usize))
            }
        };
        Complex::<F>::new(F::cast_from(first.extract(0usize)), im)
    }
}

#[cube]
impl<E: Numeric, N: Size> Write for Stored<E, N> {
    fn write<F: Float>(
        &mut self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        value: Complex<F>,
    ) {
        let position = self.locate(row, position);
        let mut first = Vector::<E, N>::new(E::cast_from(value.re));
        let im = E::cast_from(value.im);
        if comptime![self.parts == Parts::Vectors] {
            first.insert(1usize, im);
        }
        self.planes
            .index_mut(0usize)
            .write_vector(row, &position, 0usize, first);
        if comptime![self.parts == Parts::Planar] {
            self.planes.index_mut(1usize).write::<E>(row, &position, im);
        } else if comptime![self.parts == Parts::Scalars] {
            self.planes
                .index_mut(0usize)
                .write_vector(row, &position, 1usize, Vector::new(im));
        }
    }
}

/// The product of two real sources, or of two that are both read in pairs.
#[derive(CubeType, CubeLaunch)]
pub struct Weighted<M: Read, W: Read> {
    pub samples: M,
    pub weights: W,
    #[cube(comptime)]
    pub in_pairs: bool,
}

#[cube]
impl<M: Read, W: Read> Read for Weighted<M, W> {
    fn read<F: Float>(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> Complex<F> {
        let sample = self.samples.read::<F>(row, position);
        let weight = self.weights.read::<F>(row, position);
        let im = if comptime![self.in_pairs] {
            sample.im * weight.im
        } else {
            nothing::<F>()
        };
        Complex::<F>::new(sample.re * weight.re, im)
    }
}

/// Real numbers that a gate, if there is one, multiplies as they are read or written.
#[derive(CubeType, CubeLaunch)]
pub struct Gated<M: Read + Write, G: Read> {
    pub values: M,
    pub gate: ComptimeOption<G>,
}

#[cube]
impl<M: Read + Write, G: Read> Gated<M, G> {
    fn apply<F: Float>(
        &self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        value: Complex<F>,
    ) -> Complex<F> {
        #[comptime]
        match &self.gate {
            ComptimeOption::Some(gate) => {
                Complex::<F>::new(value.re * gate.read::<F>(row, position).re, nothing::<F>())
            }
            ComptimeOption::None => value,
        }
    }
}

#[cube]
impl<M: Read + Write, G: Read> Read for Gated<M, G> {
    fn read<F: Float>(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> Complex<F> {
        self.apply::<F>(row, position, self.values.read::<F>(row, position))
    }
}

#[cube]
impl<M: Read + Write, G: Read> Write for Gated<M, G> {
    fn write<F: Float>(
        &mut self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        value: Complex<F>,
    ) {
        let gated = self.apply::<F>(row, position, value);
        self.values.write::<F>(row, position, gated);
    }
}

/// Adds what is written to what `totals` holds. Only one unit may write to each place.
#[derive(CubeType, CubeLaunch)]
pub struct Sums<M: Read + Write> {
    pub totals: M,
}

#[cube]
impl<M: Read + Write> Write for Sums<M> {
    fn write<F: Float>(
        &mut self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        value: Complex<F>,
    ) {
        let total = self.totals.read::<F>(row, position).plus(value);
        self.totals.write::<F>(row, position, total);
    }
}
