//! An array that exists only as an expression of others.

use std::sync::Arc;

use butterfly_plan::expression::{Expression, Node};
use cubecl::prelude::*;

use super::functions::{binary, is_true, unary};
use super::types::{ReadOnly, rebind};
use super::{BinStep, BinStepExpand, Boxed, Strided, Types};
use crate::algebra::{Complex, nothing};
use crate::run::storage;

/// The type of an expression's arithmetic.
type Number = DynamicScalar<Expression>;
type Lanes = DynamicSize<Expression>;
type Value = Vector<Number, Lanes>;

/// The types of whichever array is being read or written.
type Stored = DynamicScalar<Node>;
type Width = DynamicSize<Node>;

/// See [`Computed`](butterfly_plan::recipe::Computed). A kernel may have several, and each has
/// several arrays, so every use first restores the types that it means.
#[derive(CubeType, CubeLaunch)]
pub struct Computed {
    types: Types<Number, Lanes>,
    writes: Sequence<Boxed<Strided<Stored, Width>>>,
    _access: ReadOnly,
    reads: Sequence<Boxed<Strided<Stored, Width>>>,
    scalars: Sequence<InputScalar>,
    #[cube(comptime)]
    expression: Arc<Expression>,
    #[cube(comptime)]
    swaps_parts: bool,
}

#[cube]
impl Computed {
    /// A real value, a complex one, or two real ones side by side.
    pub fn read<F: Float>(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> Complex<F> {
        let results = self.load(row, position);
        if comptime![self.types.bound.1 == 2] {
            Complex::<F>::new(
                lane::<F>(results[0usize], 0usize),
                lane::<F>(results[0usize], 1usize),
            )
        } else if comptime![self.expression.results.len() == 2] {
            self.oriented::<F>(complex::<F>(&results))
        } else {
            Complex::<F>::new(lane::<F>(results[0usize], 0usize), nothing::<F>())
        }
    }

    /// Takes what [`read`](Self::read) would give.
    pub fn write<F: Float>(
        &mut self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        value: Complex<F>,
    ) {
        self.types.restore();
        if comptime![self.types.bound.1 == 2] {
            let mut pair = Value::new(Number::cast_from(value.re));
            pair.insert(1usize, Number::cast_from(value.im));
            self.write_vector::<Number, Lanes>(row, position, pair);
        } else {
            self.store(row, position, &parts::<F>(self.oriented::<F>(value)));
        }
    }

    /// `N` is its number of lanes.
    pub fn read_vector<T: Numeric, N: Size>(
        &self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
    ) -> Vector<T, N> {
        let results = self.load(row, position);
        Vector::<T, N>::cast_from(results[0usize])
    }

    /// `N` is its number of lanes.
    pub fn write_vector<T: Numeric, N: Size>(
        &mut self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        value: Vector<T, N>,
    ) {
        self.types.restore();
        let mut parts = Sequence::<Value>::new();
        parts.push(Value::cast_from(value));
        self.store(row, position, &parts);
    }

    /// What the expression makes of `value`. `N` is its number of lanes.
    pub fn step_vector<T: Numeric, N: Size>(
        &self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        value: Vector<T, N>,
    ) -> Vector<T, N> {
        self.types.restore();
        let mut parts = Sequence::<Value>::new();
        parts.push(Value::cast_from(value));
        let results = self.evaluate(row, position, &parts);
        Vector::<T, N>::cast_from(results[0usize])
    }

    fn oriented<F: Float>(&self, value: Complex<F>) -> Complex<F> {
        if comptime![self.swaps_parts] {
            value.swapped()
        } else {
            value
        }
    }

    /// The results, or zeros in the padding, whatever the expression makes of zero.
    fn load(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> Sequence<Value> {
        self.types.restore();
        let results = self.evaluate(row, position, &Sequence::<Value>::new());
        let is_inside = self.reads.index(0usize).contains(position);
        let mut padded = Sequence::<Value>::new();
        #[unroll]
        for index in 0..results.len() {
            padded.push(select(
                is_inside,
                results[index],
                Value::new(Number::cast_from(0u32)),
            ));
        }
        padded
    }

    fn store(&mut self, row: &Sequence<u32>, position: &Sequence<u32>, parts: &Sequence<Value>) {
        let results = self.evaluate(row, position, parts);
        let lanes = comptime![self.types.bound.1];
        let mut next = comptime![0usize];
        #[unroll]
        for index in 0..self.writes.len() {
            let array = self.writes.index_mut(index);
            array.types.restore();
            if comptime![array.types.bound.1 > lanes] {
                let mut pair =
                    Vector::<Stored, Width>::new(Stored::cast_from(results[next].extract(0usize)));
                pair.insert(
                    1usize,
                    Stored::cast_from(results[comptime![next + 1]].extract(0usize)),
                );
                array.write_vector(row, position, 0usize, pair);
                comptime![next += 2];
            } else {
                array.write_vector(
                    row,
                    position,
                    0usize,
                    Vector::<Stored, Width>::cast_from(results[next]),
                );
                comptime![next += 1];
            }
        }
    }

    fn evaluate(
        &self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        parts: &Sequence<Value>,
    ) -> Sequence<Value> {
        let expression = comptime![self.expression.clone()];
        let mut values = Sequence::<Value>::new();
        #[unroll]
        for id in 0..expression.nodes.len() {
            let value = match comptime![expression.nodes[id]] {
                Node::Part(part) => parts[part],
                Node::Array(array) => self.element(array, comptime![None], row, position),
                Node::Paired(array, lane) => {
                    self.element(array, comptime![Some(lane)], row, position)
                }
                Node::Scalar(scalar) => Value::new(self.scalars.index(scalar).get::<Number>()),
                Node::Constant(whole) => Value::new(Number::cast_from(comptime![u32::from(whole)])),
                Node::Rounded(element, a) => rounded(values[a], comptime![storage(element)]),
                Node::Unary(function, a) => unary::<Number, Lanes>(function, values[a]),
                Node::Binary(function, of) => binary::<Number, Lanes>(
                    function,
                    values[comptime![of[0]]],
                    values[comptime![of[1]]],
                ),
                Node::Clamp(of) => clamp_nan(
                    values[comptime![of[0]]],
                    values[comptime![of[1]]],
                    values[comptime![of[2]]],
                ),
                Node::Select(of) => select_many(
                    is_true::<Number, Lanes>(values[comptime![of[0]]]),
                    values[comptime![of[1]]],
                    values[comptime![of[2]]],
                ),
            };
            values.push(value);
        }
        let mut results = Sequence::<Value>::new();
        #[unroll]
        for index in 0..expression.results.len() {
            results.push(values[comptime![expression.results[index]]]);
        }
        results
    }

    fn element(
        &self,
        #[comptime] array: usize,
        #[comptime] lane: Option<usize>,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
    ) -> Value {
        let array = self.reads.index(array);
        array.types.restore();
        let stored = array.read_nearest(row, position, 0usize);
        if comptime![array.types.bound.1 == 1 || lane.is_some()] {
            Value::new(Number::cast_from(
                stored.extract(comptime![lane.unwrap_or(0)]),
            ))
        } else {
            Value::cast_from(stored)
        }
    }
}

#[cube]
impl BinStep for Computed {
    fn step<F: Float>(
        &self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        bin: Complex<F>,
    ) -> Complex<F> {
        self.types.restore();
        let results = self.evaluate(row, position, &parts::<F>(self.oriented::<F>(bin)));
        self.oriented::<F>(complex::<F>(&results))
    }
}

#[cube]
fn rounded(value: Value, #[comptime] element: ElemType) -> Value {
    rebind::<Stored, Width>(comptime![(element, 1)]);
    Value::cast_from(Vector::<Stored, Lanes>::cast_from(value))
}

#[cube]
fn lane<F: Float>(value: Value, #[comptime] lane: usize) -> F {
    F::cast_from(value.extract(lane))
}

#[cube]
fn complex<F: Float>(parts: &Sequence<Value>) -> Complex<F> {
    Complex::<F>::new(
        lane::<F>(parts[0usize], 0usize),
        lane::<F>(parts[1usize], 0usize),
    )
}

#[cube]
fn parts<F: Float>(value: Complex<F>) -> Sequence<Value> {
    let mut parts = Sequence::<Value>::new();
    parts.push(Value::new(Number::cast_from(value.re)));
    parts.push(Value::new(Number::cast_from(value.im)));
    parts
}
