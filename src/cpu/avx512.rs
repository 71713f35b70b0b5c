//! Proofs that the processor has AVX-512.
//!
//! `pulp` has its own behind a feature, which would rebuild Burn's dependencies with it.

use std::arch::is_x86_feature_detected;

/// Exists only if the processor has AVX-512 F and DQ.
#[derive(Clone, Copy)]
pub(super) struct Avx512(());

/// Exists only if the processor also has AVX-512's 52-bit products.
#[derive(Clone, Copy)]
pub(super) struct Ifma(Avx512);

impl Avx512 {
    #[inline]
    pub fn try_new() -> Option<Self> {
        (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq"))
            .then_some(Self(()))
    }

    /// Runs `work` compiled for these instructions, as far as it is inlined.
    #[inline(always)]
    pub fn vectorize(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx512f,avx512dq")]
        fn run(work: impl FnOnce()) {
            work();
        }
        // SAFETY: `self` shows that the processor has these features.
        unsafe { run(work) }
    }
}

impl Ifma {
    #[inline]
    pub fn try_new() -> Option<Self> {
        let base = Avx512::try_new().filter(|_| is_x86_feature_detected!("avx512ifma"));
        base.map(Self)
    }

    #[inline(always)]
    pub fn base(self) -> Avx512 {
        self.0
    }

    /// Runs `work` compiled for these instructions, as far as it is inlined.
    #[inline(always)]
    pub fn vectorize(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx512f,avx512dq,avx512ifma")]
        fn run(work: impl FnOnce()) {
            work();
        }
        // SAFETY: `self` shows that the processor has these features.
        unsafe { run(work) }
    }
}

/// An array of 64 bytes that stands for a register. Unlike a register, it is aligned like its lanes.
pub(super) trait Vector: Copy {
    type Register;

    fn register(self) -> Self::Register;

    fn of(register: Self::Register) -> Self;
}

macro_rules! vectors {
    ($($array:ty => $register:ident),*) => {$(
        impl Vector for $array {
            type Register = std::arch::x86_64::$register;

            #[inline(always)]
            fn register(self) -> Self::Register {
                // SAFETY: both types have 64 bytes, and accept any bits.
                unsafe { std::mem::transmute(self) }
            }

            #[inline(always)]
            fn of(register: Self::Register) -> Self {
                // SAFETY: both types have 64 bytes, and accept any bits.
                unsafe { std::mem::transmute(register) }
            }
        }
    )*};
}

vectors!([f32; 16] => __m512, [f64; 8] => __m512d, [u32; 16] => __m512i, [u64; 8] => __m512i);

/// The [`Vector`] that `$value` gives: an expression of intrinsics that touch no memory and that
/// `$proof` covers. Within it, each `$vector` is its register.
macro_rules! intrinsics {
    ($proof:expr, |$($vector:ident),*| $value:expr) => {{
        let _: $crate::cpu::avx512::Avx512 = $proof;
        $(let $vector = $crate::cpu::avx512::Vector::register($vector);)*
        // SAFETY: the proof shows that the processor has AVX-512 F and DQ, and intrinsics that touch
        // no memory ask for nothing else.
        $crate::cpu::avx512::Vector::of(unsafe { $value })
    }};
    ($proof:expr, $value:expr) => {
        intrinsics!($proof, | | $value)
    };
}
pub(super) use intrinsics;
