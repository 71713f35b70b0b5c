//! Running one random program. Its choices depend only on its seed, so it is the same on any device.

use std::fmt::Write;

use burn::tensor::{Device, Tensor};
use ndarray::ArrayD;

use super::steps;
use crate::catalogue::Choice;
use crate::support::{download, random, upload};

/// Axes of length 1, and lengths that suit vectors of every size.
const SIDES: [usize; 10] = [1, 1, 1, 2, 3, 4, 6, 8, 16, 32];

/// What a program leaves: every tensor that it still holds, and the gradients of its inputs.
pub struct Outcome {
    pub arrays: Vec<(String, ArrayD<f64>)>,
    /// The error that its dtypes allow.
    pub tolerance: f64,
    /// Its steps, for a reader.
    pub listing: String,
}

/// A program while it runs.
pub struct Program {
    pub choice: Choice,
    pub device: Device,
    pub tolerance: f64,
    /// Whether a tensor may have rows that overlap.
    pub has_frames: bool,
    /// The results that later steps may use.
    held: Vec<Tensor<3>>,
    /// The inputs, if the program has gradients.
    leaves: Vec<Tensor<3>>,
    listing: String,
}

impl Outcome {
    pub fn of(seed: usize, device: &Device) -> Self {
        let mut choice = Choice::seeded(seed as u64);
        let mut program = Program {
            device: match choice.one_in(3) {
                true => device.clone(),
                false => device.clone().autodiff(),
            },
            choice,
            tolerance: 1e-4,
            has_frames: false,
            held: Vec::new(),
            leaves: Vec::new(),
            listing: String::new(),
        };
        let shape = [(); 3].map(|()| program.choice.pick(&SIDES));
        let first = program.input(shape);
        program.held.push(first);
        for _ in 0..program.choice.within(3..=12) {
            let x = program.operand();
            program.note(format_args!("\n{:?}:", x.dims()));
            let result = steps::any(&mut program, x);
            program.held.push(result);
            // A flush ends a fused block, so that the next one starts from buffers.
            if program.choice.one_in(6) {
                program.note(format_args!("flush"));
                device.flush().unwrap();
            }
        }
        program.finish()
    }
}

impl Program {
    pub fn note(&mut self, what: std::fmt::Arguments) {
        write!(self.listing, "{what} ").unwrap();
    }

    /// Values that are not differentiated.
    pub fn constant(&mut self, shape: [usize; 3]) -> Tensor<3> {
        let seed = self.choice.within(0..=1 << 20) as u64;
        upload(&random(&shape, seed), &self.device)
    }

    /// A new input of this shape, which may be a transposed or a cut view of its buffer.
    pub fn input(&mut self, shape: [usize; 3]) -> Tensor<3> {
        let (mut stored, [a, b]) = (shape, self.choice.pick(&[[0, 0], [1, 2], [0, 2], [0, 1]]));
        stored.swap(a, b);
        let (cut, spare) = (
            self.choice.within(1..=2),
            self.choice.pick(&[0, 0, 0, 1, 2, 4]),
        );
        let len = stored[cut];
        stored[cut] += spare;
        self.note(format_args!(
            "<input {stored:?} cut on {cut} to {len}, swapped {a} {b}>"
        ));
        let mut x = self.constant(stored);
        if self.device.is_autodiff() {
            x = x.require_grad();
            self.leaves.push(x.clone());
        }
        // An upload may pad its rows, and a computed tensor does not.
        if self.choice.one_in(2) {
            x = x * 0.9;
        }
        if spare > 0 {
            x = x.narrow(cut, 0, len);
        }
        if a != b { x.swap_dims(a, b) } else { x }
    }

    /// A second operand that broadcasts with `shape`: an earlier result if one suits, or an input.
    pub fn partner(&mut self, shape: [usize; 3]) -> Tensor<3> {
        let broadcasts = |x: &Tensor<3>| {
            let mut sides = x.dims().into_iter().zip(shape);
            sides.all(|(own, other)| own == other || own.min(other) == 1)
        };
        match self.held.iter().rposition(broadcasts) {
            Some(index) if !self.choice.one_in(3) => self.take_or_keep(index),
            _ => {
                let shape = shape.map(|side| match self.choice.one_in(5) {
                    true if side == 1 => 4,
                    true => 1,
                    false => side,
                });
                self.input(shape)
            }
        }
    }

    /// Mostly the latest result, so that steps form chains.
    fn operand(&mut self) -> Tensor<3> {
        let last = self.held.len() - 1;
        let index = match self.choice.one_in(4) {
            true => self.choice.within(0..=last),
            false => last,
        };
        self.take_or_keep(index)
    }

    /// A tensor that the program lets go of may be overwritten in place.
    fn take_or_keep(&mut self, index: usize) -> Tensor<3> {
        let is_kept = self.choice.one_in(3);
        self.note(format_args!("<held {index}, kept: {is_kept}>"));
        match is_kept {
            true => self.held[index].clone(),
            false => self.held.remove(index),
        }
    }

    fn finish(mut self) -> Outcome {
        let (held, mut arrays) = (std::mem::take(&mut self.held), Vec::new());
        if self.device.is_autodiff() {
            let term = |x: &Tensor<3>| (x.clone() * self.constant(x.dims())).flatten(0, 2);
            let terms: Tensor<1> = Tensor::cat(held.iter().map(term).collect(), 0);
            let gradients = terms.backward();
            let leaves = self.leaves.iter().enumerate();
            arrays.extend(leaves.filter_map(|(index, leaf)| {
                let gradient = download(leaf.grad(&gradients)?);
                Some((format!("the gradient of input {index}"), gradient))
            }));
        }
        let results = held.into_iter().enumerate();
        arrays.extend(results.map(|(index, x)| (format!("result {index}"), download(x))));
        Outcome {
            arrays,
            tolerance: self.tolerance,
            listing: self.listing,
        }
    }
}
