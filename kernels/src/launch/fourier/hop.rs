//! A stage with the arrays that it reads and writes. Two of them may share a launch.

use std::mem;

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    Direction, FourierKind, Stage, Transform,
    pass::{Between, Rounds},
};
use crate::{
    Error,
    launch::{
        device::cubes_may_wait,
        memory::Memory,
        rows::Rows,
        step::{Chain, Queue},
        view::View,
    },
    plan::{CUBE_UNITS, MAX_ITEM_BYTES, Schedule},
};

pub struct Hop<'a> {
    stage: Stage<'a>,
    rows: Rows,
    /// The input's, then the output's.
    views: [Vec<View>; 2],
    /// The output's shape.
    shape: Vec<usize>,
    /// Whether the input and the output both lie in row-major order.
    is_row_major: bool,
}

impl<'a> Hop<'a> {
    /// `input` and `output` may be the same arrays.
    pub fn new(
        mut stage: Stage<'a>,
        input: &[TensorHandle],
        output: &[TensorHandle],
    ) -> Result<Self, Error> {
        let dims: Vec<usize> = stage.axes.iter().map(|axis| axis.dim).collect();
        let rows = Rows::new(input, output, &dims)?;
        let is_row_major = |array: &TensorHandle| {
            let axes = array.shape().iter().zip(array.strides().iter());
            let strides = axes.filter(|(len, _)| **len > 1).map(|(_, stride)| stride);
            strides.is_sorted_by(|outer, inner| outer > inner)
        };
        let mut views = [rows.views(input), rows.views(output)];
        if stage.kind == FourierKind::Complex {
            // The inverse is the forward transform with both parts swapped, so it needs no kernel of its own.
            if mem::replace(&mut stage.direction, Direction::Forward) == Direction::Inverse {
                views.iter_mut().for_each(|parts| parts.reverse());
            }
            stage.may_twin = !views[0]
                .iter()
                .any(|part| views[1].iter().any(|other| part.binds_like(other)));
        }
        Ok(Self {
            stage,
            views,
            rows,
            shape: output[0].shape().to_vec(),
            is_row_major: input.iter().chain(output).all(is_row_major),
        })
    }

    pub fn run(&self, client: &Client) -> Result<(), Error> {
        let transform = Transform::new(client, &self.stage, &self.rows);
        self.push(client, &transform, Queue::Direct)
    }

    /// Runs this and `next`, which reads its output, in one launch. False if they suit no chain.
    pub fn try_run_with(&self, client: &Client, next: &Self) -> Result<bool, Error> {
        let Some((items, item_bytes)) = self.items(next).filter(|_| cubes_may_wait(client)) else {
            return Ok(false);
        };
        let with_units = |units| [self, next].map(|hop| hop.chained(client, units));
        let units_of = |transform: &Option<Transform>| match &transform.as_ref()?.plan().passes[..]
        {
            [only] => Some(only.tile.units),
            _ => None,
        };
        let [Some(own), Some(other)] = with_units(CUBE_UNITS).each_ref().map(units_of) else {
            return Ok(false);
        };
        let units = own.max(other);
        let transforms = with_units(units);
        if transforms.each_ref().map(units_of) != [Some(units); 2] {
            return Ok(false);
        }
        let transforms = transforms.map(|transform| transform.expect("it has units"));
        let schedule = Schedule::new(items, item_bytes, 2);
        let ends = [&self.views[0][..], &next.views[1]];
        let chain = Chain::new(client, schedule, items, &self.views[1], ends);
        self.push(client, &transforms[0], Queue::Chain(&chain))?;
        next.push(client, &transforms[1], Queue::Chain(&chain))?;
        chain.launch();
        Ok(true)
    }

    /// How many items the axes before those of both stages make, and the bytes of one between the
    /// stages, if that fits the cache. In row-major order each stage then takes its rows item by item.
    fn items(&self, next: &Self) -> Option<(usize, usize)> {
        let axes = self.stage.axes.iter().chain(next.stage.axes);
        let (outer, inner) = self.shape.split_at(axes.map(|axis| axis.dim).min()?);
        let item_bytes = inner.iter().product::<usize>() * 2 * self.stage.compute.size();
        let suits = self.is_row_major && next.is_row_major && item_bytes <= MAX_ITEM_BYTES;
        let items: usize = outer.iter().product();
        (suits && items > 1).then_some((items, item_bytes))
    }

    /// A chain's units hold more values, so axes that fit one tile alone may not fit one here.
    fn chained(&self, client: &Client, units: usize) -> Option<Transform> {
        let stage = Stage {
            chain_units: Some(units),
            ..self.stage
        };
        Transform::try_new(client, &stage, &self.rows)
    }

    fn push(
        &self,
        client: &Client,
        transform: &Transform,
        queue: Queue<Rounds>,
    ) -> Result<(), Error> {
        let ends = self.views.each_ref().map(|views| Memory::of(views));
        transform.push(client, &self.rows, ends.into(), Between::NewMemory, queue)
    }
}
