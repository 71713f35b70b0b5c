//! Calls on integers.

use std::sync::Arc;

use super::Call;
use crate::op::{
    BaseConversion, Division, ElementOp, ExactConvolution, ExactMap, ExactOp, Limb, NttMap,
    NttParameters, Permutation, Rule, UnaryOp, Zeta,
};
use crate::{Element, Op, field};

/// BabyBear, which has roots of order 2^27.
const PRIME: u64 = 0x7800_0001;

fn limb(len: usize) -> Limb {
    let root = field::root_from_generator(len as u64, PRIME);
    Limb {
        modulus: PRIME,
        root,
        shift: 1,
    }
}

/// On rows of `input_len` coefficients.
pub fn ntt(op: ExactOp, [rows, input_len]: [usize; 2], len: usize, bit_reversed: bool) -> Call {
    let ntt = NttParameters {
        len,
        limbs: [limb(len)].into(),
        bit_reversed,
        in_pairs: false,
    };
    let map = ExactMap::Ntt(NttMap {
        op,
        ntt,
        dim: 1,
        limb_dim: None,
    });
    exact(
        map,
        &[rows, input_len],
        1 + usize::from(op == ExactOp::Multiply),
    )
}

fn exact(map: ExactMap, shape: &[usize], inputs: usize) -> Call {
    Call::new(Op::Exact(map), Element::I32, &vec![shape; inputs])
}

/// The maps around an NTT, on `limbs` rows of `len` residues that nearly fill `element`.
pub fn residue_maps(limbs: usize, len: usize, element: Element) -> Vec<Call> {
    let multiples = (1u64 << (8 * element.size() - 2)) / len as u64;
    let candidates = (1..multiples)
        .rev()
        .map(|multiple| multiple * len as u64 + 1);
    let primes = candidates.filter(|&value| field::is_odd_prime(value));
    let moduli: Arc<[u64]> = primes.take(limbs).collect();
    let limb = |&modulus: &u64| Limb {
        modulus,
        root: field::root_from_generator(len as u64, modulus),
        shift: 1,
    };
    let ntt = NttParameters {
        len,
        limbs: moduli.iter().map(limb).collect(),
        bit_reversed: true,
        in_pairs: false,
    };
    let unary = |op| ExactMap::Unary {
        op,
        moduli: moduli.clone(),
        limb_dim: Some(1),
    };
    let conversion = |digit_len, digit_dim| {
        ExactMap::Conversion(BaseConversion {
            from: moduli.clone(),
            onto: moduli[..2].into(),
            limb_dim: 1,
            digit_len,
            digit_dim,
        })
    };
    let division = |spectrum_dim| {
        ExactMap::Division(Division {
            ntt: ntt.clone(),
            dropped: limbs / 2,
            rounds: true,
            limb_dim: 1,
            spectrum_dim,
        })
    };
    let maps = [
        unary(UnaryOp::Scale(vec![3; limbs].into())),
        unary(UnaryOp::Permute(Permutation {
            dim: 2,
            step: 1,
            offset: 0,
            has_signs: true,
            bit_reversed: false,
        })),
        ExactMap::Sum {
            dim: 2,
            moduli: moduli.clone(),
            limb_dim: Some(1),
        },
        conversion(limbs, None),
        conversion(limbs / 2, Some(0)),
        division(None),
        division(Some(2)),
    ];
    let call = |map| Call::new(Op::Exact(map), element, &[&[1, limbs, len]]);
    maps.map(call).into()
}

/// The exact maps that are neither an NTT nor among the [`residue_maps`].
pub fn integer_maps(rows: usize, len: usize) -> [Call; 4] {
    let (shape, modulus) = (&[rows, len], Some(PRIME));
    let (op, moduli) = (ElementOp::Multiply, [PRIME].into());
    let limbs = [limb(len)].into();
    let convolution = ExactConvolution {
        dim: 1,
        len,
        limbs,
        start: len / 4,
        output_len: len.div_ceil(2),
    };
    [
        exact(
            ExactMap::Elementwise {
                op,
                moduli,
                limb_dim: None,
            },
            shape,
            2,
        ),
        exact(ExactMap::Convolution(convolution), shape, 2),
        exact(
            ExactMap::Stages {
                dim: 1,
                stage: Rule::Zeta(Zeta::SUBSET),
                modulus,
            },
            shape,
            1,
        ),
        exact(
            ExactMap::Product {
                modulus,
                scale: 1,
                ranks: Some(0),
            },
            shape,
            2,
        ),
    ]
}
