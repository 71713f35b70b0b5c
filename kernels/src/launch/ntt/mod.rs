//! Number-theoretic transforms and products.

mod kernel;

use std::slice;

use cubecl::{
    ir::{IntKind, UIntKind},
    prelude::*,
    std::tensor::TensorHandle,
};

use self::kernel::{Flow, ntt_pass};
use super::{
    cache::{Prepared, Tables, prepare},
    check_power_of_two,
    grid::Grid,
    rows::Rows,
    view::{Binding, View, table_arg},
};
use crate::{
    Error,
    algebra::{ModulusLaunch, MultiplierLaunch, NttLaunch},
    io::{ResidueReaderLaunch, ResidueWriterLaunch, Words},
    plan::{Request, Spectrum},
    tables::{Field, Roots},
};

/// X\[k\] = Σ x\[j\]·(`shift`·`root`^k)^j mod `modulus`, along `dim`.
///
/// The caller vouches that the modulus is prime and that the root's order is the axis's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NttTransform {
    /// The transformed axis.
    pub dim: usize,
    /// An odd prime below 2^31.
    pub modulus: u64,
    /// The root of unity.
    pub root: u64,
    /// 1 for a cyclic transform, and a square root of `root` for a negacyclic one.
    pub shift: u64,
    /// Whether X\[k\] is stored at the bit reversal of k.
    pub bit_reversed: bool,
}

/// What to compute with an [`NttTransform`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NttOperation {
    /// Coefficients to spectrum.
    Forward,
    /// Spectrum to coefficients, including 1/n.
    Inverse,
    /// The product of two spectra.
    Pointwise,
    /// The product of two polynomials, from and to coefficients.
    Multiply,
}

/// Writes the result for `inputs`, which may hold any integers, to `output` in \[0, p). All the
/// arrays have one shape and one 32- or 64-bit type.
pub fn ntt(
    client: &Client,
    transform: &NttTransform,
    operation: NttOperation,
    inputs: &[TensorHandle],
    output: &TensorHandle,
) -> Result<(), Error> {
    let is_product = matches!(operation, NttOperation::Pointwise | NttOperation::Multiply);
    let alike =
        |input: &TensorHandle| input.dtype == output.dtype && input.shape() == output.shape();
    if inputs.len() != 1 + usize::from(is_product) || !inputs.iter().all(alike) {
        return Err(Error::Arrays(format!(
            "{operation:?} has inputs too many, too few or unlike its output"
        )));
    }
    // Multiplying spectra is multiplying polynomials of one coefficient.
    let dims = match operation {
        NttOperation::Pointwise => &[],
        _ => slice::from_ref(&transform.dim),
    };
    let outputs = slice::from_ref(output);
    let rows = Rows::new(inputs, outputs, dims)?;
    let len = dims.first().map_or(1, |&dim| output.shape()[dim]);
    check_power_of_two(len)?;
    let (words, roots) = (words(client, output.dtype)?, transform.roots()?);
    if rows.count() == 0 {
        return Ok(());
    }

    let mut neighbours = [rows.input_neighbours, rows.output_neighbours];
    match operation {
        NttOperation::Forward => {}
        NttOperation::Inverse => neighbours.reverse(),
        NttOperation::Pointwise | NttOperation::Multiply => {
            neighbours = [neighbours[0].max(neighbours[1]); 2]
        }
    }
    let spectrum = match transform.bit_reversed {
        _ if is_product => Spectrum::Unstored,
        true => Spectrum::InPlace,
        false => Spectrum::Natural,
    };
    let request = Request {
        lens: vec![len],

        spectrum,
        value_bytes: size_of::<u32>(),
        element_bytes: output.dtype.size(),
        signal_neighbours: neighbours[0],
        spectrum_neighbours: neighbours[1],
        ..Request::default()
    };
    let prepared = prepare(client, request, Tables::Ntt(roots)).expect("powers of two have plans");
    let (inputs, output) = (rows.views(inputs), &rows.views(outputs)[0]);
    let field = roots.field;
    let montgomery = if is_product { carry(field) } else { 1 };
    let run = Run {
        client,
        grid: Grid::new(client, &rows, &prepared.plan, inputs.iter().chain([output]))?,
        prepared: &prepared,
        inputs: &inputs,
        field,
        words,
        bit_reversed: spectrum == Spectrum::InPlace,
        scale: field.multiply(field.inverse(len as u32), montgomery),
    };

    let last = prepared.plan.passes.len() - 1;
    let own_scratch = last > 0 && spectrum != Spectrum::InPlace;
    let scratch = own_scratch.then(|| rows.scratch(client, len, output.element, 1));
    let between = scratch.as_ref().unwrap_or(output);
    match operation {
        NttOperation::Forward => {
            let partial = run.passes(0..last, Flow::Forward, &inputs[0], between);
            run.pass(last, Flow::Forward, &[partial], output);
        }
        NttOperation::Inverse => {
            let partial = run.passes((1..=last).rev(), Flow::Backward, &inputs[0], between);
            run.pass(0, Flow::Backward, &[partial], output);
        }
        NttOperation::Pointwise | NttOperation::Multiply => {
            let a = run.passes(0..last, Flow::Forward, &inputs[0], output);
            let b = run.passes(0..last, Flow::Forward, &inputs[1], between);
            run.pass(last, Flow::Product, &[a, b], output);
            run.passes((0..last).rev(), Flow::Backward, output, output);
        }
    }
    Ok(())
}

impl NttTransform {
    fn roots(&self) -> Result<Roots, Error> {
        if !(3..1 << 31).contains(&self.modulus) || self.modulus.is_multiple_of(2) {
            return Err(Error::Modulus(self.modulus));
        }
        Ok(Roots {
            field: Field {
                prime: self.modulus as u32,
            },
            root: (self.root % self.modulus) as u32,
            shift: (self.shift % self.modulus) as u32,
        })
    }
}

fn words(client: &Client, element: ElemType) -> Result<Words, Error> {
    match element {
        ElemType::Int(IntKind::I32 | IntKind::I64)
        | ElemType::UInt(UIntKind::U32 | UIntKind::U64)
            if client.properties().supports_type(element) =>
        {
            Ok(Words::Any {
                signed: matches!(element, ElemType::Int(_)),
                wide: element.size() == 8,
            })
        }
        _ => Err(Error::ElementType(element)),
    }
}

/// 2^32 mod p.
fn carry(field: Field) -> u32 {
    field.power(2, 32)
}

/// What the passes of one operation share.
struct Run<'a> {
    client: &'a Client,
    grid: Grid<'a>,
    prepared: &'a Prepared,
    /// The caller's inputs: the only views that may hold unreduced values.
    inputs: &'a [View],
    field: Field,
    words: Words,
    bit_reversed: bool,
    /// What the coefficients are multiplied by as they are stored.
    scale: u32,
}

impl Run<'_> {
    /// Runs each pass into `sink`, the first from `source`, and returns where the data then is.
    fn passes<'v>(
        &self,
        indices: impl Iterator<Item = usize>,
        flow: Flow,
        source: &'v View,
        sink: &'v View,
    ) -> &'v View {
        indices.fold(source, |source, index| {
            self.pass(index, flow, &[source], sink);
            sink
        })
    }

    fn pass(&self, index: usize, flow: Flow, sources: &[&View], sink: &View) {
        let pass = &self.prepared.plan.passes[index];
        let reach = [pass.signal.extent];
        let reader = |&view: &&View| {
            let is_input = self.inputs.iter().any(|input| std::ptr::eq(input, view));
            let words = if is_input { self.words } else { Words::Reduced };
            ResidueReaderLaunch::new(
                view.plane(&reach, Binding::Own),
                modulus_arg(self.field),
                words,
            )
        };
        let writer = ResidueWriterLaunch::new(
            sink.plane(&reach, Binding::same_if(std::ptr::eq(sources[0], sink), 0)),
            modulus_arg(self.field),
            multiplier_arg(self.field, self.scale),
            index == 0 && flow != Flow::Forward,
        );
        let algebra = |table: usize| {
            let table = table_arg(&self.prepared.tables[index][table], UIntKind::U32.into(), 2);
            NttLaunch::new(modulus_arg(self.field), table, self.bit_reversed)
        };
        // SAFETY: `Rows` checked that each view lies inside its buffer, a plane guards the
        // positions of a pass against its view's length, and the tables were made for this pass.
        unsafe {
            ntt_pass::launch_unchecked(
                self.client,
                self.grid.cube_count(pass),
                self.grid.cube_dim(pass),
                self.grid.address_type,
                sources.iter().map(reader).collect(),
                writer,
                algebra(0),
                algebra(1),
                self.grid.batch(pass),
                pass.clone(),
                flow,
                sink.element,
            );
        }
    }
}

pub fn multiplier_arg(field: Field, value: u32) -> MultiplierLaunch {
    let [value, quotient] = field.with_quotient(value);
    MultiplierLaunch::new(value, quotient)
}

pub fn modulus_arg(field: Field) -> ModulusLaunch {
    let prime = field.prime;
    // Each of Newton's steps doubles the correct low bits, from the three that p itself has.
    let refine = |x: u32, _| x.wrapping_mul(2u32.wrapping_sub(prime.wrapping_mul(x)));
    ModulusLaunch::new(
        prime,
        (0..4).fold(prime, refine),
        field.with_quotient(1)[1],
        (1u32 << 31).next_multiple_of(prime),
        multiplier_arg(field, carry(field)),
        prime < 1 << 30,
    )
}
