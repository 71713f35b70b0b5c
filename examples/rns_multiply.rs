//! Multiplies a batch of polynomials in a residue number system, as homomorphic encryption does.
//!
//! ```text
//! cargo run --release --example rns_multiply
//! BUTTERFLY_DEVICE=cuda cargo run --release --example rns_multiply --features cuda
//! ```
//!
//! The ring is that of polynomials modulo x^8192 + 1 and a 200-bit product of four primes. It fails
//! unless every coefficient equals that of schoolbook multiplication.

#[path = "support/device.rs"]
mod device;

use std::error::Error;
use std::iter::zip;

use burn::tensor::{DType, Int, Tensor, TensorData};
use burn_butterfly::ntt::{Kind, NttConfig, Rns, find_primes};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const N: usize = 8192;
const BITS: [u32; 4] = [60, 40, 40, 60];
const BATCH: usize = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let device = device::from_environment()?;
    let primes = find_primes(N, &BITS)?;
    let limb = |&prime| NttConfig::new(N, prime).with_kind(Kind::Negacyclic).init();
    let rns = Rns::new(&primes.iter().map(limb).collect::<Result<Vec<_>, _>>()?)?;

    // The axes are [polynomial, limb, coefficient].
    let shape = [BATCH, primes.len(), N];
    let prime_of = |row: usize| primes[row % primes.len()];
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(0);
    let [a, b]: [Vec<u64>; 2] = std::array::from_fn(|_| {
        (0..shape.iter().product())
            .map(|index| generator.random_range(0..prime_of(index / N)))
            .collect()
    });
    // Without the dtype, Burn would convert the values to the device's I32.
    let tensor = |values: &[u64]| {
        Tensor::<3, Int>::from_data(
            TensorData::new(values.to_vec(), shape),
            (&device, DType::U64),
        )
    };
    let product: Vec<u64> = rns
        .multiply(tensor(&a), tensor(&b), 2, 1)
        .try_into_vec_as()?;

    for (row, actual) in product.chunks(N).enumerate() {
        let prime = prime_of(row);
        if actual != schoolbook(&a[row * N..][..N], &b[row * N..][..N], prime) {
            let polynomial = row / primes.len();
            return Err(format!("product {polynomial} is wrong modulo {prime}").into());
        }
    }
    println!("{BATCH} products of {N} coefficients match schoolbook multiplication modulo");
    for (prime, bits) in zip(&primes, BITS) {
        println!("  {prime:#x} ({bits} bits)");
    }
    Ok(())
}

/// The product modulo xᴺ + 1 and a prime of at most 60 bits.
fn schoolbook(a: &[u64], b: &[u64], prime: u64) -> Vec<u64> {
    // Coefficient k is the dot product of `a` with a window of b[N - 1], .., b[0], -b[N - 1], ..
    let reversed = b.iter().rev();
    let windows: Vec<u64> = reversed
        .clone()
        .copied()
        .chain(reversed.map(|b| prime - b))
        .collect();
    let prime = u128::from(prime);
    let coefficient = |k: usize| {
        // 256 products of 120 bits fit in a u128.
        let chunks = zip(a.chunks(256), windows[N - 1 - k..].chunks(256));
        let sums = chunks.map(|(a, b)| {
            zip(a, b)
                .map(|(&a, &b)| u128::from(a) * u128::from(b))
                .sum::<u128>()
                % prime
        });
        (sums.sum::<u128>() % prime) as u64
    };
    (0..N).map(coefficient).collect()
}
