//! The limits of the layers: their sizes, parameters, inputs and outputs.

use burn::module::Param;
use burn::tensor::Device;
use burn_butterfly::nn::*;
use rstest::rstest;

use super::{MAX_LEN, real, refused, too_long, too_many};
use crate::assert_refused_at_once;

#[rstest]
fn a_layer_size_past_the_limit(#[values(MAX_LEN + 1, usize::MAX)] n: usize) {
    let device = &Device::flex();
    // The message goes on from the `init` of the configuration's name.
    macro_rules! init_refused {
        ($argument:literal, $config:expr) => {
            refused("::init", &too_long($argument, n), || $config.init(device))
        };
    }
    init_refused!("channels", GlobalFilter1dConfig::new(n, 8));
    init_refused!("length", GlobalFilter1dConfig::new(2, n));
    init_refused!("channels", GlobalFilter2dConfig::new(n, [8, 8]));
    init_refused!("size[0]", GlobalFilter2dConfig::new(2, [n, 8]));
    init_refused!("size[1]", GlobalFilter2dConfig::new(2, [8, n]));
    init_refused!("modes", SpectralConv1dConfig::new([2, 2], n));
    init_refused!("channels[1]", SpectralConv2dConfig::new([2, n], [4, 4]));
    init_refused!("modes[2]", SpectralConv3dConfig::new([2, 2], [4, 4, n]));
    init_refused!("channels", LongConvConfig::new(n, 8));
    init_refused!("kernel_size", LongConvConfig::new(2, n));
    init_refused!("channels", NttConv1dConfig::new(n, 8));
    init_refused!("kernel_size", NttConv1dConfig::new(2, n));
    init_refused!("n_fft", MelSpectrogramConfig::new(8000, n, 4, 2));
    init_refused!("n_mels", MelSpectrogramConfig::new(8000, 8, 4, n));
    init_refused!("d_input", ButterflyLinearConfig::new(n, 8));
    init_refused!("d_output", ButterflyLinearConfig::new(8, n));
    init_refused!("blocks", ButterflyLinearConfig::new(8, 8).with_blocks(n));

    for block in [None, Some(1)] {
        let config = HadamardRotationConfig::new(n).with_block(block);
        refused("::init", &format!("`d_model` is {n}"), || {
            config.init(device)
        });
    }
    // The first resolution's window must not be built.
    let resolutions = [1 << 20, n].map(|n_fft| StftResolution::new(n_fft, 1, n_fft));
    let config = MultiResolutionStftLossConfig::new().with_resolutions(resolutions.into());
    refused("`resolutions[1]`", &too_long("n_fft", n), || {
        config.init(device)
    });
}

#[test]
fn a_parameter_of_too_many_values() {
    const N: usize = MAX_LEN;
    let device = &Device::flex();
    macro_rules! init_refused {
        ($origin:literal, $shape:expr, $config:expr) => {
            refused("::init", &too_many("elements", &$shape, $origin), || {
                $config.init(device)
            })
        };
    }
    init_refused!(
        "`length` and `channels`",
        [N / 2 + 1, N],
        GlobalFilter1dConfig::new(N, N)
    );
    init_refused!(
        "`size` and `channels`",
        [N, N / 2 + 1, N],
        GlobalFilter2dConfig::new(N, [N; 2])
    );
    init_refused!(
        "`channels` and `modes`",
        [N; 3],
        SpectralConv1dConfig::new([N; 2], N)
    );
    init_refused!(
        "`channels` and `modes`",
        [N; 4],
        SpectralConv2dConfig::new([N; 2], [N; 2])
    );
    init_refused!(
        "`channels` and `modes`",
        [N; 5],
        SpectralConv3dConfig::new([N; 2], [N; 3])
    );
    init_refused!(
        "`channels` and `kernel_size`",
        [N; 2],
        LongConvConfig::new(N, N)
    );
    init_refused!(
        "`channels` and `kernel_size`",
        [N; 2],
        NttConv1dConfig::new(N, N)
    );
    init_refused!(
        "`n_mels` and `n_fft`",
        [N, N / 2 + 1],
        MelSpectrogramConfig::new(8000, N, 1, N)
    );
    init_refused!(
        "`d_input`, `d_output` and `blocks`",
        [N / 2, N, 1, 1, 2, 2],
        ButterflyLinearConfig::new(2, N).with_blocks(N)
    );
}

#[rstest]
fn a_layer_input_of_too_many_rows(#[values(1 << 32, usize::MAX)] batch: usize) {
    let device = &Device::flex();
    macro_rules! forward_refused {
        ($layer:expr, $shape:expr, $origin:literal) => {
            let (layer, cause) = ($layer, too_many("rows", &$shape, $origin));
            refused("::forward", &cause, || layer.forward(real($shape)));
        };
    }
    forward_refused!(FourierMixConfig::new().init(), [batch, 4, 4], "`input`");
    forward_refused!(
        GlobalFilter1dConfig::new(2, 4).init(device),
        [batch, 4, 2],
        "`input`"
    );
    forward_refused!(
        GlobalFilter2dConfig::new(2, [4; 2]).init(device),
        [batch, 4, 4, 2],
        "`input`"
    );
    forward_refused!(
        SpectralConv1dConfig::new([2; 2], 2).init(device),
        [batch, 2, 4],
        "`input`"
    );
    forward_refused!(
        SpectralConv2dConfig::new([2; 2], [2; 2]).init(device),
        [batch, 2, 4, 4],
        "`input`"
    );
    forward_refused!(
        SpectralConv3dConfig::new([2; 2], [2; 3]).init(device),
        [batch, 2, 4, 4, 4],
        "`input`"
    );
    forward_refused!(
        LongConvConfig::new(2, 4).init(device),
        [batch, 2, 4],
        "`input`"
    );
    forward_refused!(
        NttConv1dConfig::new(2, 4).init(device),
        [batch, 2, 4],
        "`input`"
    );
    forward_refused!(
        ButterflyLinearConfig::new(4, 4).init(device),
        [batch, 4],
        "`input` and the stacks"
    );
    forward_refused!(
        MelSpectrogramConfig::new(8000, 8, 4, 2).init(device),
        [batch, 8],
        "`x`"
    );

    let rotation = HadamardRotationConfig::new(4).init(device);
    assert_refused_at_once("too many rows", || drop(rotation.forward(real([batch, 4]))));
    assert_refused_at_once("too many rows", || drop(rotation.inverse(real([batch, 4]))));
}

#[test]
fn a_layer_output_of_too_many_values() {
    let device = &Device::flex();
    let conv = SpectralConv1dConfig::new([1, 1024], 1).init(device);
    let cause = too_many(
        "elements",
        &[1, 1024, MAX_LEN],
        "`input` and the output channels",
    );
    refused("::forward", &cause, || conv.forward(real([1, 1, MAX_LEN])));

    let linear = ButterflyLinearConfig::new(2, 1024).init(device);
    let cause = too_many("elements", &[1 << 30, 1024], "`input` and the stacks");
    refused("::forward", &cause, || linear.forward(real([1 << 30, 2])));

    let mel = MelSpectrogramConfig::new(8000, 2, 1, 1024).init(device);
    let cause = too_many("elements", &[1, 1024, (1 << 29) + 1], "`x` and `n_mels`");
    refused("::forward", &cause, || mel.forward(real([1, 1 << 29])));
}

#[test]
fn a_layer_checks_its_later_steps_before_its_first() {
    let device = &Device::flex();
    let resolutions = vec![
        StftResolution::new(4, 4, 4),
        StftResolution::new(1 << 16, 1, 4),
    ];
    let config = MultiResolutionStftLossConfig::new().with_resolutions(resolutions);
    let (loss, x) = (config.init(device), || real([1, 1 << 21]));
    let cause = too_many(
        "elements",
        &[1, (1 << 21) + 1, 1 << 16],
        "the frames of `x`",
    );
    refused("::forward", &cause, || loss.forward(x(), x()));
    refused("::forward_terms", &cause, || loss.forward_terms(x(), x()));

    let config = NttConv1dConfig::new(1, 2).with_modulus(65_537);
    let conv = config.init(device);
    let cause = "`input` of length 65536 is too long; with 2 taps and modulus 65537 it must be at most 65535";
    refused("::forward", cause, || conv.forward(real([1, 1, 1 << 16])));
    assert_eq!(conv.forward(real([1, 1, 65_535])).dims(), [1, 1, 65_535]);
}

#[test]
fn weights_that_are_views_of_too_many_values() {
    let cause = too_many("elements", &[2, 1 << 40], "`weight`");
    let call = || long_conv(real([1, 2, 4]), real([2, 1 << 40]), None, None, None);
    refused("long_conv", &cause, call);

    let mut conv = SpectralConv1dConfig::new([2, 2], 2).init(&Device::flex());
    let shape = [2, 2, 1 << 40];
    [conv.weight_re, conv.weight_im] = [(); 2].map(|()| Param::from_tensor(real(shape)));
    let cause = too_many("elements", &shape, "`weight_re`");
    refused("::forward", &cause, || conv.forward(real([1, 2, 4])));
}
