//! A Fourier transform, a filter or a layer refuses a size past its limits before it allocates.

use burn::tensor::{Device, Tensor};
use burn_butterfly::{Norm, fft};

use crate::assert_refused_at_once;

#[test]
fn a_length_past_the_limit() {
    let x = Tensor::<1>::ones([4], &Device::flex());
    assert_refused_at_once("rfft: `n` = 134217729 must be from 1 to 2^27", || {
        fft::rfft(x, 0, Some((1 << 27) + 1), Norm::Backward);
    });
}
