//! What a case is timed beside.

use burn::tensor::{DType, Distribution, Tensor};

use crate::cases::{Case, Work, plain::random_parts};
use crate::{Outcome, target::Target, timing::Sampling};

pub struct Peers<'a> {
    target: &'a Target,
    sampling: Sampling,
    #[cfg(feature = "cuda")]
    cuda: Option<crate::cuda::Cuda>,
}

impl<'a> Peers<'a> {
    pub fn new(target: &'a Target, sampling: Sampling) -> Outcome<Self> {
        Ok(Self {
            target,
            sampling,
            #[cfg(feature = "cuda")]
            cuda: (target.backend == crate::target::Backend::Cuda)
                .then(|| crate::cuda::Cuda::new(sampling))
                .transpose()?,
        })
    }

    /// The time of one copy of the case's data.
    pub fn copy(&self, case: &Case) -> Outcome<f64> {
        #[cfg(feature = "cuda")]
        if let Some(cuda) = &self.cuda {
            return cuda.copy(case);
        }
        Ok(copy_through_burn(case, self.target, self.sampling))
    }

    /// `None` if cuFFT does not load, or cannot do the case.
    #[cfg_attr(
        not(feature = "cuda"),
        allow(unused_variables, reason = "this build has no CUDA")
    )]
    pub fn cufft(&self, case: &Case, figure: Figure) -> Outcome<Option<f64>> {
        #[cfg(feature = "cuda")]
        if let Some(cuda) = &self.cuda {
            return cuda.cufft(case, figure);
        }
        Ok(None)
    }

    /// The time of burn-signal, which has only real f32 transforms of one power-of-two length.
    pub fn burn_signal(&self, case: &Case) -> Option<f64> {
        let (
            dim,
            Self {
                target, sampling, ..
            },
        ) = (case.last_dim(), self);
        let is_real = matches!(case.work, Work::Rfft | Work::Irfft);
        let served =
            is_real && !case.has_own_batch() && case.dims.len() == 1 && case.dtype == DType::F32;
        (served && case.len.is_power_of_two()).then(|| {
            match &random_parts(case, &target.device)[..] {
                [re, im] => sampling.through_burn(case, target, || {
                    burn::signal::irfft(re.clone(), im.clone(), dim, None)
                }),
                x => sampling
                    .through_burn(case, target, || burn::signal::rfft(x[0].clone(), dim, None)),
            }
        })
    }
}

/// What to find out about a peer.
#[derive(Clone, Copy, PartialEq)]
pub enum Figure {
    /// In milliseconds.
    Time,
    /// The relative L2 error of the first item, against the CPU path in f64.
    Error,
}

/// Burn has no copy, but a negation reads and writes as much. It takes as many tensors as the case's
/// input has parts, so that no buffer is larger than those.
pub fn copy_through_burn(case: &Case, target: &Target, sampling: Sampling) -> f64 {
    let parts = if case.work == Work::Fft { 2 } else { 1 };
    let len = (case.bytes() / parts).div_ceil(size_of::<f32>());
    let part = |_| Tensor::<1>::random([len], Distribution::Default, &target.device);
    let parts = Vec::from_iter((0..parts).map(part));
    target.wait();
    sampling.through_burn(case, target, || {
        Vec::from_iter(parts.iter().map(|part| part.clone().neg()))
    })
}
