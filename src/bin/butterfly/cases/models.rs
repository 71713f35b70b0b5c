//! The cases on layers, through Burn.

use burn::module::Param;
use burn::tensor::{Device, Tensor};
use burn_butterfly::nn::{SpectralConv2d, SpectralConv2dConfig};

use super::Case;
use super::workload::{Readable, Workload, noise, on_cpu};

/// The frequencies that are kept along each axis.
const MODES: [usize; 2] = [32, 16];

/// The weights' gradient sums over the batch, so the whole of each result is checked.
pub fn workload(case: &Case, trains: bool, device: &Device) -> Workload {
    let channels = case.shape[1];
    let weights = [channels, channels, MODES[0], MODES[1]];
    let inputs = [case.shape, weights, weights].map(|shape| noise(shape, device));
    // The gradient of a plain sum has one mode, so the check squares the output.
    let (timed, checked) = (
        call(trains, &inputs, |output| output),
        call(trains, &inputs, Tensor::<4>::square),
    );
    let expected = move || {
        call(
            trains,
            &inputs.map(|x| on_cpu(x.into_data())),
            Tensor::<4>::square,
        )()
    };
    Workload::new(timed, Readable::read, expected).checked_by(checked)
}

/// The output, and when it trains the gradients of the sum of its `loss`.
fn call(
    trains: bool,
    [x, re, im]: &[Tensor<4>; 3],
    loss: fn(Tensor<4>) -> Tensor<4>,
) -> impl Fn() -> Vec<Tensor<4>> + use<> {
    let lifted = move |x: &Tensor<4>| match trains {
        true => Tensor::from_inner(x.clone()).require_grad(),
        false => x.clone(),
    };
    let (x, channels) = (x.clone(), x.dims()[1]);
    let mut layer: SpectralConv2d =
        SpectralConv2dConfig::new([channels; 2], MODES).init(&x.device());
    layer.weight_re = Param::from_tensor(lifted(re));
    layer.weight_im = Param::from_tensor(lifted(im));
    move || {
        let x = lifted(&x);
        let output = layer.forward(x.clone());
        if !trains {
            return vec![output];
        }
        let gradients = loss(output.clone()).backward();
        let leaves = [x, layer.weight_re.val(), layer.weight_im.val()];
        let gradient = |leaf: Tensor<4>| leaf.grad(&gradients).expect("each leaf is tracked");
        [output.inner()]
            .into_iter()
            .chain(leaves.map(gradient))
            .collect()
    }
}
