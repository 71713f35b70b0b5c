//! Transforms of radix-2 stages that leave each value where it was: Hadamard, zeta and butterfly.

mod dense;
mod exact;
mod fixed;
mod gradient;
mod learned;
mod pass;
mod product;
mod stacks;
mod table;

pub use self::{
    exact::exact_stages,
    fixed::{Base, Diagonal, FixedStages, diagonal_gradient, fixed_stages},
    learned::{LearnedStages, learned_gradients, learned_stages},
    product::exact_product,
};
