//! The arguments of each integer operation.

use burn_butterfly::filter::Mode;
use burn_butterfly::ntt::{self, Rns};

use super::operand::Source::{self, Words};
use super::trial::{Arguments, Output};
use super::{Choice, RingCall, Site, Trial, WordOperation, around};
use crate::support::MODES;
use crate::support::modular::{BABY_BEAR_FIELD, Field};
use crate::support::ntt_case::{CLASS_FIELDS, KINDS, NttCase, ORDERS, words_for};
use crate::support::sets::{CONVOLUTIONS, RINGS, Ring};

pub fn trial(operation: WordOperation, site: Site, choice: &mut Choice) -> Trial {
    match operation {
        WordOperation::Wrapping(name) => sets(name, Ring(site.dtype, None), site, choice),
        WordOperation::Modular(name) => {
            let largest = RINGS.into_iter().rfind(|ring| ring.0 == site.dtype);
            let modulus = choice.pick(&[largest.unwrap().1, Some(998_244_353), Some(3)]);
            sets(name, Ring(site.dtype, modulus), site, choice)
        }
        WordOperation::Ntt(call) => one_prime(call, site, choice),
        WordOperation::Rns(call) => limbs(call, site, choice),
        WordOperation::Around(call) => around::trial(call, site, choice),
        WordOperation::Negacyclic => {
            let shapes = shapes(true, site, choice);
            Trial::new(
                operation,
                site,
                of_ring(Ring(site.dtype, None), &shapes),
                move |x| Output::Words(ntt::negacyclic_multiply(x.words(), x.words(), site.dim)),
            )
        }
        WordOperation::Extend => {
            let from = case(site, choice);
            let n = from.n * choice.pick(&[2, 1, 4, 8]);
            let onto = NttCase::new(from.field, n, choice.pick(&KINDS), choice.pick(&ORDERS));
            let ring = Ring(site.dtype, Some(from.field.0));
            let (what, from, onto) = ((from, onto), from.ntt(), onto.ntt());
            Trial::new(what, site, vec![(Words(ring), &site.shape)], move |x| {
                Output::Words(from.extend(x.words(), site.dim, &onto))
            })
        }
        WordOperation::Convolve => {
            let (len, mode) = (site.len(), choice.pick(&MODES));
            let most = if mode == Mode::Circular { len } else { 2 * len };
            let taps = choice.pick(&[3, 1, len, len + 5]).min(most);
            let shapes = site.broadcast([len, taps], choice);
            let operands = of_ring(Ring(site.dtype, None), &shapes);
            Trial::new((operation, mode), site, operands, move |x| {
                Output::Words(ntt::convolve(x.words(), x.words(), site.dim, mode))
            })
        }
    }
}

pub fn of_ring(ring: Ring, shapes: &[[usize; 4]]) -> Vec<(Source, &[usize])> {
    shapes.iter().map(|x| (Words(ring), &x[..])).collect()
}

pub fn shapes(is_binary: bool, site: Site, choice: &mut Choice) -> Vec<[usize; 4]> {
    match is_binary {
        true => site.broadcast([site.len(); 2], choice).to_vec(),
        false => vec![site.shape],
    }
}

fn sets(name: &'static str, ring: Ring, site: Site, choice: &mut Choice) -> Trial {
    let shapes = shapes(CONVOLUTIONS.contains(&name), site, choice);
    let count = shapes.len();
    Trial::new((name, ring), site, of_ring(ring, &shapes), move |x| {
        Output::Words(ring.call(name, (0..count).map(|_| x.words()).collect(), site.dim))
    })
}

/// The fields whose residues fit the site's dtype.
pub fn fields(site: Site) -> Vec<Field> {
    let fits = |field: &Field| words_for(field.0).any(|dtype| dtype == site.dtype);
    let all = [BABY_BEAR_FIELD].into_iter().chain(CLASS_FIELDS);
    all.filter(fits).collect()
}

pub fn case(site: Site, choice: &mut Choice) -> NttCase {
    let field = choice.pick(&fields(site));
    NttCase::new(field, site.len(), choice.pick(&KINDS), choice.pick(&ORDERS))
}

impl RingCall {
    fn is_binary(self) -> bool {
        !matches!(self, Self::Forward | Self::Inverse)
    }
}

fn one_prime(call: RingCall, site: Site, choice: &mut Choice) -> Trial {
    let (case, shapes) = (case(site, choice), shapes(call.is_binary(), site, choice));
    let (ntt, ring, dim) = (case.ntt(), Ring(site.dtype, Some(case.field.0)), site.dim);
    let function = move |x: &mut Arguments| {
        Output::Words(match call {
            RingCall::Forward => ntt.forward(x.words(), dim),
            RingCall::Inverse => ntt.inverse(x.words(), dim),
            RingCall::Multiply => ntt.multiply(x.words(), x.words(), dim),
            RingCall::Pointwise => ntt.pointwise(x.words(), x.words(), dim),
            RingCall::Add => ntt.add_mod(x.words(), x.words()),
            RingCall::Sub => ntt.sub_mod(x.words(), x.words()),
            RingCall::Mul => ntt.mul_mod(x.words(), x.words()),
        })
    };
    Trial::new((call, case), site, of_ring(ring, &shapes), function)
}

fn limbs(call: RingCall, site: Site, choice: &mut Choice) -> Trial {
    let (case, mut fields) = (case(site, choice), fields(site));
    let first = choice.within(0..=fields.len() - 1);
    fields.rotate_left(first);
    fields.truncate(choice.pick(&[2, 1, 3]));
    let limbs = Vec::from_iter(fields.iter().map(|&field| NttCase { field, ..case }.ntt()));
    let (dim, limb_dim) = (site.dim, (site.dim + choice.pick(&[2, 1, 3])) % 4);
    let mut shapes = shapes(call.is_binary(), site, choice);
    (shapes.iter_mut()).for_each(|shape| shape[limb_dim] = limbs.len());
    let (rns, ring) = (
        Rns::new(&limbs).unwrap(),
        Ring(site.dtype, Some(fields[0].0)),
    );
    let function = move |x: &mut Arguments| {
        Output::Words(match call {
            RingCall::Forward => rns.forward(x.words(), dim, limb_dim),
            RingCall::Inverse => rns.inverse(x.words(), dim, limb_dim),
            RingCall::Multiply => rns.multiply(x.words(), x.words(), dim, limb_dim),
            RingCall::Pointwise => rns.pointwise(x.words(), x.words(), dim, limb_dim),
            RingCall::Add => rns.add_mod(x.words(), x.words(), limb_dim),
            RingCall::Sub => rns.sub_mod(x.words(), x.words(), limb_dim),
            RingCall::Mul => rns.mul_mod(x.words(), x.words(), limb_dim),
        })
    };
    let what = (call, case.kind, case.order, fields, limb_dim);
    Trial::new(what, site, of_ring(ring, &shapes), function)
}
