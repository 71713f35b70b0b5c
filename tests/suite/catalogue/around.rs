//! The arguments of the arithmetic around an NTT.

use burn_butterfly::ntt::Domain::{self, Coefficients, Spectrum};
use burn_butterfly::ntt::{Kind, Rns};

use super::trial::{Arguments, Output};
use super::words::{case, fields, of_ring, shapes};
use super::{Choice, Site, Trial};
use crate::support::{ntt_case::NttCase, sets::Ring};

/// Methods of `Rns`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Scale,
    Power,
    Sum,
    Dot,
    Automorphism(Domain),
    Convert,
    ConvertDigits,
    Rescale(Domain),
    ModDown(Domain),
}

pub const CALLS: [Call; 10] = [
    Call::Scale,
    Call::Power,
    Call::Sum,
    Call::Dot,
    Call::Automorphism(Coefficients),
    Call::Automorphism(Spectrum),
    Call::Convert,
    Call::ConvertDigits,
    Call::Rescale(Coefficients),
    Call::ModDown(Spectrum),
];

pub fn trial(call: Call, site: Site, choice: &mut Choice) -> Trial {
    let (case, mut fields) = (case(site, choice), fields(site));
    let first = choice.within(0..=fields.len() - 1);
    fields.rotate_left(first);
    let kind = choice.pick(&[Kind::Negacyclic, Kind::Cyclic]);
    let limbs = fields.iter().map(|&field| {
        NttCase {
            field,
            kind,
            ..case
        }
        .ntt()
    });
    let all = Rns::new(&Vec::from_iter(limbs)).unwrap();
    let count = choice.pick(&[3, 2]);
    let rns = all.subset(0..count).unwrap();

    let (dim, offset) = (site.dim, choice.pick(&[2, 1, 3]));
    let (limb_dim, digit_dim) = ((dim + offset) % 4, (dim + offset % 3 + 1) % 4);
    let mut shapes = shapes(call == Call::Dot, site, choice);
    shapes.iter_mut().for_each(|shape| shape[limb_dim] = count);
    if call == Call::ConvertDigits {
        shapes[0][digit_dim] = 1;
    }
    let k = choice.pick(&[5, -1, 3]);
    let function = move |x: &mut Arguments| {
        let first = x.words();
        Output::Words(match call {
            Call::Scale => rns.scale_mod(first, &[k, 7, -9][..count], limb_dim),
            Call::Power => rns.pow_mod(first, k as u64, limb_dim),
            Call::Sum => rns.sum_mod(first, dim, limb_dim),
            Call::Dot => rns.dot_mod(first, x.words(), dim, limb_dim),
            Call::Automorphism(domain) => {
                rns.automorphism(first, k, domain, dim, limb_dim).unwrap()
            }
            Call::Convert => rns.convert(first, limb_dim, &all).unwrap(),
            Call::ConvertDigits => rns
                .convert_digits(first, 2, digit_dim, limb_dim, &all)
                .unwrap(),
            Call::Rescale(domain) => rns.rescale(first, domain, dim, limb_dim).unwrap(),
            Call::ModDown(domain) => rns
                .mod_down(first, count - 1, domain, dim, limb_dim)
                .unwrap(),
        })
    };
    let ring = Ring(site.dtype, Some(fields[0].0));
    let what = (call, kind, case.order, fields, count, limb_dim, k);
    Trial::new(what, site, of_ring(ring, &shapes), function)
}
