//! The passes of a number-theoretic transform or product.

use std::sync::Arc;

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    elementwise::pair_products,
    kernel::{Finish, Flow, ntt_pass},
    words::{Operands, layered, limb_table_arg, with_words},
};
use crate::{
    Error,
    algebra::{NttLaunch, Word},
    io::WordsLaunch,
    launch::{
        cache::prepare,
        check_power_of_two,
        grid::Grid,
        prepared::{Prepared, Tables},
        view::{Binding, View, ViewAxis},
    },
    plan::{Request, Spectrum},
    tables::{Constant, Limbs, Roots, reverse_bits},
};

/// A padded input is split into no more cosets than this, since each has tables of its own.
const MAX_COSETS: usize = 16;
/// A transform whose values fit this size takes one pass, in blocks of `BLOCK_BYTES`.
const WHOLE_TILE_BYTES: usize = 128 << 10;
const BLOCK_BYTES: usize = 128;
/// A longer one takes small tiles. Arithmetic sets its time, and must overlap another cube's loads.
const PART_TILE_BYTES: usize = 32 << 10;
const PART_RADIX: usize = 16;
/// Merging saves a multiplication of each value. Rows this long, over all limbs, take 16 MiB.
const MERGED_TWIDDLES: usize = 1 << 16;

/// X\[k\] = Σ x\[j\]·(shift·root^k)^j modulo a prime, along `dim`.
///
/// The caller vouches that each modulus is prime, and that each root has the right order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NttTransform {
    /// The transformed axis.
    pub dim: usize,
    /// The axis whose index picks one of `limbs`. Without it there is one.
    pub limb_dim: Option<usize>,
    /// The moduli and their roots.
    pub limbs: Arc<[Roots]>,
    /// Whether X\[k\] is stored at the bit reversal of k.
    pub bit_reversed: bool,
    /// Whether the transform stops at pairs of coefficients, as ML-KEM's does. It must then be
    /// bit-reversed, and have 256 values.
    pub in_pairs: bool,
}

/// What to compute with an [`NttTransform`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NttOperation {
    /// Coefficients to spectrum.
    Forward,
    /// Spectrum to coefficients, including 1/n.
    Inverse,
    /// The product of two spectra that are in pairs.
    PairProducts,
    /// The product of two polynomials, from and to coefficients.
    Multiply,
}

/// Writes the result for `inputs`, which may hold any integers of one type, to `output` in
/// \[0, p). The output's length is the transform's, and inputs are padded with zeros to it.
pub fn ntt(
    client: &Client,
    transform: &NttTransform,
    operation: NttOperation,
    inputs: &[TensorHandle],
    output: &TensorHandle,
) -> Result<(), Error> {
    let is_product = !matches!(operation, NttOperation::Forward | NttOperation::Inverse);
    if inputs.len() != 1 + usize::from(is_product) {
        let count = inputs.len();
        return Err(Error::Arrays(format!("{operation:?} got {count} inputs")));
    }
    let dims = (Some(transform.dim), transform.limb_dim);
    let mut operands = Operands::new(client, (inputs, output), dims, &transform.limbs)?;
    let len = operands.output.axes[0].len;
    check_power_of_two(len)?;
    let in_pairs = transform.in_pairs || operation == NttOperation::PairProducts;
    if in_pairs && !(transform.in_pairs && transform.bit_reversed && len == 256) {
        let accepted = "a transform in pairs is bit-reversed, and has 256 values";
        return Err(Error::Length { len, accepted });
    }
    if operands.rows.count() == 0 {
        return Ok(());
    }

    let roots = match operation {
        NttOperation::Forward => split_into_cosets(transform, &mut operands),
        _ => transform.limbs.clone(),
    };
    let limbs = Limbs { roots, in_pairs };
    let request = request(transform, operation, &operands, &limbs);
    let bit_reversed = request.spectrum == Spectrum::InPlace;
    let prepared = prepare(client, request, Tables::Ntt(limbs.clone()));
    let prepared = prepared.expect("powers of two have plans");
    if operation == NttOperation::PairProducts {
        return pair_products(client, &operands, &prepared, &limbs);
    }

    let Operands { inputs, output, .. } = &operands;
    let last = prepared.plan.passes.len() - 1;
    let scratch = (last > 0 && !bit_reversed).then(|| scratch(client, &operands));
    let views = inputs.iter().chain([output]).chain(&scratch);
    let run = Run {
        client,
        grid: Grid::new(client, &operands.rows, &prepared.plan, views)?,
        prepared: &prepared,
        operands: &operands,
        limbs: &limbs,
        bit_reversed,
    };
    let between = scratch.as_ref().unwrap_or(output);
    match operation {
        NttOperation::Forward => {
            let partial = run.lazily(0..last, Flow::Forward, &inputs[0], between);
            run.pass(last, Flow::Forward, &[partial], output, Finish::Reduced);
        }
        NttOperation::Inverse => {
            let partial = run.lazily((1..=last).rev(), Flow::Backward, &inputs[0], between);
            let finish = Finish::Scaled(Constant::Scale);
            run.pass(0, Flow::Backward, &[partial], output, finish);
        }
        _ => {
            let a = run.lazily(0..last, Flow::Forward, &inputs[0], output);
            let b = run.lazily(0..last, Flow::Forward, &inputs[1], between);
            let finish = Finish::Scaled(Constant::ProductScale);
            if last == 0 {
                run.pass(0, Flow::Product, &[a, b], output, finish);
            } else {
                run.pass(last, Flow::Product, &[a, b], output, Finish::Lazy);
                run.lazily((1..last).rev(), Flow::Backward, output, output);
                run.pass(0, Flow::Backward, &[output], output, finish);
            }
        }
    }
    Ok(())
}

/// The first stages of a padded input only copy it. Without them the transform is several shorter
/// ones, each on a coset of the points, which run as limbs. Returns their roots.
fn split_into_cosets(transform: &NttTransform, operands: &mut Operands) -> Arc<[Roots]> {
    let ViewAxis { stride, len } = operands.output.axes[0];
    let cosets = (len / operands.inputs[0].axes[0].len.next_power_of_two()).min(MAX_COSETS);
    // In natural order cosets interleave, so they would each write parts of the same sectors.
    let writes_runs = transform.bit_reversed || operands.rows.output_neighbours >= 8;
    if cosets < 2 || !writes_runs || transform.limb_dim.is_some() || transform.in_pairs {
        return transform.limbs.clone();
    }
    let (whole, part) = (transform.limbs[0], len / cosets);
    let steps = match transform.bit_reversed {
        true => [1, part],
        false => [cosets, 1],
    };
    let axis = |(step, len)| ViewAxis {
        stride: stride * step,
        len,
    };
    operands.output.axes = steps.into_iter().zip([part, cosets]).map(axis).collect();
    operands.inputs[0].axes[1].len = cosets;
    let coset = |index| Roots {
        root: whole.field().power(whole.root, cosets as u64),
        shift: whole.point(match transform.bit_reversed {
            true => reverse_bits(index, cosets),
            false => index,
        }),
        ..whole
    };
    (0..cosets).map(coset).collect()
}

fn request(
    transform: &NttTransform,
    operation: NttOperation,
    Operands { rows, output, .. }: &Operands,
    limbs: &Limbs,
) -> Request {
    let [input, results] = [rows.input_neighbours, rows.output_neighbours];
    let stored = match transform.bit_reversed {
        true => Spectrum::InPlace,
        false => Spectrum::Natural,
    };
    let (spectrum, [signal_neighbours, spectrum_neighbours]) = match operation {
        NttOperation::Forward | NttOperation::PairProducts => (stored, [input, results]),
        NttOperation::Inverse => (stored, [results, input]),
        NttOperation::Multiply => (Spectrum::Unstored, [input.max(results); 2]),
    };
    let (len, bytes) = (output.axes[0].len, limbs.arithmetic().bytes());
    let holds_two = operation == NttOperation::Multiply;
    let columns = input.max(results).min(32 / output.element.size());
    let limit = match (len * columns * bytes) << u32::from(holds_two) <= WHOLE_TILE_BYTES {
        true => (BLOCK_BYTES / bytes, WHOLE_TILE_BYTES / bytes),
        false => (PART_RADIX, PART_TILE_BYTES / bytes),
    };
    Request {
        lens: vec![len],
        spectrum,
        value_bytes: bytes,
        element_bytes: output.element.size(),
        signal_neighbours,
        spectrum_neighbours,
        holds_two,
        one_tile: limbs.in_pairs,
        limit: Some(limit),
        merged_twiddles: (MERGED_TWIDDLES / limbs.roots.len()).max(PART_RADIX * PART_RADIX),
        ..Request::default()
    }
}

/// New memory for what the output's view holds.
fn scratch(client: &Client, Operands { rows, output, .. }: &Operands) -> View {
    let (len, limbs) = (output.axes[0].len, output.axes[1].len);
    let stride = rows.count() * len;
    let memory = client.empty(limbs * stride * output.element.size());
    let mut view = rows.scratch_in(memory, len, output.element, 1);
    view.axes.push(ViewAxis { stride, len: limbs });
    view
}

/// What the passes of one operation share.
struct Run<'a> {
    client: &'a Client,
    grid: Grid<'a>,
    prepared: &'a Prepared,
    operands: &'a Operands,
    limbs: &'a Limbs,
    bit_reversed: bool,
}

impl Run<'_> {
    /// Runs each pass into `sink`, the first from `source`, and returns where the data then is.
    fn lazily<'v>(
        &self,
        indices: impl Iterator<Item = usize>,
        flow: Flow,
        source: &'v View,
        sink: &'v View,
    ) -> &'v View {
        indices.fold(source, |source, index| {
            self.pass(index, flow, &[source], sink, Finish::Lazy);
            sink
        })
    }

    fn pass(&self, index: usize, flow: Flow, sources: &[&View], sink: &View, finish: Finish) {
        with_words!(
            sources[0].element,
            self.limbs.arithmetic(),
            Self::launch(self, index, (flow, finish), sources, sink)
        );
    }

    fn launch<R: Word, W: Word>(
        &self,
        index: usize,
        (flow, finish): (Flow, Finish),
        sources: &[&View],
        sink: &View,
    ) {
        let (pass, limbs) = (&self.prepared.plan.passes[index], self.limbs.roots.len());
        let reach = [pass.signal.extent, limbs];
        let mut inputs = self.operands.inputs.iter();
        let reads_input = inputs.any(|input| std::ptr::eq(input, sources[0]));
        let reader = |view: &&View| WordsLaunch::new(view.plane(&reach, Binding::Own));
        let binding = Binding::same_if(std::ptr::eq(sources[0], sink), 0);
        let algebra = |direction: usize| {
            let table = limb_table_arg::<W>(&self.prepared.tables[index][direction], self.limbs);
            NttLaunch::new(table, self.bit_reversed, self.limbs.in_pairs)
        };
        // SAFETY: each view lies inside its buffer, a plane guards the positions of a pass against
        // its view's lengths, and the tables were made for this pass and these limbs.
        unsafe {
            ntt_pass::launch_unchecked::<R, W>(
                self.client,
                layered(self.grid.cube_count(pass), limbs),
                self.grid.cube_dim(pass),
                self.grid.address_type,
                sources.iter().map(reader).collect(),
                WordsLaunch::new(sink.plane(&reach, binding)),
                reads_input
                    .then(|| self.operands.integers_arg::<R>())
                    .into(),
                sources.iter().map(|_| algebra(0)).collect(),
                algebra(1),
                self.grid.batch(pass),
                pass.clone(),
                flow,
                finish,
            );
        }
    }
}
