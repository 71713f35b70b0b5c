//! Checks the arguments of a change of base, and describes it.

use butterfly_plan::op::{BaseConversion, Division, ExactMap, NttParameters};

use super::ntt::{has_length, holds_limbs, limb_axis};
use super::{WordType, axis, extent, named_axis};
use crate::Error;
use crate::ntt::{Call, Domain};

/// The arguments `digit_len` and `digit_dim`.
pub(crate) struct Digits {
    pub len: usize,
    pub dim: isize,
}

/// The last primes that a call divides by.
pub(crate) struct Divisor {
    pub count: usize,
    pub rounds: bool,
}

impl Divisor {
    pub const RESCALING: Self = Self {
        count: 1,
        rounds: true,
    };

    pub fn flooring(count: usize) -> Self {
        Self {
            count,
            rounds: false,
        }
    }
}

/// The conversion of the argument `x` to the primes of `onto`.
#[track_caller]
pub(crate) fn conversion_map(
    call: &Call,
    (x, word): (&[usize], WordType),
    digits: Option<Digits>,
    onto: &NttParameters,
) -> Result<ExactMap, Error> {
    let (function, from) = (call.function, call.ntt.moduli());
    has_distinct_primes(&from)?;
    if onto.len != call.ntt.len {
        return refuse(format!(
            "has n = {}, and `onto` has n = {}: a base conversion needs the same n",
            call.ntt.len, onto.len,
        ));
    }
    let digit_len = digits.as_ref().map_or(from.len(), |digits| digits.len);
    if digit_len == 0 {
        return refuse("has no digits of `digit_len` = 0 limbs: it must be at least 1".to_owned());
    }
    holds_limbs(function, "x", word, onto);
    let limb_dim = limbs_of(call, (x, word), None);
    let digit_dim = digits.map(|Digits { dim, .. }| {
        let axis = named_axis(function, format_args!("digit_dim"), x, dim);
        assert!(
            axis != limb_dim && x[axis] == 1,
            "{function}: `digit_dim` = {dim} names axis {axis} of shape {x:?}; it must name one of \
             length 1, other than `limb_dim`"
        );
        axis
    });
    let map = ExactMap::Conversion(BaseConversion {
        digit_len: digit_len.min(from.len()),
        from,
        onto: onto.moduli(),
        limb_dim,
        digit_dim,
    });
    extent(function, "`x` and `onto`", &map.output_shape(x), [limb_dim]);
    Ok(map)
}

/// The division of the argument `x`, whose polynomials lie along `dim`.
#[track_caller]
pub(crate) fn division_map(
    call: &Call,
    (x, word): (&[usize], WordType),
    Divisor { count, rounds }: Divisor,
    domain: Domain,
    dim: isize,
) -> Result<ExactMap, Error> {
    let limbs = call.ntt.limbs.len();
    if !(1..limbs).contains(&count) {
        return refuse(format!(
            "cannot drop {count} of its {limbs} limbs: it must drop at least one, and keep one"
        ));
    }
    has_distinct_primes(&call.ntt.moduli())?;
    let dim = axis(call.function, x, dim);
    let limb_dim = limbs_of(call, (x, word), Some(dim));
    has_length(call.function, "x", x, dim, call.ntt.len);
    extent(call.function, "`x`", x, [dim]);
    Ok(ExactMap::Division(Division {
        ntt: call.ntt.clone(),
        dropped: count,
        rounds,
        limb_dim,
        spectrum_dim: (domain == Domain::Spectrum).then_some(dim),
    }))
}

/// The axis of the limbs of `x`.
#[track_caller]
fn limbs_of(call: &Call, (x, word): (&[usize], WordType), dim: Option<usize>) -> usize {
    holds_limbs(call.function, "x", word, call.ntt);
    let limb_dim = limb_axis(call.function, "`x` has", x, dim, call.limb_dim, call.ntt);
    let limb_dim = limb_dim.expect("only an RNS changes its base");
    extent(call.function, "`x`", x, [limb_dim]);
    limb_dim
}

fn has_distinct_primes(primes: &[u64]) -> Result<(), Error> {
    for (index, prime) in primes.iter().enumerate() {
        if let Some(earlier) = primes[..index].iter().position(|other| other == prime) {
            return refuse(format!(
                "has the prime {prime} in limbs {earlier} and {index}: a change of base needs \
                 distinct primes"
            ));
        }
    }
    Ok(())
}

fn refuse<T>(reason: String) -> Result<T, Error> {
    Err(Error::RnsLimbs { reason })
}
