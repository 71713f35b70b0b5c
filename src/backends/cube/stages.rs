//! The plugin's descriptions of stages, as the kernels take them.

use cubecl_butterfly::plugin::{self as kernels, FixedStages, LearnedStages, Rule};

use crate::map::{HadamardShape, StageMap, Zeta};

pub fn hadamard(dim: usize, shape: &HadamardShape, scale: f64) -> FixedStages {
    let base = shape.base.as_ref().map(|base| kernels::Base {
        order: base.order,
        signs: base.signs.clone(),
        transposed: base.transposed,
    });
    FixedStages {
        dim,
        block: shape.block,
        rule: Rule::Hadamard,
        base,
        scale,
    }
}

pub fn zeta_rule(zeta: Zeta) -> Rule {
    match (zeta.superset, zeta.inverse) {
        (false, false) => Rule::SubsetZeta,
        (false, true) => Rule::SubsetMobius,
        (true, false) => Rule::SupersetZeta,
        (true, true) => Rule::SupersetMobius,
    }
}

pub fn learned(map: &StageMap) -> LearnedStages {
    LearnedStages {
        dim: map.dim,
        per_pair: map.per_pair,
        decreasing: map.decreasing,
        transposed: map.transposed,
    }
}
