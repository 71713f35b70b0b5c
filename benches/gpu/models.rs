//! The cases on layers, through Burn.

use burn::module::Param;
use burn::tensor::{Device, Distribution, Tensor};
use burn_butterfly::nn::{SpectralConv2d, SpectralConv2dConfig};

use crate::cases::Case;
use crate::ours::{Checked, first_call, hash_tensors, on_cpu, relative_error, time_calls, values};

/// The frequencies that are kept along each axis.
const MODES: [usize; 2] = [32, 16];

fn inputs(case: &Case, device: &Device) -> [Tensor<4>; 3] {
    let random = |shape| Tensor::<4>::random(shape, Distribution::Uniform(-1.0, 1.0), device);
    let channels = case.shape[1];
    let weights = [channels, channels, MODES[0], MODES[1]];
    [case.shape, weights, weights].map(random)
}

pub fn time(case: &Case, trains: bool, device: &Device) -> f64 {
    time_calls(
        case,
        device,
        call(trains, &inputs(case, device), |output| output),
    )
}

/// The weights' gradient sums over the batch, so the whole of each result is checked.
pub fn check(case: &Case, trains: bool, device: &Device) -> Checked {
    let inputs = inputs(case, device);
    // The gradient of a plain sum has one mode, so the check squares the output.
    let (outputs, first_call_ms) = first_call(device, call(trains, &inputs, Tensor::<4>::square));

    let to_cpu = |x: &Tensor<4>| on_cpu(x.clone().into_data());
    let expected = call(trains, &inputs.each_ref().map(to_cpu), Tensor::<4>::square)();
    let error = |(found, expected)| relative_error(&values([to_cpu(found)]), &values([expected]));
    let errors = outputs.iter().zip(expected).map(error).map(f64::abs);
    Checked {
        error: errors.max_by(f64::total_cmp).expect("a case has an output"),
        first_call_ms,
        peak_bytes: None,
        hash: hash_tensors(&outputs),
    }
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
