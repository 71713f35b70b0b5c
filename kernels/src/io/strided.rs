//! A strided array of numbers in global memory.

use cubecl::prelude::*;

use super::types::Types;
use crate::tile::extend;

/// A transformed axis of a [`Strided`].
#[derive(CubeType, CubeLaunch)]
pub struct Axis {
    pub stride: usize,
    /// At least 1.
    pub len: u32,
    /// Whether `stride` is 1, so that offsets become constants in the instructions.
    #[cube(comptime)]
    pub dense: bool,
    /// Whether the transform reaches past `len`, where it reads zeros and writes nothing.
    #[cube(comptime)]
    pub short: bool,
}

/// Strides and lengths count whole vectors.
#[derive(CubeType, CubeLaunch)]
pub struct Strided<E: Numeric, N: Size> {
    pub types: Types<E, N>,
    pub data: Box<[Vector<E, N>]>,
    pub start: usize,
    pub row_strides: Sequence<usize>,
    /// In a ring: how far each [lap](crate::tile::Place::lap) takes a row back.
    pub ring_len: ComptimeOption<usize>,
    pub axes: Sequence<Axis>,
}

#[cube]
impl<E: Numeric, N: Size> Strided<E, N> {
    /// The vector that lies `beyond` the one at `position`.
    pub fn read_vector(
        &self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        #[comptime] beyond: usize,
    ) -> Vector<E, N> {
        let value = self.read_nearest(row, position, beyond);
        select(self.contains(position), value, Vector::from_int(0))
    }

    /// The same, but with the last value in place of padding. That needs no branch, and hits the cache.
    pub fn read_nearest(
        &self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        #[comptime] beyond: usize,
    ) -> Vector<E, N> {
        let mut clamped = Sequence::new();
        extend::<u32>(&mut clamped, position);
        #[unroll]
        for index in 0..position.len() {
            let axis = self.axes.index(index);
            if comptime![axis.short] {
                clamped.insert(index, min(position[index], axis.len - 1));
            }
        }
        self.data[self.offset(row, &clamped) + beyond]
    }

    pub fn write_vector(
        &mut self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        #[comptime] beyond: usize,
        value: Vector<E, N>,
    ) {
        if self.contains(position) {
            let offset = self.offset(row, position) + beyond;
            self.data[offset] = value;
        }
    }

    pub fn read<T: Numeric>(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> T {
        T::cast_from(self.read_vector(row, position, 0usize).extract(0usize))
    }

    pub fn write<T: Numeric>(&mut self, row: &Sequence<u32>, position: &Sequence<u32>, value: T) {
        self.write_vector(row, position, 0usize, Vector::new(E::cast_from(value)));
    }

    pub fn contains(&self, position: &Sequence<u32>) -> bool {
        let mut inside = ComptimeCell::<bool>::new(true);
        #[unroll]
        for index in 0..position.len() {
            let axis = self.axes.index(index);
            if comptime![axis.short] {
                let so_far = inside.read();
                let here = position[index] < axis.len;
                inside.store(so_far && here);
            }
        }
        inside.read()
    }

    fn offset(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> usize {
        let mut offset = ComptimeCell::<usize>::new(self.start);
        #[unroll]
        for index in 0..self.row_strides.len() {
            offset.store(offset.read() + row[index] as usize * self.row_strides[index]);
        }
        #[comptime]
        if let ComptimeOption::Some(ring_len) = &self.ring_len {
            // The sum so far may have wrapped, which this undoes.
            let lap = *row.index(self.row_strides.len().comptime());
            offset.store(offset.read() - lap as usize * *ring_len);
        }
        #[unroll]
        for index in 0..position.len() {
            let axis = self.axes.index(index);
            if comptime![axis.dense] {
                offset.store(offset.read() + position[index] as usize);
            } else {
                offset.store(offset.read() + position[index] as usize * axis.stride);
            }
        }
        offset.read()
    }
}
