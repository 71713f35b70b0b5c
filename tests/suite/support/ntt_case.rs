//! One number-theoretic transform, with what the tests need to check it.

use std::iter::zip;

use burn::tensor::{DType, Device};
use burn_butterfly::cpu;
use burn_butterfly::ntt::{Kind, Ntt, NttConfig, Order};
use ndarray::{ArrayD, Axis};

use super::host_device;
use super::modular::*;

pub const KINDS: [Kind; 3] = [Kind::Cyclic, Kind::Negacyclic, Kind::Coset(u64::MAX - 1)];
pub const ORDERS: [Order; 2] = [Order::Natural, Order::BitReversed];
pub const WORDS: [DType; 4] = [DType::I32, DType::U32, DType::I64, DType::U64];

/// The primes that are 1 modulo 128 and nearest to 2^30, 2^31, 2^32, 2^62, 2^63 and 2^64, on each
/// side; then Goldilocks, and those beside 2^60.
pub const BOUNDARY_FIELDS: [Field; 14] = [
    (0x3fff_fe81, 3),
    (0x4000_0081, 10),
    (0x7fff_fe01, 10),
    (0x8000_0081, 3),
    (0xffff_fd81, 5),
    (0x1_0000_0181, 3),
    (0x3fff_ffff_ffff_ec81, 3),
    (0x4000_0000_0000_0181, 3),
    (0x7fff_ffff_ffff_f081, 14),
    (0x8000_0000_0000_1e81, 3),
    (0xffff_ffff_ffff_fc01, 5),
    GOLDILOCKS_FIELD,
    (0xfff_ffff_ffff_f601, 10),
    (0x1000_0000_0000_1081, 3),
];

/// The largest prime of each class of arithmetic that is 1 modulo 2^23.
pub const CLASS_FIELDS: [Field; 8] = [
    (0x3b80_0001, 3),
    (0x7f00_0001, 3),
    (0xfd80_0001, 5),
    (0x3fff_ffff_fa00_0001, 3),
    (0x7fff_ffff_f900_0001, 3),
    (0xffff_ffff_ff00_0001, 43),
    GOLDILOCKS_FIELD,
    (0xfff_ffff_fd00_0001, 3),
];

/// The dtypes that hold p - 1, the narrowest first.
pub fn words_for(p: u64) -> impl Iterator<Item = DType> {
    let holds = move |&dtype: &DType| i128::from(p - 1) <= *word_range(dtype).end();
    WORDS.into_iter().filter(holds)
}

#[derive(Clone, Copy, Debug)]
pub struct NttCase {
    pub field: Field,
    pub n: usize,
    pub kind: Kind,
    pub order: Order,
}

impl NttCase {
    pub fn new(field: Field, n: usize, kind: Kind, order: Order) -> Self {
        Self {
            field,
            n,
            kind,
            order,
        }
    }

    pub fn ntt(self) -> Ntt {
        let config = NttConfig::new(self.n, self.field.0);
        config
            .with_kind(self.kind)
            .with_order(self.order)
            .init()
            .unwrap()
    }

    /// The narrowest dtype that serves.
    pub fn dtype(self) -> DType {
        words_for(self.field.0).next().unwrap()
    }

    /// By the O(n²) definition.
    pub fn spectrum(self, x: &ArrayD<u64>, axis: Axis) -> ArrayD<u64> {
        let natural = transform(x, axis, self.kind, self.field);
        match self.order {
            Order::Natural => natural,
            _ => bit_reversed(&natural, axis),
        }
    }

    /// By the O(n²) definition.
    pub fn product(self, a: &ArrayD<u64>, b: &ArrayD<u64>, axis: Axis) -> ArrayD<u64> {
        product(a, b, axis, self.kind, self.field.0)
    }

    /// Checks both directions on one row of any length: two bins against the definition, and on a
    /// GPU all of them against the CPU path.
    pub fn check_transforms(self, device: &Device) {
        let (Self { field, n, kind, .. }, ntt) = (self, self.ntt());
        let x = self.row(1);
        let on_device = ntt.forward(upload_as::<2>(&x, device, self.dtype()), 1);
        let spectrum = download(on_device.clone());
        if *device != host_device() {
            assert_same(
                &spectrum,
                &cpu::ntt::forward(&ntt, &x, 1),
                &format!("{self:?}"),
            );
        }
        for k in [n / 3, n - 1] {
            let index = match self.order {
                Order::Natural => k,
                _ => reverse_bits(k, n),
            };
            let expected = self.value(&x, point_of_bin(k, n, kind, field));
            assert_eq!(spectrum[[0, index]], expected, "bin {k} of {self:?}");
        }
        let restored = download(ntt.inverse(on_device, 1));
        assert_same(&restored, &x, &format!("inverse of {self:?}"));
    }

    /// Checks the product of two rows of any length: its value at one point, and on a GPU all of it
    /// against the CPU path.
    pub fn check_product(self, device: &Device) {
        let (Self { field, n, kind, .. }, ntt) = (self, self.ntt());
        let [a, b] = [1, 2].map(|seed| self.row(seed));
        let tensor = |x| upload_as::<2>(x, device, self.dtype());
        let product = download(ntt.multiply(tensor(&a), tensor(&b), 1));
        let what = format!("product of {self:?}");
        if *device != host_device() {
            assert_same(&product, &cpu::ntt::multiply(&ntt, &a, &b, 1), &what);
        }
        let point = point_of_bin(n / 3, n, kind, field);
        let [a, b, product] = [a, b, product].map(|x| self.value(&x, point));
        assert_eq!(product, times(a, b, field.0), "{what}");
    }

    /// Random, but for a run of the largest residue.
    fn row(self, seed: u64) -> ArrayD<u64> {
        let mut row = residues(&[1, self.n], self.field.0, seed);
        zip(&mut row, 0..self.n / 4).for_each(|(x, _)| *x = self.field.0 - 1);
        row
    }

    fn value(self, row: &ArrayD<u64>, point: u64) -> u64 {
        evaluate(row.rows().into_iter().next().unwrap(), point, self.field.0)
    }
}
