//! Small calls, back to back, beside the least that a call of Burn's own costs the host.

use burn::module::Module;
use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::ComplexTensor;
use burn_butterfly::nn::HadamardRotationConfig;
use burn_butterfly::stft::{StftConfig, istft};

use super::programs::log_mel;
use super::workload::{Readable, Workload, host_noise};
use super::{Case, Small};

pub fn workload(case: &Case, work: Small, device: &Device) -> Workload {
    let (place, signal) = (
        Place(device.clone(), case.dtype),
        host_noise([1, case.len]).cast(case.dtype),
    );
    match work {
        Small::Flip => place.workload(move |place| {
            let x = place.of(&signal);
            move || x.clone().flip([1])
        }),
        Small::Rotation => {
            let rotation = HadamardRotationConfig::new(case.len).init(&Device::flex());
            place.workload(move |place| {
                let (rotation, x) = (rotation.clone().to_device(&place.0), place.of(&signal));
                move || rotation.forward(x.clone())
            })
        }
        Small::LogMel => place.workload(move |place| {
            let (log_mel, x) = (log_mel(&place.0), place.of(&signal));
            move || log_mel(x.clone())
        }),
        Small::Istft => {
            let [re, im] = [(); 2].map(|()| host_noise([1, 201, case.len / 160 + 1]));
            let window = host_noise([400]) / 4.0 + 0.75;
            place.workload(move |place| {
                let spectra = ComplexTensor::from_parts(place.of(&re), place.of(&im));
                let (window, config) = (place.of(&window), StftConfig::new(400, 160));
                move || istft(spectra.clone(), window.clone(), &config, None)
            })
        }
    }
}

/// Where a call's inputs go, and their dtype there.
struct Place(Device, DType);

impl Place {
    fn of<const D: usize>(&self, x: &Tensor<D>) -> Tensor<D> {
        Tensor::from_data(x.to_data(), (&self.0, self.1))
    }

    fn workload<const D: usize, F: Fn() -> Tensor<D> + 'static>(
        &self,
        prepare: impl Fn(&Self) -> F + 'static,
    ) -> Workload {
        let call = prepare(self);
        let expected = move || vec![prepare(&Self(Device::flex(), DType::F64))()];
        Workload::new(move || vec![call()], Readable::read, expected)
    }
}
