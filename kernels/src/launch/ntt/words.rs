//! Arrays of integers, and tables, as the modular kernels take them.

use cubecl::{ir::UIntKind, prelude::*, server::Handle, std::tensor::TensorHandle};

use crate::{
    Error,
    algebra::{LimbTableLaunch, Word},
    io::{IntegersLaunch, Words},
    launch::{
        IntegerType, check_arrays,
        memory::Operand,
        rows::Rows,
        view::{View, ViewAxis, table_arg},
    },
    tables::{Arithmetic, Limbs, Roots},
};

/// A grid has no more cubes than this along z.
const MAX_LIMBS: usize = u16::MAX as usize;

pub type Input = Words<DynamicScalar<Operand<0>>>;
pub type Output = Words<DynamicScalar<Operand<1>>>;

/// Calls a function that is generic over `R`, which holds an array's words and the arithmetic's,
/// and `W`, the arithmetic's own word.
macro_rules! with_words {
    ($element:expr, $arithmetic:expr, $($function:ident)::+($($argument:expr),* $(,)?)) => {
        match ($element.size(), $arithmetic.bits) {
            (4, 32) => $($function)::+::<u32, u32>($($argument),*),
            (_, 32) => $($function)::+::<u64, u32>($($argument),*),
            _ => $($function)::+::<u64, u64>($($argument),*),
        }
    };
}
pub(super) use with_words;

/// The operands of one modular operation. Each view's last axis picks the limb.
pub struct Operands {
    pub rows: Rows,
    pub inputs: Vec<View>,
    pub output: View,
    /// The type of the inputs.
    pub integers: IntegerType,
}

impl Operands {
    /// Checks that the inputs share a type, that the output holds residues of all of `limbs`, and
    /// that `limb_dim` has an index for each of them.
    pub fn new(
        client: &Client,
        (inputs, output): (&[TensorHandle], &TensorHandle),
        (dim, limb_dim): (Option<usize>, Option<usize>),
        limbs: &[Roots],
    ) -> Result<Self, Error> {
        check_arrays(client, inputs.iter().chain([output]))?;
        let dims: Vec<usize> = dim.into_iter().chain(limb_dim).collect();
        let (first, others) = inputs.split_at(1);
        let rows = Rows::with_others(first, std::slice::from_ref(output), others, &dims)?;
        if others.iter().any(|input| input.dtype != first[0].dtype) {
            return Err(Error::Arrays("the inputs differ in type".into()));
        }
        let integers = IntegerType::new(client, inputs[0].dtype)?;
        let results = IntegerType::new(client, output.dtype)?;
        for roots in limbs {
            results.check_modulus(roots.modulus)?;
        }
        let count = |array: &TensorHandle| limb_dim.map_or(1, |dim| array.shape()[dim]);
        let mut arrays = inputs.iter().chain([output]);
        if limbs.len() > MAX_LIMBS || !arrays.all(|array| count(array) == limbs.len()) {
            let limbs = limbs.len();
            return Err(Error::Arrays(format!(
                "there must be one modulus for each limb, and at most {MAX_LIMBS}; there are {limbs}"
            )));
        }
        let view = |array: &TensorHandle, element| {
            let mut view = rows.views(std::slice::from_ref(array)).remove(0);
            view.axes.truncate(dims.len());
            if limb_dim.is_none() {
                view.axes.push(ViewAxis { stride: 0, len: 1 });
            }
            View { element, ..view }
        };
        Ok(Self {
            inputs: inputs.iter().map(|x| view(x, integers.word)).collect(),
            output: view(output, results.word),
            integers,
            rows,
        })
    }

    /// The argument of a kernel that holds the inputs' words in an `R`.
    pub fn integers_arg<R: Word>(&self) -> IntegersLaunch {
        let largest = InputScalar::new(self.integers.largest, word_type(size_of::<R>()));
        IntegersLaunch::new(largest, self.integers.word.size() == 8)
    }
}

pub fn word_type(bytes: usize) -> ElemType {
    match bytes {
        4 => UIntKind::U32.into(),
        _ => UIntKind::U64.into(),
    }
}

/// `table`, which `limbs` made, for a grid with a layer of cubes for each limb.
pub fn limb_table_arg<W: Word>(table: &Handle, limbs: &Limbs) -> LimbTableLaunch<W> {
    let Arithmetic { class, .. } = limbs.arithmetic();
    let entries = table.size_in_used() as usize / (2 * size_of::<W>());
    let pitch = match limbs.roots.len() {
        1 => 0,
        count => entries / count,
    };
    let entries = table_arg(table, word_type(size_of::<W>()), 2);
    LimbTableLaunch::new(entries, pitch, class)
}

/// `count`, repeated for each limb.
pub fn layered(count: CubeCount, limbs: usize) -> CubeCount {
    match count {
        CubeCount::Static(x, y, _) => CubeCount::Static(x, y, limbs as u32),
        CubeCount::Dynamic(_) => unreachable!("grids are sized on the host"),
    }
}
