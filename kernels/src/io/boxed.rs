//! A kernel argument that the host keeps on the heap.

use std::ops::{Deref, DerefMut};

use cubecl::prelude::*;

/// To a kernel it is a `T`.
///
/// A `Sequence` has room for five arguments in place, and each launch moves its arguments many times.
/// With arrays in nested sequences, a launch would copy tens of kilobytes.
pub struct Boxed<T>(T);

impl<T> Deref for Boxed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Boxed<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: CubeType> CubeType for Boxed<T> {
    type ExpandType = T::ExpandType;
}

impl<T: LaunchArg> LaunchArg for Boxed<T> {
    type RuntimeArg = Box<T::RuntimeArg>;
    type CompilationArg = Box<T::CompilationArg>;

    fn register(arg: Self::RuntimeArg, launcher: &mut KernelLauncher) -> Self::CompilationArg {
        Box::new(T::register(*arg, launcher))
    }

    fn expand(arg: &Self::CompilationArg, builder: &mut KernelBuilder) -> T::ExpandType {
        T::expand(arg, builder)
    }
}
