//! The free choices of a call: seeded, or always the first option.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::support::generator;

pub struct Choice(Option<Xoshiro256PlusPlus>);

impl Choice {
    pub fn first() -> Self {
        Self(None)
    }

    pub fn seeded(seed: u64) -> Self {
        Self(Some(generator(seed)))
    }

    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        match &mut self.0 {
            Some(generator) => generator.random_range(range),
            None => *range.start(),
        }
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.within(0..=options.len() - 1)]
    }

    /// False is the first option.
    pub fn one_in(&mut self, count: usize) -> bool {
        self.within(1..=count) == count
    }
}
