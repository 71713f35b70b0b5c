//! Wrong calls to the `ntt` module.

use burn_butterfly::filter::Mode;
use burn_butterfly::ntt::{BABY_BEAR, GOLDILOCKS, Kind, Order, Rns, Root, convolve};

use super::*;

fn of(n: usize, p: u64) -> Ntt {
    NttConfig::new(n, p).init().unwrap()
}

fn words(shape: [usize; 2], dtype: DType) -> Tensor<2, Int> {
    Tensor::zeros(shape, (&Device::flex(), dtype))
}

#[rstest]
#[case::no_points(NttConfig::new(0, 17), "n = 0 is not a power of two")]
#[case::composite(NttConfig::new(4, (1 << 32) + 1), "4294967297 is not an odd prime")]
#[case::unsupported(NttConfig::new(1 << 28, BABY_BEAR), "has n = 134217728")]
#[case::too_long(NttConfig::new(1 << 29, GOLDILOCKS), "n = 536870912 is too large")]
#[case::root(NttConfig::new(8, GOLDILOCKS).with_root(Root::Value(1 << 48)), "order exactly 8")]
#[case::shift(NttConfig::new(8, 17).with_kind(Kind::Coset(17)), "shift 17 is zero")]
fn unusable_parameters(#[case] config: NttConfig, #[case] cause: &str) {
    let message = config.init().unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn ntt_operands_of_the_wrong_shape() {
    let phrases = ["Ntt::forward:", "`x`", "length 4", "n = 8"];
    assert_refused(|| ntt().forward(ints([3, 4]), 1), &phrases);
    let phrases = ["Ntt::multiply:", "`b`", "length 1", "n = 8"];
    assert_refused(|| ntt().multiply(ints([3, 8]), ints([3, 1]), 1), &phrases);
    let phrases = ["Ntt::pointwise:", "[3, 8]", "[2, 8]", "broadcast"];
    assert_refused(|| ntt().pointwise(ints([3, 8]), ints([2, 8]), 1), &phrases);
}

#[test]
fn ntt_operands_of_the_wrong_dtype() {
    let zeros = |dtype| Tensor::<1, Int>::zeros([8], (&Device::flex(), dtype));
    let phrases = ["Ntt::inverse:", "`x` has dtype I16", "I32, U32, I64 or U64"];
    assert_refused(|| ntt().inverse(zeros(DType::I16), 0), &phrases);
    let phrases = ["Ntt::multiply:", "`a` has dtype I32", "`b` has dtype U64"];
    assert_refused(
        || ntt().multiply(zeros(DType::I32), zeros(DType::U64), 0),
        &phrases,
    );
}

#[rstest]
#[case(DType::I32, (1 << 31) + 11)]
#[case(DType::I32, 0xfff_ffff_fffc_0001)]
#[case(DType::U32, (1 << 32) + 15)]
#[case(DType::I64, (1 << 63) + 29)]
fn a_dtype_too_narrow_for_the_modulus(#[case] dtype: DType, #[case] p: u64) {
    let (ntt, x) = (of(2, p), || words([2, 2], dtype));
    let rns = Rns::new(&[of(2, 17), ntt.clone()]).unwrap();
    let cause = format!("dtype {dtype:?}, which is too narrow for the modulus {p}");
    assert_refused(|| ntt.forward(x(), 1), &["Ntt::forward: `x`", &cause]);
    assert_refused(
        || ntt.multiply(x(), x(), 1),
        &["Ntt::multiply: `a`", &cause],
    );
    assert_refused(|| ntt.sub_mod(x(), x()), &["Ntt::sub_mod: `a`", &cause]);
    assert_refused(|| ntt.extend(x(), 1, &ntt), &["Ntt::extend: `x`", &cause]);
    assert_refused(|| rns.inverse(x(), 1, 0), &["Rns::inverse: `x`", &cause]);
    assert_refused(|| rns.mul_mod(x(), x(), 0), &["Rns::mul_mod: `a`", &cause]);
}

#[test]
fn elementwise_operands_that_do_not_match() {
    let phrases = ["Ntt::add_mod:", "[3, 5]", "[3, 4]", "broadcast"];
    assert_refused(|| ntt().add_mod(ints([3, 5]), ints([3, 4])), &phrases);
    let [a, b] = [DType::I32, DType::U32].map(|dtype| words([1, 1], dtype));
    assert_refused(|| ntt().mul_mod(a, b), &["Ntt::mul_mod:", "I32", "U32"]);
    let vast = || ntt().sub_mod(ints([1 << 16, 1]), ints([1, 1 << 16]));
    assert_refused(vast, &["Ntt::sub_mod:", "too many elements", "2^31"]);
}

#[rstest]
#[case::none(vec![], "has 0 limbs")]
#[case::too_many(vec![ntt(); 1025], "has 1025 limbs: it must have from 1 to 1024")]
#[case::lengths(vec![ntt(), of(4, 97)], "limb 1 has n = 4: it must have that of limb 0, n = 8")]
#[case::orders(
    vec![ntt(), NttConfig::new(8, 97).with_order(Order::BitReversed).init().unwrap()],
    "limb 1 has `Order::BitReversed`"
)]
#[case::in_pairs(vec![Ntt::ml_dsa(), Ntt::ml_kem()], "limb 1 is `Ntt::ml_kem()`")]
fn unusable_limbs(#[case] limbs: Vec<Ntt>, #[case] cause: &str) {
    let message = Rns::new(&limbs).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_wrong_limb_axis() {
    let rns = Rns::new(&[ntt(), of(8, 97)]).unwrap();
    let phrases = ["Rns::forward:", "`limb_dim` = 2", "-2..2"];
    assert_refused(|| rns.forward(ints([2, 8]), 1, 2), &phrases);
    let phrases = ["Rns::inverse:", "`limb_dim` = -1", "both name axis 1"];
    assert_refused(|| rns.inverse(ints([2, 8]), 1, -1), &phrases);
    let phrases = ["Rns::forward:", "`x`", "[3, 8]", "number of limbs, 2"];
    assert_refused(|| rns.forward(ints([3, 8]), 1, 0), &phrases);
    let phrases = ["Rns::multiply:", "[1, 8]", "number of limbs, 2"];
    assert_refused(|| rns.multiply(ints([1, 8]), ints([1, 8]), 1, 0), &phrases);
    let phrases = ["Rns::pointwise:", "`b`", "length 4", "n = 8"];
    assert_refused(|| rns.pointwise(ints([2, 8]), ints([2, 4]), 1, 0), &phrases);
    let phrases = ["Rns::add_mod:", "length 5", "number of limbs, 2"];
    assert_refused(|| rns.add_mod(ints([2, 5]), ints([2, 1]), 1), &phrases);
}

#[test]
fn a_wrong_extension() {
    let extend = |onto: Ntt| ntt().extend(ints([3, 8]), 1, &onto);
    assert_refused(
        || extend(of(16, 97)),
        &["Ntt::extend:", "`onto`", "modulus 97", "17"],
    );
    assert_refused(
        || extend(of(4, 17)),
        &["Ntt::extend:", "`onto` has n = 4", "n = 8"],
    );
    let phrases = ["Ntt::extend:", "`x`", "length 3", "n = 8"];
    assert_refused(|| ntt().extend(ints([3, 8]), 0, &ntt()), &phrases);
    let (plain, pairs, x) = (of(256, 3329), Ntt::ml_kem(), || ints([1, 256]));
    assert_refused(
        || plain.extend(x(), 1, &pairs),
        &["`onto` is `Ntt::ml_kem()`"],
    );
    assert_refused(
        || pairs.extend(x(), 1, &plain),
        &["the transform is `Ntt::ml_kem()`"],
    );
}

#[test]
fn a_wrong_convolution() {
    let refused = |x, kernel, dim: isize, mode, cause| {
        assert_refused(
            || convolve(x, kernel, dim, mode),
            &["ntt::convolve:", cause],
        );
    };
    refused(ints([2, 5]), ints([2, 3]), 2, Mode::Full, "`dim` = 2");
    refused(
        ints([2, 5]),
        ints([3, 3]),
        1,
        Mode::Full,
        "do not broadcast",
    );
    refused(
        ints([2, 0]),
        ints([2, 3]),
        1,
        Mode::Full,
        "`x` with shape [2, 0] has length 0",
    );
    refused(
        ints([2, 5]),
        ints([2, 0]),
        1,
        Mode::Same,
        "`kernel` with shape [2, 0] has length 0",
    );
    refused(
        ints([2, 5]),
        ints([2, 6]),
        1,
        Mode::Circular,
        "at most that of `x`, 5",
    );
    let of_dtype = |dtype| words([2, 5], dtype);
    refused(
        of_dtype(DType::I32),
        of_dtype(DType::I64),
        1,
        Mode::Full,
        "`kernel` has dtype I64",
    );
    refused(
        of_dtype(DType::I16),
        of_dtype(DType::I16),
        1,
        Mode::Full,
        "I32, U32, I64 or U64",
    );
}
