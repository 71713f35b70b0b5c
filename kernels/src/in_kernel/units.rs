//! Refusing a kernel whose cubes are not the plan's.

use cubecl::prelude::*;

/// An argument that holds nothing on the device, and fails the compilation unless the cube is a
/// line of so many units. Any further unit would index past shared memory and the tables.
#[derive(CubeType)]
pub struct Units {}

impl LaunchArg for Units {
    /// `None` if any cube will do.
    type RuntimeArg = Option<u32>;
    /// What is wrong, if anything.
    type CompilationArg = Option<String>;

    // A panic here would leave the arguments so far behind, for this thread's next launch.
    fn register(units: Option<u32>, launcher: &mut KernelLauncher) -> Option<String> {
        let (units, cube) = (units?, launcher.settings.cube_dim);
        let shape = [cube.x, cube.y, cube.z];
        (shape != [units, 1, 1]).then(|| {
            format!("CubeTransform: the cube is {shape:?}; it must be the plan's `cube_dim`, [{units}, 1, 1]")
        })
    }

    fn expand(refusal: &Option<String>, builder: &mut KernelBuilder) -> UnitsExpand {
        if let Some(refusal) = refusal {
            builder.scope.push_error(refusal);
        }
        UnitsExpand {}
    }
}
