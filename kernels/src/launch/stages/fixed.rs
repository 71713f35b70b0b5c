//! Hadamard and zeta transforms of floats.

use std::{marker::PhantomData, slice, sync::Arc};

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    dense::dense_product,
    pass::{Endpoint, Lanes, Number, Passes, request},
};
use crate::{
    Error,
    algebra::{Fixed, FixedLaunch, Rule},
    launch::{
        cache::prepare,
        check_arrays, check_len, check_power_of_two, compute_type,
        memory::{Memory, Weighted},
        new_array,
        prepared::Tables,
        rows::{Rows, broadcast},
        sum::sum_rows,
        view::View,
    },
};

/// The largest order whose rows fit the masks that a tile's last round takes.
const MAX_FUSED_ORDER: usize = u32::BITS as usize;

/// A square matrix of signs.
#[derive(Clone, Debug)]
pub struct Base {
    /// Its order K.
    pub order: usize,
    /// ±1, row by row. Tables are kept by the address of this allocation.
    pub signs: Arc<[i8]>,
    /// Whether its transpose is meant.
    pub transposed: bool,
}

/// `scale` times the same map of each block along `dim`: `base` ⊗ the stages of `rule`.
#[derive(Clone, Debug)]
pub struct FixedStages {
    /// The transformed axis.
    pub dim: usize,
    /// A power of two times the base's order, which divides the axis.
    pub block: usize,
    /// What each stage does.
    pub rule: Rule,
    /// The matrix for a block's slower index.
    pub base: Option<Base>,
    /// The factor on every result.
    pub scale: f64,
}

/// Factors along the transformed axis, in an array whose other axes have length 1.
#[derive(Clone, Copy, Debug)]
pub enum Diagonal<'a> {
    /// There are none.
    None,
    /// On the input.
    First(&'a TensorHandle),
    /// On the output.
    Last(&'a TensorHandle),
}

impl Base {
    pub(crate) fn is_negative(&self, row: usize, column: usize) -> bool {
        let (row, column) = if self.transposed {
            (column, row)
        } else {
            (row, column)
        };
        self.signs[row * self.order + column] < 0
    }

    fn masks(&self) -> Arc<[u32]> {
        let mask = |row| {
            (0..self.order)
                .map(|column| u32::from(self.is_negative(row, column)) << column)
                .sum()
        };
        (0..self.order).map(mask).collect()
    }
}

/// Writes the transform of `input` to `output`.
pub fn fixed_stages(
    client: &Client,
    stages: &FixedStages,
    input: &TensorHandle,
    diagonal: Diagonal,
    output: &TensorHandle,
) -> Result<(), Error> {
    let (dim, order) = (
        stages.dim,
        stages.base.as_ref().map_or(1, |base| base.order),
    );
    let (factors, is_last) = match diagonal {
        Diagonal::None => (&[][..], false),
        Diagonal::First(factors) => (slice::from_ref(factors), false),
        Diagonal::Last(factors) => (slice::from_ref(factors), true),
    };
    check_arrays(client, factors.iter().chain([input, output]))?;
    let arrays = broadcast(
        [slice::from_ref(input), factors, slice::from_ref(output)],
        dim,
    );
    let len = output.shape().get(dim).copied().unwrap_or(0);
    let is_square = stages
        .base
        .as_ref()
        .is_none_or(|base| Some(base.signs.len()) == order.checked_mul(order));
    let agree = arrays
        .iter()
        .flatten()
        .all(|array| array.shape().get(dim) == Some(&len));
    if !(agree
        && is_square
        && len > 0
        && len.is_multiple_of(stages.block)
        && stages.block.is_multiple_of(order))
    {
        return Err(Error::Arrays(format!(
            "axis {dim} is not whole blocks of {} with a base of order {order}",
            stages.block
        )));
    }
    check_power_of_two(stages.block / order)?;
    for array in factors.iter().chain([input]) {
        compute_type(client, array.dtype)?;
    }

    let extents = [len / stages.block, order, stages.block / order];
    let [input, factors, output] =
        arrays.map(|parts| Vec::from_iter(parts.iter().map(|array| split(array, dim, extents))));
    let job = Job {
        client,
        stages,
        compute: compute_type(client, output[0].dtype)?,
        factors: &factors,
        is_last,
    };
    let Some(base) = &stages.base else {
        return job.run(&input, &output);
    };
    let is_fusable = order <= MAX_FUSED_ORDER && (order.is_multiple_of(4) || order <= 2);
    if is_fusable && job.try_run(&input, &output, Some(base))? {
        return Ok(());
    }

    // The diagonal belongs to the stages' load or store, so they take the end that has it.
    let between = [new_array(client, output[0].shape(), job.compute)?];
    if is_last {
        dense_product(client, base, dim + 1, &input, &between, job.compute)?;
        job.run(&between, &output)
    } else {
        job.run(&input, &between)?;
        dense_product(client, base, dim + 1, &between, &output, job.compute)
    }
}

/// Writes the transform of `a`, times `b`, summed over every other axis, to `output`. No
/// array is empty, and they have one length along the transformed axis.
pub fn diagonal_gradient(
    client: &Client,
    stages: &FixedStages,
    [a, b]: [&TensorHandle; 2],
    output: &TensorHandle,
) -> Result<(), Error> {
    check_arrays(client, [a, b, output])?;
    compute_type(client, b.dtype)?;
    let (dim, compute) = (stages.dim, compute_type(client, output.dtype)?);
    let len = output.shape().get(dim).copied().unwrap_or(0);
    let suits =
        |array: &TensorHandle| array.shape().get(dim) == Some(&len) && !array.shape().contains(&0);
    if ![a, b, output].into_iter().all(suits) {
        return Err(Error::Arrays(format!(
            "a diagonal's gradient needs rows, and {len} values along axis {dim} of every array"
        )));
    }
    check_len(len)?;
    let transformed = new_array(client, a.shape(), compute)?;
    fixed_stages(client, stages, a, Diagonal::None, &transformed)?;
    let [a, b, output] = broadcast([&transformed, b, output].map(slice::from_ref), dim);
    let rows = Rows::with_others(&a, &b, &output, &[dim])?;
    let mut extents = Vec::from_iter(rows.extents());
    // One launch sums the last batch axis, so that is made the longest. Another sums what is left.
    let longest = (0..extents.len())
        .max_by_key(|&axis| extents[axis])
        .unwrap_or(0);
    let last = extents.len() - 1;
    extents.swap(longest, last);
    let [a, b] = [a, b].map(|array| {
        let mut views = rows.views(&array);
        views[0].row_strides.swap(longest, last);
        views
    });
    let terms = Weighted {
        samples: Memory::of(&a),
        weights: Memory::of(&b),
    };
    let of = |extents: &[usize]| Rows::with_extents(extents, [1; 2]);
    let partial = [of(&extents[..last]).scratch(client, len, compute, 1)];
    sum_rows(
        client,
        &of(&extents),
        len,
        terms,
        Memory::of(&partial),
        compute,
    )?;
    let rest = of(&[extents[..last].iter().product()]);
    let partial = [rest.scratch_in(partial[0].handle.clone(), len, compute, 1)];
    sum_rows(
        client,
        &rest,
        len,
        Memory::of(&partial),
        Memory::of(&rows.views(&output)),
        compute,
    )
}

/// `array` with axis `dim` as three, the slowest first.
fn split(array: &TensorHandle, dim: usize, extents: [usize; 3]) -> TensorHandle {
    let (mut shape, mut strides) = (array.shape().to_vec(), array.strides().to_vec());
    let stride = strides[dim];
    shape.splice(dim..=dim, extents);
    strides.splice(
        dim..=dim,
        [
            stride * extents[1] * extents[2],
            stride * extents[2],
            stride,
        ],
    );
    TensorHandle::new(array.handle.clone(), shape, strides, array.dtype)
}

struct Job<'a> {
    client: &'a Client,
    stages: &'a FixedStages,
    compute: ElemType,
    factors: &'a [TensorHandle],
    /// Whether the factors are on the output.
    is_last: bool,
}

impl Job<'_> {
    /// Runs the stages alone.
    fn run(&self, input: &[TensorHandle], output: &[TensorHandle]) -> Result<(), Error> {
        let has_plan = self.try_run(input, output, None)?;
        assert!(has_plan, "powers of two have plans");
        Ok(())
    }

    /// Runs the stages, with `base` in the same tile if there is one. False if no tile holds both.
    fn try_run(
        &self,
        input: &[TensorHandle],
        output: &[TensorHandle],
        base: Option<&Base>,
    ) -> Result<bool, Error> {
        let dim = self.stages.dim;
        let dims = &[dim + 2, dim + 1][..1 + usize::from(base.is_some())];
        let rows = Rows::with_others(input, output, self.factors, dims)?;
        if rows.count() == 0 {
            return Ok(true);
        }
        let mut views: Vec<View> = [input, output, self.factors]
            .iter()
            .flat_map(|arrays| rows.views(arrays))
            .collect();
        // One half-precision number in each access would leave the memory bus half idle.
        if input[0].dtype.size() == 2 {
            let pairs = views.iter().map(|view| view.in_pairs(view.axes[0].len));
            views = pairs.collect::<Option<_>>().unwrap_or(views);
        }
        let lens = views[0].axes.iter().map(|axis| axis.len).collect();
        let Some(prepared) = prepare(
            self.client,
            request(lens, &rows, &views[0], self.compute),
            Tables::None,
        ) else {
            return Ok(false);
        };

        let [mut source, mut sink] = [&views[0], &views[1]].map(Endpoint::plain);
        sink.scale = Some(self.stages.scale);
        if self.is_last { &mut sink } else { &mut source }.diagonal = views.get(2);
        let passes = Passes {
            client: self.client,
            rows: &rows,
            plan: &prepared.plan,
            number: self.compute,
            ascending: false,
        };
        let algebra = || {
            FixedLaunch::new(
                None.into(),
                self.stages.rule,
                base.map(Base::masks),
                PhantomData,
            )
        };
        passes.run::<Fixed<Number, Lanes>>(source, sink, algebra)?;
        Ok(true)
    }
}
