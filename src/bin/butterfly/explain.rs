//! `butterfly explain`.

use std::io::{Write, stdout};

use crate::{Outcome, cases::Case, target::Target};

pub fn print(target: &Target, case: &Case) -> Outcome<()> {
    let workload = case.workload(target, 1)?;
    target.wait();
    burn_butterfly::cache::clear(&target.device);
    // A recipe depends on the layouts and on what Burn fuses, which only a real call settles.
    let _outputs = workload.run();
    target.wait();

    let out = &mut stdout().lock();
    let (name, shape, dtype) = (&case.name, case.shape, case.dtype.name());
    writeln!(
        out,
        "{name}: {dtype} {shape:?} on {} ({})",
        target.name(),
        target.backend
    )?;
    #[cfg(feature = "_gpu")]
    if let Some(gpu) = &target.gpu {
        return print_recipes(out, gpu);
    }
    Ok(writeln!(
        out,
        "The CPU path has no recipe and no profile. It transforms whole rows, on several threads."
    )?)
}

#[cfg(feature = "_gpu")]
fn print_recipes(out: &mut impl Write, gpu: &crate::gpu::Gpu) -> Outcome<()> {
    writeln!(out, "Profile: {}", gpu.profile_name)?;
    let mut recipes = gpu.state.recipes();
    // A plan also keeps a recipe with open ends, which never runs.
    recipes.retain(|recipe| recipe.buffers.iter().any(|buffer| buffer.is_operand()));
    if recipes.is_empty() {
        writeln!(out, "It launches none of this library's kernels.")?;
    }
    for recipe in recipes {
        writeln!(out, "\n{recipe}\n{} bytes moved", recipe.bytes_moved())?;
        if recipe.decisions.is_empty() {
            writeln!(out, "Chosen by a rule; no entry of a profile applies to it")?;
        }
        for decision in &recipe.decisions {
            let chooser = if decision.is_from_entry {
                "the profile's entry"
            } else {
                "a rule"
            };
            writeln!(
                out,
                "Chosen by {chooser}, for {}:\n   {}",
                decision.subject, decision.choice
            )?;
        }
    }
    Ok(())
}
