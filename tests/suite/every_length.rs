//! Every length from 1 to 1024, and the lengths round each longer power of two. This takes too long
//! to compile on a software GPU.

use rstest::rstest;

use crate::support::{Op::*, *};

/// A GPU compiles a kernel for each, so there the inverses take turns, each at odd and even
/// lengths and at primes.
fn ops(n: usize) -> &'static [Op] {
    match n % 6 {
        _ if is_cpu() => &[Fft, Rfft, Ifft, Irfft],
        3 => &[Fft, Rfft, Ifft, Irfft],
        4 | 5 => &[Fft, Rfft, Ifft],
        _ => &[Fft, Rfft, Irfft],
    }
}

#[rstest]
fn sixteen_lengths(
    #[values(
        1, 17, 33, 49, 65, 81, 97, 113, 129, 145, 161, 177, 193, 209, 225, 241, 257, 273, 289, 305,
        321, 337, 353, 369, 385, 401, 417, 433, 449, 465, 481, 497, 513, 529, 545, 561, 577, 593,
        609, 625, 641, 657, 673, 689, 705, 721, 737, 753, 769, 785, 801, 817, 833, 849, 865, 881,
        897, 913, 929, 945, 961, 977, 993, 1009
    )]
    first: usize,
) {
    for n in first..first + 16 {
        for &op in ops(n) {
            let call = Call::new(op, n);
            call.assert_matches_definition::<2>(&call.random_input(&[2, n]), &device());
        }
    }
}

/// The longest row that fits a tile, with or without Bluestein's padding, lies among these.
#[rstest]
fn each_side_of_a_power_of_two(#[values(11, 12, 13, 14, 15, 16)] log_n: u32) {
    let power = 1 << log_n;
    for n in [power / 8 * 7, power - 1, power + 1, power / 8 * 9] {
        for &op in ops(n) {
            let call = Call::new(op, n);
            call.assert_matches_cpu::<2>(&call.random_input(&[2, n]), &device());
        }
    }
}
