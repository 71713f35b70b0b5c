//! Each limb of a residue number system against the definition modulo its prime.

use burn_butterfly::ntt::find_primes;

use super::*;

/// `a` and `b` have this shape, but that `b` has length 1 along `shared`.
struct Layout {
    shape: [usize; 3],
    dim: usize,
    limb_dim: usize,
    shared: usize,
}

fn check(fields: &[Field], order: Order, dtype: DType, layout: Layout) {
    let Layout {
        shape,
        dim,
        limb_dim,
        shared,
    } = layout;
    let case = |limb: usize| NttCase::new(fields[limb], N, KINDS[(limb + 1) % 3], order);
    let rns = Rns::new(&Vec::from_iter(
        (0..fields.len()).map(|limb| case(limb).ntt()),
    ))
    .unwrap();
    assert_eq!(rns.length(), N);
    assert_eq!(
        rns.moduli(),
        Vec::from_iter(fields.iter().map(|field| field.0))
    );

    let mut narrow = shape;
    narrow[shared] = 1;
    let (a, b) = (
        words(&shape, fields[0].0, dtype, 1),
        words(&narrow, fields[1].0, dtype, 2),
    );
    let [x, y] = [&a, &b].map(|x| Ring(dtype, None).upload::<3>(x));
    let b = b.broadcast(&shape[..]).unwrap().to_owned();
    let results = [
        rns.forward(x.clone(), dim, limb_dim),
        rns.inverse(x.clone(), dim, limb_dim),
        rns.multiply(x.clone(), y.clone(), dim, limb_dim),
        rns.pointwise(x.clone(), y.clone(), dim, limb_dim),
        rns.add_mod(x.clone(), y.clone(), limb_dim),
        rns.sub_mod(x.clone(), y.clone(), limb_dim),
        rns.mul_mod(x, y, limb_dim as isize - 3),
    ]
    .map(download);

    for (limb, &(p, _)) in fields.iter().enumerate() {
        let pick = |x: &ArrayD<u64>| x.select(Axis(limb_dim), &[limb]);
        let [a, b] = [&a, &b].map(|x| pick(&reduced(x, p)));
        let [forward, inverse, multiply, rest @ ..] = results.each_ref().map(pick);
        let (case, axis, what) = (case(limb), Axis(dim), |op| format!("{op} of limb {limb}"));
        assert_same(&forward, &case.spectrum(&a, axis), &what("forward"));
        assert!(
            inverse.iter().all(|&value| value < p),
            "{}",
            what("inverse")
        );
        assert_same(&case.spectrum(&inverse, axis), &a, &what("inverse"));
        assert_same(&multiply, &case.product(&a, &b, axis), &what("multiply"));
        for (actual, op) in std::iter::zip(rest, ["mul", "add", "sub", "mul"]) {
            assert_same(&actual, &elementwise(op, &a, &b, p), &what(op));
        }
    }
}

#[rstest]
#[case::first(Layout { shape: [8, 3, N], dim: 2, limb_dim: 0, shared: 1 })]
#[case::middle(Layout { shape: [3, 8, N], dim: 2, limb_dim: 1, shared: 0 })]
#[case::one_operand_for_all_limbs(Layout { shape: [3, 8, N], dim: 2, limb_dim: 1, shared: 1 })]
#[case::last(Layout { shape: [3, N, 8], dim: 1, limb_dim: 2, shared: 0 })]
fn primes_of_every_class_along_any_limb_axis(#[case] layout: Layout) {
    check(&CLASS_FIELDS, Order::Natural, DType::U64, layout);
}

#[rstest]
#[case::narrow(&[(257, 3), BABY_BEAR_FIELD, BOUNDARY_FIELDS[0]], DType::I32)]
#[case::with_spare_bits(&[BOUNDARY_FIELDS[5], (257, 3), BOUNDARY_FIELDS[6]], DType::I64)]
fn signed_words_in_bit_reversed_order(#[case] fields: &[Field], #[case] dtype: DType) {
    let layout = Layout {
        shape: [2, 3, N],
        dim: 2,
        limb_dim: 1,
        shared: 0,
    };
    check(fields, Order::BitReversed, dtype, layout);
}

#[rstest]
fn the_fewest_and_the_most_limbs(#[values(1, 1024)] count: usize) {
    let primes = find_primes(N, &vec![30; count]).unwrap();
    let limbs = primes
        .iter()
        .map(|&p| ntt(N, p, Kind::Negacyclic, Order::BitReversed));
    let rns = Rns::new(&Vec::from_iter(limbs)).unwrap();
    let [a, b] = [1, 2].map(|seed| residues(&[count, N], 1 << 29, seed));
    let actual = download(rns.multiply(rows(&a), rows(&b), 1, 0));
    for (limb, &p) in primes.iter().enumerate() {
        let [a, b, actual] = [&a, &b, &actual].map(|x| x.select(Axis(0), &[limb]));
        let expected = product(&a, &b, ROWS, Kind::Negacyclic, p);
        assert_same(&actual, &expected, &format!("limb {limb}"));
    }
}
