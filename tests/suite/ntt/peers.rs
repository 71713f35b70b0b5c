//! Exact agreement with Plonky3 and with tfhe-ntt.

use p3_baby_bear::BabyBear;
use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_field::{PrimeField64, TwoAdicField};
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;

use super::*;

const WIDTH: usize = 5;

fn agrees_with_plonky3<F: TwoAdicField + PrimeField64>(p: u64) {
    assert_eq!(p, F::ORDER_U64);
    let (dft, shift) = (Radix2Dit::<F>::default(), F::GENERATOR);
    let coset = Kind::Coset(shift.as_canonical_u64());
    let dtype = words_for(p).next().unwrap();
    let x = residues(&[N, WIDTH], p, 1);
    let ours = || upload_as::<2>(&x, &device(), dtype);
    let theirs = || RowMajorMatrix::new(x.iter().map(|&x| F::from_u64(x)).collect(), WIDTH);

    for order in ORDERS {
        let ordered = |matrix: RowMajorMatrix<F>| match order {
            Order::Natural => matrix,
            _ => matrix.bit_reverse_rows().to_row_major_matrix(),
        };
        let check = |actual: Tensor<2, Int>, expected: RowMajorMatrix<F>, what: &str| {
            let values = expected.values.iter().map(F::as_canonical_u64).collect();
            let expected = ArrayD::from_shape_vec(vec![expected.height(), WIDTH], values).unwrap();
            assert_same(&download(actual), &expected, &format!("{what}, {order:?}"));
        };
        let [plain, shifted] = [Kind::Cyclic, coset].map(|kind| ntt(N, p, kind, order));

        check(
            plain.forward(ours(), 0),
            ordered(dft.dft_batch(theirs())),
            "dft",
        );
        check(
            plain.inverse(ours(), 0),
            dft.idft_batch(ordered(theirs())),
            "idft",
        );
        let expected = ordered(dft.coset_dft_batch(theirs(), shift));
        check(shifted.forward(ours(), 0), expected, "coset dft");
        let expected = dft.coset_idft_batch(ordered(theirs()), shift);
        check(shifted.inverse(ours(), 0), expected, "coset idft");

        let (trace, onto) = (
            ntt(N, p, Kind::Cyclic, Order::Natural),
            ntt(N << 2, p, coset, order),
        );
        let expected = ordered(dft.coset_lde_batch(theirs(), 2, shift));
        check(trace.extend(ours(), 0, &onto), expected, "coset LDE");
    }
}

#[test]
fn plonky3_over_baby_bear() {
    agrees_with_plonky3::<BabyBear>(BABY_BEAR);
}

#[test]
fn plonky3_over_koala_bear() {
    agrees_with_plonky3::<KoalaBear>(KOALA_BEAR);
}

#[test]
fn plonky3_over_goldilocks() {
    agrees_with_plonky3::<Goldilocks>(GOLDILOCKS);
}

/// The negacyclic product by the tfhe-ntt module of this word.
macro_rules! tfhe_product {
    ($module:ident, $word:ty, $a:expr, $b:expr, $p:expr) => {{
        let plan = tfhe_ntt::$module::Plan::try_new(N, $p as $word).unwrap();
        let [mut a, b] = [$a, $b].map(|x| {
            let mut spectrum = Vec::from_iter(x.iter().map(|&x| x as $word));
            plan.fwd(&mut spectrum);
            spectrum
        });
        plan.mul_assign_normalize(&mut a, &b);
        plan.inv(&mut a);
        Vec::from_iter(a.into_iter().map(u64::from))
    }};
}

#[test]
fn tfhe_ntt_on_negacyclic_products() {
    for field @ (p, _) in CLASS_FIELDS {
        let case = NttCase::new(field, N, Kind::Negacyclic, Order::Natural);
        let [a, b] = [1, 2].map(|seed| residues(&[1, N], p, seed));
        let expected = match p < 1 << 32 {
            true => tfhe_product!(prime32, u32, &a, &b, p),
            false => tfhe_product!(prime64, u64, &a, &b, p),
        };
        let tensor = |x| upload_as::<2>(x, &device(), case.dtype());
        let actual = download(case.ntt().multiply(tensor(&a), tensor(&b), 1));
        assert_eq!(actual.as_slice().unwrap(), expected, "modulo {p}");
    }
}
