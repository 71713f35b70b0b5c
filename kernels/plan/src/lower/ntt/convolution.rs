//! Exact convolutions of integers: products modulo a few primes, joined by Garner's algorithm.

use super::{moduli_table, transform};
use crate::arithmetic::Arithmetic;
use crate::lower::{Array, Builder, rows::Rows};
use crate::op::{ExactConvolution, ExactOp, NttMap, NttParameters};
use crate::recipe::{Garner, View};
use crate::{Dims, field};

pub fn convolution(
    builder: &mut Builder,
    map: &ExactConvolution,
    inputs: &[Array],
    output: &Array,
) {
    let primes = Vec::from_iter(map.limbs.iter().map(|limb| limb.modulus));
    let arithmetic = Arithmetic::serving(primes.iter().copied());
    // The limbs are a new first axis.
    let (count, dim) = (primes.len(), 1 + map.dim);
    let mut shape: Dims = output.repeated(count).shape;
    shape[dim] = map.len;
    let mut residues = builder.scratch(arithmetic.word(), &shape);
    let product = NttMap {
        op: ExactOp::Multiply,
        ntt: NttParameters {
            len: map.len,
            limbs: map.limbs.clone(),
            bit_reversed: false,
            in_pairs: false,
        },
        dim,
        limb_dim: Some(0),
    };
    let inputs = Vec::from_iter(inputs.iter().map(|input| input.repeated(count)));
    transform(builder, &product, &inputs, &residues);

    let mut divisors = Vec::new();
    for (index, &prime) in primes.iter().enumerate() {
        for &earlier in &primes[..index] {
            divisors.extend(arithmetic.multiplier(field::inverse(earlier, prime), prime));
        }
    }
    residues.shape[dim] = map.output_len;
    let arrays = [residues, output.words().repeated(1)];
    let rows = Rows::new(&arrays[..1], &arrays[1..], &[0]);
    let table = moduli_table(builder, primes.into(), Vec::new());
    builder.push(Box::new(Garner {
        residues: View {
            start: map.start * arrays[0].strides[dim],
            ..rows.view(&arrays[0])
        },
        table,
        divisors,
        output: rows.view(&arrays[1]),
        rows: rows.extents(),
    }));
}
