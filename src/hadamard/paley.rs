//! Paley's two constructions. Checkpoints depend on every sign: see [`super::Hadamard::new`].

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::map::Base;

pub(super) const MAX_ORDER: usize = 1024;

/// The matrix of this order, if either construction reaches it.
///
/// Every matrix is kept, so that equal orders share one table on a GPU. All of them together take
/// under 64 MiB.
pub(super) fn base(order: usize) -> Option<Base> {
    static BUILT: Mutex<BTreeMap<usize, Option<Arc<[i8]>>>> = Mutex::new(BTreeMap::new());
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    let signs = built
        .entry(order)
        .or_insert_with(|| construct(order))
        .clone()?;
    Some(Base {
        order,
        signs,
        transposed: false,
    })
}

fn construct(order: usize) -> Option<Arc<[i8]>> {
    let entries = (0..order * order).map(|index| (index / order, index % order));
    if !order.is_multiple_of(4) {
        None
    } else if let Some(field) = Field::new(order - 1) {
        let entry = |(i, j)| {
            if i == j {
                1
            } else {
                field.conference(i, j, -1)
            }
        };
        Some(entries.map(entry).collect())
    } else if order % 8 == 4 {
        let field = Field::new(order / 2 - 1)?;
        let entry = |(i, j): (usize, usize)| match field.conference(i / 2, j / 2, 1) {
            0 => [[1, -1], [-1, -1]][i % 2][j % 2],
            sign => sign * [[1, 1], [1, -1]][i % 2][j % 2],
        };
        Some(entries.map(entry).collect())
    } else {
        None
    }
}

/// GF(p^degree). The digits of an element in base p are the coefficients of its polynomial.
struct Field {
    p: usize,
    degree: u32,
    /// 1 for each square, -1 for each other element, and 0 for zero.
    character: Vec<i8>,
}

impl Field {
    /// `None` unless `size` is a prime power.
    fn new(size: usize) -> Option<Self> {
        let p = (2..=size).find(|&p| size.is_multiple_of(p))?;
        let degree = size.ilog(p);
        if p.pow(degree) != size {
            return None;
        }
        let mut field = Self {
            p,
            degree,
            character: vec![-1; size],
        };
        // A reducible polynomial has a factor of at most half its degree, which divides zero.
        let is_irreducible = |&tail: &usize| {
            (p..p.pow(degree / 2 + 1)).all(|a| (1..size).all(|b| field.mul(a, b, tail) != 0))
        };
        let tail = (0..size)
            .find(is_irreducible)
            .expect("every degree has an irreducible polynomial");
        for a in 0..size {
            let square = field.mul(a, a, tail);
            field.character[square] = i8::from(a != 0);
        }
        Some(field)
    }

    /// a - factor·b, for a factor below p.
    fn sub(&self, a: usize, factor: usize, b: usize) -> usize {
        let p = self.p;
        let digit = |place: usize| (a / place + (p - factor) * (b / place)) % p * place;
        (0..self.degree).map(|power| digit(p.pow(power))).sum()
    }

    /// a·b modulo x^degree + `tail`, by Horner's rule.
    fn mul(&self, a: usize, b: usize, tail: usize) -> usize {
        let (p, size) = (self.p, self.character.len());
        (0..self.degree).rev().fold(0, |sum, power| {
            let shifted = self.sub(sum * p % size, sum * p / size, tail);
            self.sub(shifted, (p - a / p.pow(power) % p) % p, b)
        })
    }

    /// The characters of differences, below a row of ones and beside a column of `border`.
    fn conference(&self, i: usize, j: usize, border: i8) -> i8 {
        match (i, j) {
            (0, 0) => 0,
            (0, _) => 1,
            (_, 0) => border,
            _ => self.character[self.sub(i - 1, 1, j - 1)],
        }
    }
}
