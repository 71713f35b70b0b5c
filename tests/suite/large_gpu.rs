//! What needs a CUDA device with 40 GB of memory.

use burn::tensor::{Device, Tensor};
use burn_butterfly::{Norm, hadamard};

use crate::support::{Op::*, *};

#[test]
#[ignore = "needs a CUDA device with 40 GB of memory"]
fn offsets_past_32_bits_reach_the_right_rows() {
    let (device, n, rows) = (Device::cuda(0), 4096, (1 << 20) + 3);
    let row = random(&[1, n], 1);
    let x = upload::<2>(&row, &device).expand([rows, n]);

    // The second transform also reads from past 2^32.
    let spectrum = hadamard::fwht(x, -1, Norm::Backward);
    let restored = hadamard::ifwht(spectrum.clone(), -1, Norm::Backward);
    let expected = Call::new(Fwht, n).on_cpu(std::slice::from_ref(&row));
    for index in [0, 1 << 19, 1 << 20, rows - 1] {
        let pick = |x: &Tensor<2>| [download(x.clone().narrow(0, index, 1))];
        assert_close(&pick(&spectrum), &expected, TOLERANCE, "spectrum");
        assert_close(
            &pick(&restored),
            std::slice::from_ref(&row),
            TOLERANCE,
            "restored",
        );
    }
}
