//! The checked operands of a convolution, for whichever method runs it.

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{ConvolutionSpec, check_arrays, check_len, compute_type, rows::broadcast};
use crate::{Error, plan};

/// The longest full convolution. Shifted any further, a 32-bit position could wrap into the signal.
const MAX_SHIFT: usize = 1 << 29;

/// An array and the gate that may follow it, broadcast to the other operands' rows.
pub struct Factor {
    pub parts: Vec<TensorHandle>,
    /// Whether it is taken backwards.
    pub reversed: bool,
}

/// Unless the signal is periodic, the kernel is the shorter of the two inputs.
pub struct Operands {
    pub signal: Factor,
    pub kernel: Factor,
    pub output: Factor,
    pub lens: plan::Convolution,
    pub compute: ElemType,
}

impl Operands {
    pub fn new(
        client: &Client,
        spec: &ConvolutionSpec,
        arrays: [&[TensorHandle]; 3],
    ) -> Result<Self, Error> {
        check_arrays(client, arrays.into_iter().flatten())?;
        if arrays.iter().any(|parts| !(1..=2).contains(&parts.len())) {
            return Err(Error::Arrays(
                "an operand is an array and at most one gate".into(),
            ));
        }
        if spec.offset.unsigned_abs() > MAX_SHIFT
            || !(1..=MAX_SHIFT).contains(&spec.period.unwrap_or(1))
        {
            return Err(Error::Arrays(format!(
                "{spec:?} needs an offset within 2^29 of 0, and a period from 1 to 2^29"
            )));
        }
        let [signal, kernel, output] = broadcast(arrays, spec.dim);
        let factor = |parts, reversed| Factor { parts, reversed };
        let mut signal = factor(signal, false);
        let mut kernel = factor(kernel, spec.reversed_kernel);
        let output = factor(output, spec.reversed_output);
        let len = |factor: &Factor| factor.parts[0].shape().get(spec.dim).copied().unwrap_or(0);
        if spec.period.is_none() && len(&kernel) > len(&signal) {
            std::mem::swap(&mut signal, &mut kernel);
        }
        for factor in [&signal, &kernel, &output] {
            check_len(len(factor))?;
            compute_type(client, factor.parts[0].dtype)?;
        }
        Ok(Self {
            lens: plan::Convolution {
                signal: len(&signal),
                kernel: len(&kernel),
                output: len(&output),
                offset: spec.offset,
                periodic: spec.period.is_some(),
            },
            compute: compute_type(client, output.parts[0].dtype)?,
            signal,
            kernel,
            output,
        })
    }
}
