//! The search for primes.

use burn_butterfly::ntt::find_primes;

use super::*;

#[test]
fn short_primes_are_the_largest_that_trial_division_finds() {
    let is_prime = |&p: &u64| (2..p).all(|divisor| !p.is_multiple_of(divisor));
    for (n, bits) in [1, 2, 8, 64]
        .into_iter()
        .flat_map(|n| (2..=12).map(move |bits| (n, bits)))
    {
        let candidates = (1 << (bits - 1)..1 << bits).filter(|p| p % (2 * n as u64) == 1);
        let all = Vec::from_iter(candidates.filter(is_prime));
        for count in [0, all.len() / 2, all.len()] {
            let found = find_primes(n, &vec![bits; count]).unwrap();
            assert_eq!(found, all[all.len() - count..], "n = {n}, {bits} bits");
        }
        let message = find_primes(n, &vec![bits; all.len() + 1])
            .unwrap_err()
            .to_string();
        assert!(
            message.contains(&format!("and {} found", all.len())),
            "{message}"
        );
    }
}

#[test]
fn mixed_sizes_keep_their_places_and_rise_within_a_size() {
    let expected = [
        0xfff_ffff_fffe_8001,
        0xff_fff4_c001,
        0xff_fffd_c001,
        0xfff_ffff_ffff_c001,
    ];
    assert_eq!(find_primes(8192, &[60, 40, 40, 60]).unwrap(), expected);
}

#[test]
fn sizes_reach_64_bits() {
    let expected = [0, 2, 4, 6, 8, 10].map(|index| BOUNDARY_FIELDS[index].0);
    assert_eq!(find_primes(N, &[30, 31, 32, 62, 63, 64]).unwrap(), expected);
}

#[rstest]
#[case(0, 30, "n = 0 is not a power of two")]
#[case(1 << 29, 60, "at most 2^28")]
#[case(8, 0, "0 bits was asked for: the size must be from 2 to 64")]
#[case(8, 65, "65 bits was asked for: the size must be from 2 to 64")]
#[case(1 << 28, 20, "too few primes of 20 bits")]
fn refusals_name_their_cause(#[case] n: usize, #[case] bits: u32, #[case] cause: &str) {
    let message = find_primes(n, &[bits]).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}
