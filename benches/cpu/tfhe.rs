//! The negacyclic NTT, with a bit-reversed spectrum, against tfhe-ntt.

use std::hint::black_box;
use std::iter::zip;

use burn::tensor::{Device, Element, Int, Tensor};
use burn_butterfly::ntt::{Kind, NttConfig, Order, Root};
use rand::RngExt;
use rand::distr::uniform::SampleUniform;

use crate::contest::{Contest, Prepared, call, check_equal};
use crate::shape::Shape;

const MAX_RATIO: f64 = 1.5;
/// The target for primes from 2^32 to 2^62, which are those of encrypted arithmetic.
const MAX_WIDE_RATIO: f64 = 1.1;
const CACHE_LINE_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub enum Way {
    Forward,
    Inverse,
}

/// tfhe-ntt's plans for the two words share no trait.
macro_rules! in_words {
    ($name:ident, $module:ident, $word:ty) => {
        pub fn $name(shape: &Shape, prime: $word, way: Way) -> Prepared {
            let plan = tfhe_ntt::$module::Plan::try_new(shape.len, prime)
                .ok_or("tfhe-ntt has no plan of this length")?;
            prepare(*shape, prime, way, move |way, row| match way {
                Way::Forward => plan.fwd(row),
                Way::Inverse => {
                    plan.inv(row);
                    plan.normalize(row);
                }
            })
        }
    };
}

in_words!(narrow, prime32, u32);
in_words!(wide, prime64, u64);

fn prepare<W>(
    shape: Shape,
    prime: W,
    way: Way,
    transform: impl Fn(Way, &mut [W]) + Send + 'static,
) -> Prepared
where
    W: Element + SampleUniform + PartialOrd + From<u8> + Into<u64>,
{
    // tfhe-ntt picks its own root, which is the first bin of the polynomial x.
    let mut x = vec![W::from(0); shape.len];
    x[1] = W::from(1);
    transform(Way::Forward, &mut x);
    let ntt = NttConfig::new(shape.len, prime.into())
        .with_kind(Kind::Negacyclic)
        .with_order(Order::BitReversed)
        .with_root(Root::Value(x[0].into()))
        .init()?;

    let rows = shape.random_rows(|rng| rng.random_range(W::from(0)..prime));
    let ours_on = |shape: Shape| {
        let x = Tensor::<3, Int>::from_data(shape.data(&rows), (&Device::flex(), W::dtype()));
        let ntt = ntt.clone();
        move || match way {
            Way::Forward => ntt.forward(x.clone(), 1),
            Way::Inverse => ntt.inverse(x.clone(), 1),
        }
    };

    let input = rows.clone();
    // tfhe-ntt is faster on a buffer that starts on a cache line.
    let mut room = vec![W::from(0); rows.len() + CACHE_LINE_BYTES];
    let start = room.as_ptr().align_offset(CACHE_LINE_BYTES);
    let tfhe = move |output: &mut [W]| {
        let results = output.chunks_exact_mut(shape.len);
        for (row, result) in zip(input.chunks_exact(shape.len), results) {
            // tfhe-ntt works in place.
            result.copy_from_slice(row);
            transform(way, result);
        }
    };

    tfhe(&mut room[start..]);
    let ours = ours_on(shape);
    check_equal(
        &shape.rows_of(&ours().try_into_vec_as()?),
        &room[start..][..rows.len()],
        "tfhe-ntt",
    )?;

    let is_wide = (1 << 32..1 << 62).contains(&prime.into());
    let contest = Contest {
        ours: call(ours),
        peers: vec![(
            "tfhe-ntt",
            call(move || tfhe(black_box(&mut room[start..]))),
        )],
        max_ratio: Some(if is_wide { MAX_WIDE_RATIO } else { MAX_RATIO }),
        input_bytes: size_of_val(&rows[..]),
    };
    Ok(contest.or_against_last_axis(shape, |shape| call(ours_on(shape))))
}
