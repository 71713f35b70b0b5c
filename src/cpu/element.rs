//! The element types that the CPU path accepts.

/// A float that the transforms accept: `f32` or `f64`. The trait is sealed.
pub trait Real: sealed::Real {}

/// An integer that the NTT accepts: `i32`, `u32`, `i64` or `u64`. The trait is sealed.
pub trait Word: sealed::Word {}

mod sealed {
    pub trait Real: rustfft::FftNum + Default + bytemuck::Pod {
        #[doc(hidden)]
        fn rounded(value: f64) -> Self;

        #[doc(hidden)]
        fn widened(self) -> f64;

        /// The vector code differs by type, so it is reached through the type.
        #[doc(hidden)]
        fn hadamard_row(input: &[Self], output: &mut [Self], scale: Self);
    }

    pub trait Word: Copy + Default + Send + Sync + 'static {
        #[doc(hidden)]
        const IS_SIGNED: bool;

        /// The value modulo 2^64.
        #[doc(hidden)]
        fn wrapped(self) -> u64;

        #[doc(hidden)]
        fn from_residue(residue: u32) -> Self;
    }
}

macro_rules! reals {
    ($($float:ty),*) => {$(
        impl Real for $float {}

        impl sealed::Real for $float {
            #[inline(always)]
            fn rounded(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn widened(self) -> f64 {
                self.into()
            }

            fn hadamard_row(input: &[Self], output: &mut [Self], scale: Self) {
                super::hadamard::transform_row(input, output, scale);
            }
        }
    )*};
}

macro_rules! words {
    ($($integer:ty),*) => {$(
        impl Word for $integer {}

        impl sealed::Word for $integer {
            const IS_SIGNED: bool = Self::MIN != 0;

            #[inline(always)]
            fn wrapped(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn from_residue(residue: u32) -> Self {
                residue as Self
            }
        }
    )*};
}

reals!(f32, f64);
words!(i32, u32, i64, u64);
