//! Number theory modulo a prime, for setting a transform up. None of it runs for each element.

/// a·b mod `modulus`.
pub(crate) fn mul(a: u64, b: u64, modulus: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64
}

/// base^exponent mod `modulus`.
pub(crate) fn pow(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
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
pub(crate) fn inverse(value: u64, prime: u64) -> u64 {
    pow(value, prime - 2, prime)
}

/// Whether `value` has exactly the multiplicative `order`, a power of two, modulo an odd prime.
pub(crate) fn has_order(value: u64, order: u64, prime: u64) -> bool {
    match order {
        1 => value == 1,
        _ => pow(value, order / 2, prime) == prime - 1,
    }
}

/// g^((prime - 1)/order), where g is the smallest primitive root. `order` divides prime - 1.
pub(crate) fn root_from_generator(order: u64, prime: u64) -> u64 {
    pow(smallest_primitive_root(prime), (prime - 1) / order, prime)
}

/// The least residue of exactly `order`, a power of two that divides prime - 1.
pub(crate) fn smallest_root(order: u64, prime: u64) -> u64 {
    // The residues of this order are the odd powers of any one of them.
    let root = root_from_generator(order, prime);
    let square = mul(root, root, prime);
    std::iter::successors(Some(root), |&power| Some(mul(power, square, prime)))
        .take((order / 2) as usize)
        .fold(root, u64::min)
}

fn smallest_primitive_root(prime: u64) -> u64 {
    let factors = distinct_prime_factors(prime - 1);
    let generates = |&candidate: &u64| {
        factors
            .iter()
            .all(|factor| pow(candidate, (prime - 1) / factor, prime) != 1)
    };
    (1..prime)
        .find(generates)
        .expect("every prime has a primitive root")
}

/// By trial division, which takes under 2^16 steps for a 32-bit value.
fn distinct_prime_factors(mut value: u64) -> Vec<u64> {
    let mut factors = Vec::new();
    let mut divisor = 2;
    while divisor <= value / divisor {
        if value.is_multiple_of(divisor) {
            factors.push(divisor);
            while value.is_multiple_of(divisor) {
                value /= divisor;
            }
        }
        divisor += 1;
    }
    if value > 1 {
        factors.push(value);
    }
    factors
}
