//! Making a table of roots from the limbs that a device already holds.

use std::collections::HashMap;
use std::fmt;

use super::{Accesses, Binding, Buffer, BufferId, Grid, Kernel, Recipe, Table};
use crate::Element;

/// Copies 32-bit words from one buffer to another.
#[derive(Clone, Copy, Debug)]
pub struct WordCopy {
    /// The source and the sink, each with the word at which the copy starts.
    pub ends: [(BufferId, usize); 2],
    /// How many words.
    pub len: usize,
}

impl WordCopy {
    /// The source and the sink, with their type.
    pub fn bindings(&self) -> [Binding; 2] {
        self.ends
            .map(|(buffer, _)| Binding::new(buffer, Element::U32, 1))
    }
}

impl Kernel for WordCopy {
    fn grid(&self) -> Grid {
        Grid::flat(self.len, Grid::UNITS)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        let [source, sink] = self.bindings();
        accesses.prefix(source, self.ends[0].1 + self.len, false);
        accesses.prefix(sink, self.ends[1].1 + self.len, true);
    }
}

impl fmt::Display for WordCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("copy")
    }
}

/// How to make a [`Table::Roots`] while computing only the limbs that no held table has.
pub struct Gathering {
    /// The numbers of those limbs.
    pub missing: Vec<usize>,
    /// The held tables that it copies from.
    pub sources: Vec<Table>,
    /// Its buffers are the new table, the entries of the missing limbs, and then the sources.
    pub recipe: Recipe,
}

const NEW_TABLE: BufferId = 0;
const MISSING: BufferId = 1;

impl Table {
    /// `None` unless this is a table of roots, some of whose limbs are in `held`.
    pub fn gathering<'a>(&self, held: impl Iterator<Item = &'a Self>) -> Option<Gathering> {
        let (kind, limbs) = self.roots()?;
        let alike =
            |table: &'a Self| Some((table, table.roots().filter(|(own, _)| *own == kind)?.1));
        let mut alike = Vec::from_iter(held.filter_map(alike));
        // The largest table has the last word on each limb, which keeps the runs long.
        alike.sort_by_key(|(_, limbs)| limbs.each.len());
        let mut places = HashMap::new();
        for (table, limbs) in alike {
            places.extend(
                (0..)
                    .zip(&*limbs.each)
                    .map(|(slot, limb)| (limb, (table, slot))),
            );
        }

        let limb_bytes = self.bytes() / limbs.each.len();
        let len = limb_bytes / Element::U32.size();
        let (mut missing, mut sources, mut copies) =
            (Vec::new(), Vec::new(), Vec::<WordCopy>::new());
        for (index, limb) in limbs.each.iter().enumerate() {
            let source = match places.get(limb) {
                Some(&(table, slot)) => {
                    if !sources.contains(table) {
                        sources.push(table.clone());
                    }
                    let number = sources.iter().position(|source| source == table)?;
                    (MISSING + 1 + number, slot * len)
                }
                None => {
                    missing.push(index);
                    (MISSING, (missing.len() - 1) * len)
                }
            };
            match copies.last_mut() {
                Some(last) if (last.ends[0].0, last.ends[0].1 + last.len) == source => {
                    last.len += len
                }
                _ => copies.push(WordCopy {
                    ends: [source, (NEW_TABLE, index * len)],
                    len,
                }),
            }
        }
        let mut buffers = vec![
            Buffer::Output(self.bytes()),
            Buffer::Input(missing.len() * limb_bytes),
        ];
        buffers.extend(sources.iter().map(|source| Buffer::Input(source.bytes())));
        let recipe = Recipe {
            buffers,
            launches: copies.into_iter().map(Into::into).collect(),
            ..Recipe::default()
        };
        (!sources.is_empty()).then_some(Gathering {
            missing,
            sources,
            recipe,
        })
    }
}
