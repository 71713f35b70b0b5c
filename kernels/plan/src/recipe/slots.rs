//! Sharing the roots of an NTT by prime: a call may take some of the limbs of a larger table.

use super::{Buffer, Launch, LimbTable, Limbs, Recipe, Table};
use crate::arithmetic::Arithmetic;

/// Where a call's limbs are in a table. Each run holds its first limb and that limb's slot, and
/// lasts until the next. Three runs serve a level of an RNS, less one digit, with its special primes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slots(pub [(usize, usize); 3]);

impl Slots {
    /// The slot of `limb`.
    pub fn of(self, limb: usize) -> usize {
        let run = self.0.iter().rfind(|(first, _)| *first <= limb);
        run.map_or(limb, |(first, slot)| slot + (limb - first))
    }

    /// `None` if `held` lacks one of `wanted`, or has them in too many runs.
    fn find(wanted: &Limbs, held: &Limbs) -> Option<Self> {
        let (mut slots, mut runs) = (Self::default(), 0);
        for (index, limb) in wanted.each.iter().enumerate() {
            if held.each.get(slots.of(index)) != Some(limb) || index == 0 {
                let slot = held.each.iter().position(|other| other == limb)?;
                slots
                    .0
                    .get_mut(runs..)
                    .filter(|rest| !rest.is_empty())?
                    .fill((index, slot));
                runs += 1;
            }
        }
        Some(slots)
    }
}

impl Table {
    /// Where `held` has this table's roots, if it has them all.
    fn slots_in(&self, held: &Self) -> Option<Slots> {
        let (kind, limbs) = self.roots()?;
        let (held_kind, held_limbs) = held.roots()?;
        (kind == held_kind).then(|| Slots::find(limbs, held_limbs))?
    }

    /// All that its entries depend on beside a limb, and its limbs.
    pub(super) fn roots(&self) -> Option<(impl PartialEq, &Limbs)> {
        let Self::Roots {
            pass,
            limbs,
            bit_reversed,
            is_inverse,
        } = self
        else {
            return None;
        };
        let Arithmetic { bits, class } = limbs.arithmetic();
        let flags = [
            *bit_reversed,
            *is_inverse,
            limbs.in_pairs,
            class.has_spare_bit(),
        ];
        Some(((flags, bits, pass), limbs))
    }
}

impl Recipe {
    /// Replaces each table of roots by the largest of `held` that has all of its primes.
    pub fn share_roots<'a>(&mut self, held: impl Iterator<Item = &'a Table> + Clone) {
        let wanted = self.buffers.clone();
        for table in self.launches.iter_mut().flat_map(limb_tables) {
            let Buffer::Table(own) = &wanted[table.buffer] else {
                unreachable!("a kernel's limbs are in a table");
            };
            let suiting = held
                .clone()
                .filter_map(|held| Some((held, own.slots_in(held)?)));
            if let Some((shared, slots)) = suiting.max_by_key(|(held, _)| held.bytes()) {
                self.buffers[table.buffer] = Buffer::Table(shared.clone());
                table.slots = slots;
            }
        }
    }
}

fn limb_tables(launch: &mut Launch) -> Vec<&mut LimbTable> {
    match launch {
        Launch::Ntt(steps) => {
            let steps = steps.steps.iter_mut();
            steps.flat_map(|step| &mut step.work.tables).collect()
        }
        Launch::Elementwise(elementwise) => vec![&mut elementwise.table],
        _ => Vec::new(),
    }
}
