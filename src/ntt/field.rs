//! Number theory modulo a prime, for setting a transform up. None of it runs for each element.

pub(crate) fn is_odd_prime(value: u64) -> bool {
    value > 2 && primal_check::miller_rabin(value)
}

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
    let factorization = machine_factor::factorize(prime - 1);
    let factors = &factorization.factors[..factorization.len];
    let generates = |&candidate: &u64| {
        factors
            .iter()
            .all(|factor| pow(candidate, (prime - 1) / factor, prime) != 1)
    };
    (1..prime)
        .find(generates)
        .expect("every prime has a primitive root")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ntt::GOLDILOCKS;

    #[test]
    fn goldilocks_has_the_root_of_plonky3() {
        assert_eq!(
            root_from_generator(1 << 32, GOLDILOCKS),
            0x1856_29dc_da58_878c
        );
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
