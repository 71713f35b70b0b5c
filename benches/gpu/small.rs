//! Small calls, back to back, beside the least that a call of Burn's own costs the host.

use burn::module::Module;
use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::ComplexTensor;
use burn_butterfly::nn::HadamardRotationConfig;
use burn_butterfly::stft::{StftConfig, istft};

use crate::cases::{Case, Small};
use crate::ours::{
    Checked, first_call, hash_tensors, host_noise, relative_error, time_calls, values,
};
use crate::programs::log_mel;

/// Times `work` on `device`, or else checks it.
enum Task<'a> {
    Time(&'a mut f64),
    Check(&'a mut Option<Checked>),
}

pub fn time(case: &Case, work: Small, device: &Device) -> f64 {
    let mut ms = f64::NAN;
    run(case, work, device, Task::Time(&mut ms));
    ms
}

pub fn check(case: &Case, work: Small, device: &Device) -> Checked {
    let mut checked = None;
    run(case, work, device, Task::Check(&mut checked));
    checked.expect("a check has a result")
}

fn run(case: &Case, work: Small, device: &Device, task: Task) {
    let signal = host_noise([1, case.len]).cast(case.dtype);
    match work {
        Small::Flip => task.on(case, device, |place| {
            let x = place.of(&signal);
            move || x.clone().flip([1])
        }),
        Small::Rotation => {
            let rotation = HadamardRotationConfig::new(case.len).init(&Device::flex());
            task.on(case, device, |place| {
                let (rotation, x) = (rotation.clone().to_device(&place.0), place.of(&signal));
                move || rotation.forward(x.clone())
            });
        }
        Small::LogMel => task.on(case, device, |place| {
            let (log_mel, x) = (log_mel(&place.0), place.of(&signal));
            move || log_mel(x.clone())
        }),
        Small::Istft => {
            let [re, im] = [(); 2].map(|()| host_noise([1, 201, case.len / 160 + 1]));
            let window = host_noise([400]) / 4.0 + 0.75;
            task.on(case, device, |place| {
                let spectra = ComplexTensor::from_parts(place.of(&re), place.of(&im));
                let (window, config) = (place.of(&window), StftConfig::new(400, 160));
                move || istft(spectra.clone(), window.clone(), &config, None)
            });
        }
    }
}

/// Where a call's inputs go, and their dtype there.
struct Place(Device, DType);

impl Place {
    fn of<const D: usize>(&self, x: &Tensor<D>) -> Tensor<D> {
        Tensor::from_data(x.to_data(), (&self.0, self.1))
    }
}

impl Task<'_> {
    fn on<const D: usize, F: Fn() -> Tensor<D>>(
        self,
        case: &Case,
        device: &Device,
        prepare: impl Fn(&Place) -> F,
    ) {
        let call = prepare(&Place(device.clone(), case.dtype));
        match self {
            Self::Time(ms) => *ms = time_calls(case, device, call),
            Self::Check(checked) => {
                let (output, first_call_ms) = first_call(device, call);
                let on_the_cpu = Place(Device::flex(), DType::F64);
                let (found, expected) = (on_the_cpu.of(&output), prepare(&on_the_cpu)());
                *checked = Some(Checked {
                    error: relative_error(&values([found]), &values([expected])),
                    first_call_ms,
                    peak_bytes: None,
                    hash: hash_tensors(&[output]),
                });
            }
        }
    }
}
