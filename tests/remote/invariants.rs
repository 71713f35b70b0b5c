//! Maps that break what a backend relies on. Each is a valid request with one fault.

use burn::tensor::DType;
use serde_json::json;

use crate::request::*;

#[test]
fn linear_maps() {
    refused(fft().set("/axes", json!([])), "number of axes = 0");
    refused(fft().set("/axes", vec![axis(1, 8); 2]), "axis 1 twice");
    refused(fft().set("/axes/0/dim", 2), "has no axis 2");
    refused(fft().set("/axes/0/len", 0), "`len` = 0");
    refused(fft().set("/axes/0/input_len", 9), "`input_len` = 9");
    refused(modes().set("/axes/0/output_len", 9), "at most `len` modes");
    refused(modes().set("/axes/0/len", 9), "`len` values at the other");
    refused(
        zeta().set("/axes", vec![axis(0, 2), axis(1, 8)]),
        "takes one",
    );
    refused(
        zeta().set("/axes/0/output_len", 4),
        "neither cut nor padded",
    );
    refused(
        zeta().set("/axes/0", axis(1, 6)).inputs(&[&[2, 6]]),
        "6 must be a power of two",
    );
    let set = |field, value| hadamard().set(&format!("/transform/Hadamard/{field}"), value);
    refused(set("block", 0u64), "`block` = 0");
    refused(set("block", 6), "times a power of two");
    refused(set("block", 16), "must divide the length 8");
    refused(set("base/order", u64::MAX), "came in 1 words");
    refused(set("base/order", 1), "K from 2 to 1024");
    refused(set("base/bits/0", 0), "not orthogonal");
}

#[test]
fn convolutions_and_filters() {
    refused(
        convolution().set("/form/Convolution/dim", 2),
        "has no axis 2",
    );
    refused(
        convolution().set("/form/Convolution/offset", 3),
        "`offset` = 3",
    );
    refused(
        convolution().set("/form/Convolution/period", 7),
        "`period` = 7",
    );
    refused(convolution().operands([X, &[3, 3], X]), "must broadcast");
    refused(convolution().operands([X, &[3], X]), "must broadcast");
    refused(
        convolution().operands([X, &[1, 0], X]),
        "weights' length = 0",
    );
    refused(
        convolution().operands([X, &[1, 3], &[2, 11]]),
        "result's length = 11",
    );
    refused(
        convolution().set("/shapes/0/1", 9),
        "input 0 has shape [2, 8]",
    );
    refused(gated().inputs(&[X, &[1, 3]]), "it must have 3");
    refused(
        gated().inputs(&[X, &[1, 3], &[1, 8]]),
        "input 2 has shape [1, 8]",
    );
    refused(
        gated().operands([&[1, 8], &[2, 3], X]),
        "must not be broadcast",
    );
    refused(filter().set("/form/Filter/len", 0), "`len` = 0");
    refused(
        filter().set("/form/Filter/len", 17),
        "no prime factor above 13",
    );
    refused(filter().set("/form/Filter/len", 6), "signal's length = 8");
    refused(filter().set("/form/Filter/len", 10), "have 5 bins");
    refused(filter().set("/shapes/2/1", 9), "result's length = 9");
}

#[test]
fn frames_rotations_and_mixes() {
    refused(frames().set("/form/Frames/hop", 0), "`hop` = 0");
    refused(frames().set("/form/Frames/pad", 3), "`pad` = 3");
    refused(frames().set("/shapes/2", X), "ranks must be");
    refused(frames().set("/shapes/2/0", 3), "must be [2, frames, 3]");
    refused(frames().set("/shapes/2/2", 4), "must be [2, frames, 3]");
    refused(frames().set("/shapes/2/1", 6), "past the end");
    refused(
        frames().operands([X, &[5], &[2, 5, 3]]),
        "window's length = 5",
    );
    refused(
        frames().operands([&[2, 2], &[4], &[2, 1, 3]]),
        "longer than `pad`",
    );
    refused(
        rotation().set("/form/Rotation/shape/block", 16),
        "must divide",
    );
    refused(rotation().operands([X, X, X]), "it must be [1, 8]");
    refused(rotation().set("/shapes/2/0", 3), "result has shape [3, 8]");
    refused(mix().set("/shapes/2/1", 3), "a mix has shapes");
    refused(
        mix().operands([&[2, 3, 5], &[4, 4, 5], &[2, 4, 5]]),
        "a mix has shapes",
    );
    refused(
        matmul().set("/shapes/2/1", 4),
        "a matrix product has shapes",
    );
}

#[test]
fn stage_maps() {
    refused(stages().set("/dim", 2), "has no axis 2");
    refused(stages().set("/per_pair", true), "it must be [3, 4, 2, 2]");
    refused(stages().inputs(&[&[2, 1], &[0, 2, 2]]), "has no stages");
    refused(
        stages().inputs(&[&[2, 12], &[3, 2, 2]]),
        "12 must be a power of two",
    );
    refused(
        stage_gradients().inputs(&[X, &[3, 2, 2], &[1, 8]]),
        "input 2 has shape",
    );
}

#[test]
fn splices() {
    refused(splice().set("/dim", 2), "has no axis 2");
    refused(splice().set("/inputs/1/end", 5), "5..5 must not be empty");
    refused(splice().set("/inputs/1/end", 14), "it must be [2, 9]");
    refused(splice().set("/outputs/0/end", u64::MAX), "must end by 2^31");
    refused(splice().set("/outputs", json!([])), "the outputs = 0");
    refused(splice().dtypes(&[DType::F16; 2]), "one of [F32, F64]");
}

#[test]
fn transforms_modulo_a_prime() {
    let set = |field, value: u64| ntt().set(&format!("/Ntt/ntt/limbs/0/{field}"), value);
    refused(set("modulus", 0), "0 is not an odd prime");
    refused(set("modulus", 33), "33 is not an odd prime");
    refused(set("modulus", 0xc000_0001), "I32 is too narrow");
    refused(set("root", 4), "of order 8");
    refused(set("root", 19), "below the modulus");
    refused(set("shift", 0), "the shift 0");
    refused(set("shift", 17), "the shift 17");
    refused(ntt().set("/Ntt/ntt/len", 6), "6 must be a power of two");
    refused(ntt().inputs(&[&[2, 4]]), "length = 4 must be from 8 to 8");
    refused(
        ntt().set("/Ntt/op", "Forward").inputs(&[&[2, 9]]),
        "from 1 to 8",
    );
    refused(ntt().set("/Ntt/op", "Multiply"), "it must have 2");
    refused(
        ntt().set("/Ntt/op", "Pointwise").inputs(&[X, X]),
        "must be in pairs",
    );
    refused(ntt().set("/Ntt/ntt/in_pairs", true), "256 values");
    refused(ntt().set("/Ntt/ntt/limbs", json!([])), "limbs = 0");
    refused(ntt().set("/Ntt/ntt/limbs", vec![limb(); 2]), "has 2 limbs");
    refused(ntt().set("/Ntt/limb_dim", 0), "it must have 2");
    refused(ntt().set("/Ntt/limb_dim", 1), "both name axis 1");
}

#[test]
fn other_exact_maps() {
    refused(
        elementwise().set("/Elementwise/moduli/1", 2),
        "2 is not an odd prime",
    );
    refused(
        elementwise().set("/Elementwise/limb_dim", 1),
        "it must have 8",
    );
    refused(
        elementwise().inputs(&[X, &[2, 1]]),
        "input 1 has shape [2, 1]",
    );
    let set = |field, value: u64| exact_convolution().set(&format!("/Convolution/{field}"), value);
    refused(set("len", 4), "an input's length = 8");
    refused(set("start", 8), "`start` = 8");
    refused(set("start", 1), "`output_len` = 8");
    refused(set("limbs/0/shift", 3), "shift 3 must be 1");
    refused(set("limbs/0/root", 4), "of order 8");
    refused(
        exact_convolution().set("/Convolution/limbs", vec![limb(); 2]),
        "17 twice",
    );
    refused(
        exact_convolution().set("/Convolution/limbs", vec![limb(); 4]),
        "limbs = 4",
    );
    refused(
        exact_convolution().inputs(&[X, &[1, 8]]),
        "input 1 has shape [1, 8]",
    );
    refused(
        exact_stages().inputs(&[&[2, 6]]),
        "6 must be a power of two",
    );
    refused(
        exact_stages().set("/Stages/modulus", 15),
        "15 is not an odd prime",
    );
    refused(product().set("/Product/scale", 17), "`scale` = 17");
    refused(product().set("/Product/ranks", 2), "has no axis 2");
    refused(product().inputs(&[&[29, 8][..]; 2]), "ranks = 29");
}

#[test]
fn maps_around_an_ntt() {
    refused(unary().set("/Unary/op/Scale/0", 17), "below its modulus");
    refused(
        unary().set("/Unary/op/Scale", json!([1])),
        "each limb must have one",
    );
    refused(
        permutation().set("/Unary/op/Permute/step", 2),
        "`step` = 2 must be odd",
    );
    refused(permutation().inputs(&[&[2, 6]]), "6 must be a power of two");
    refused(sum().set("/Sum/dim", 0), "both name axis 0");
    refused(sum().set("/Sum/dim", 2), "has no axis 2");
    refused(sum().inputs(&[X; 3]), "it must have 2");
    let set = |field, value: u64| conversion().set(&format!("/Conversion/{field}"), value);
    refused(set("from/1", 17), "the modulus 17 twice");
    refused(set("onto/1", 21), "21 is not an odd prime");
    refused(set("limb_dim", 2), "has no axis 2");
    refused(set("digit_len", 1), "`digit_len` = 1");
    refused(set("digit_dim", 1), "the input's digits = 8");
    let set = |field, value: u64| division().set(&format!("/Division/{field}"), value);
    refused(set("dropped", 0), "`dropped` = 0");
    refused(set("dropped", 2), "`dropped` = 2");
    refused(set("spectrum_dim", 0), "both name axis 0");
    refused(set("ntt/limbs/1/root", 9), "of order 8");
}
