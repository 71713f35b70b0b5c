//! The example's training, over servers and on one device.

use burn::tensor::Device;
use rstest::rstest;

use crate::train::train;
use crate::{assert_close, process};

/// Too few to converge, so that a lost or misweighted share would still show.
const STEPS: usize = 4;

#[rstest]
#[case::equal_shares(2)]
#[case::unequal_shares(3)]
fn servers_learn_the_weights_that_one_device_does(#[case] count: usize) {
    let (_servers, devices): (Vec<_>, Vec<_>) = (0..count).map(|_| process::start()).unzip();
    let [found, expected] = [devices, vec![Device::flex()]].map(|devices| {
        let mut losses = Vec::new();
        let model = train(&devices, STEPS, |loss| losses.push(loss)).unwrap();
        assert!(losses[STEPS - 1] < losses[0] / 2.0, "{losses:?}");
        let [re, im] = [model.weight_re, model.weight_im].map(|part| part.val().into_data());
        [re, im, losses[..].into()]
    });
    for (found, expected) in found.iter().zip(&expected) {
        assert_close(found, expected, 1e-5);
    }
}
