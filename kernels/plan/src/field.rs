//! Number theory modulo a prime. It is exact, and too slow for anything but tables.

use num_integer::Integer;

/// 2^64 - 2^32 + 1.
pub const GOLDILOCKS: u64 = 0xffff_ffff_0000_0001;

/// Whether `value` is a prime other than 2.
pub fn is_odd_prime(value: u64) -> bool {
    value > 2 && primal_check::miller_rabin(value)
}

/// a·b mod `modulus`.
pub fn mul(a: u64, b: u64, modulus: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64
}

/// base^exponent mod `modulus`.
pub fn pow(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
    let mut power = 1;
    while exponent > 0 {
        if exponent & 1 == 1 {
            power = mul(power, base, modulus);
        }
        base = mul(base, base, modulus);
        exponent >>= 1;
    }
    power
}

/// 1/value mod `prime`, by Fermat's little theorem. `value` is no multiple of `prime`.
pub fn inverse(value: u64, prime: u64) -> u64 {
    pow(value, prime - 2, prime)
}

/// `value`·2^`bits` mod `modulus`.
pub fn shifted(value: u64, bits: u32, modulus: u64) -> u64 {
    ((u128::from(value) << bits) % u128::from(modulus)) as u64
}

/// The inverse of an odd number modulo 2^64.
pub fn word_inverse(odd: u64) -> u64 {
    // Each of Newton's steps doubles the correct low bits, from the three that the number has.
    let refine = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x)));
    (0..5).fold(odd, refine)
}

/// `index` read backwards, in as many bits as `extent`, a power of two, needs.
pub fn reverse_bits(index: usize, extent: usize) -> usize {
    index.reverse_bits().rotate_left(extent.ilog2())
}

/// Whether `value` has exactly the multiplicative `order`, a power of two, modulo an odd prime.
pub fn has_order(value: u64, order: u64, prime: u64) -> bool {
    match order {
        1 => value == 1,
        _ => pow(value, order / 2, prime) == prime - 1,
    }
}

/// g^((prime - 1)/order), where g is the smallest primitive root. `order` divides prime - 1.
pub fn root_from_generator(order: u64, prime: u64) -> u64 {
    pow(smallest_primitive_root(prime), (prime - 1) / order, prime)
}

/// The least residue of exactly `order`, a power of two that divides prime - 1.
pub fn smallest_root(order: u64, prime: u64) -> u64 {
    // The residues of this order are the odd powers of any one of them.
    let root = root_from_generator(order, prime);
    let square = mul(root, root, prime);
    std::iter::successors(Some(root), |&power| Some(mul(power, square, prime)))
        .take((order / 2) as usize)
        .fold(root, u64::min)
}

fn smallest_primitive_root(prime: u64) -> u64 {
    let factors = prime_factors(prime - 1);
    let generates = |&candidate: &u64| {
        factors
            .iter()
            .all(|factor| pow(candidate, (prime - 1) / factor, prime) != 1)
    };
    (1..prime)
        .find(generates)
        .expect("every prime has a primitive root")
}

/// With repeats, in no order.
fn prime_factors(value: u64) -> Vec<u64> {
    if value == 1 {
        Vec::new()
    } else if primal_check::miller_rabin(value) {
        vec![value]
    } else {
        let divisor = proper_divisor(value);
        [prime_factors(divisor), prime_factors(value / divisor)].concat()
    }
}

/// By trial division for small factors, and then by Pollard's rho, in some 2^16 steps.
fn proper_divisor(composite: u64) -> u64 {
    let rho = |constant: u64| {
        let step = |x| {
            ((u128::from(x) * u128::from(x) + u128::from(constant)) % u128::from(composite)) as u64
        };
        let (mut slow, mut fast) = (2, 2);
        loop {
            (slow, fast) = (step(slow), step(step(fast)));
            let divisor = composite.gcd(&slow.abs_diff(fast));
            if divisor > 1 {
                return (divisor < composite).then_some(divisor);
            }
        }
    };
    let small = (2..256).find(|&divisor| composite.is_multiple_of(divisor));
    small
        .or_else(|| (1..).find_map(rho))
        .expect("some constant splits a composite")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn goldilocks_has_the_root_of_plonky3() {
        assert_eq!(
            root_from_generator(1 << 32, GOLDILOCKS),
            0x1856_29dc_da58_878c
        );
    }

    #[test]
    fn hard_numbers_are_factored() {
        let cases: [&[u64]; 4] = [
            &[2, 2_147_483_647, 4_294_967_291],
            &[4_294_967_291; 2],
            &[257; 7],
            &[257, 263, 65_537, 1_000_003],
        ];
        for expected in cases {
            let mut factors = prime_factors(expected.iter().product());
            factors.sort_unstable();
            assert_eq!(factors, expected);
        }
    }

    #[test]
    fn primitive_roots_are_the_least_of_full_order() {
        for prime in (3..2000).filter(|&value| is_odd_prime(value)) {
            let has_full_order = |&g: &u64| (1..prime - 1).all(|k| pow(g, k, prime) != 1);
            let least = (2..prime).find(has_full_order);
            assert_eq!(Some(smallest_primitive_root(prime)), least, "{prime}");
        }
    }
}
