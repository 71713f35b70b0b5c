//! One trip through global memory: where a tile's values come from, and where they go.
//!
//! Several passes make a four-step FFT. With n = n₁·n₂, the first pass transforms the high digit j₁ of
//! j = j₁·n₂ + j₂ and leaves k₁ in its place. The second transforms j₂ and writes bin k₁ + n₁·k₂, or
//! writes in place again.

mod rounds;

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    COLUMN, LinearForm, Order, Request, SignalMemory, Tile, phases::Blueprint, shape::Shape,
};
use crate::Profile;

/// The compile-time part of a kernel.
///
/// A cube transforms `tile.columns` consecutive **lines**. A line is one row of the batch with
/// one value of each outer digit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pass {
    /// What each cube does.
    pub tile: Tile,
    /// The tile's length along each axis, in complex values if pairs are packed.
    pub lens: Vec<usize>,
    /// The extents of the main axis's digits that other passes transform, the fastest first.
    pub outer: Vec<usize>,
    /// Idle lines after the last value of the fastest outer digit.
    pub idle_lines: usize,
    /// Whether consecutive lines run through neighbouring rows before the outer digits.
    pub rows_first: bool,
    /// The positions that a forward pass reads.
    pub signal: Side,
    /// The positions that a forward pass writes.
    pub spectrum: Side,
    /// The entries in the table of all rounds' factors.
    pub table_len: usize,
    /// A hash of the other fields.
    digest: u64,
}

// CubeCL hashes a kernel's compile-time arguments at every launch, and a tile is large.
impl Hash for Pass {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

/// Positions on one side of a pass. Along the main axis a value lies at
/// Σ outer digit·`origin` + `local[0]`·`spacing`; along the others at `local[axis]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Side {
    /// The weight of each outer digit.
    pub origin: Vec<usize>,
    /// A value's index in the tile, along each axis.
    pub local: Vec<LinearForm>,
    /// How far apart the values of a line lie along the main axis.
    pub spacing: usize,
    /// Positions along the main axis are below this.
    pub extent: usize,
}

/// A digit of the main axis that another pass transforms.
struct Outer {
    extent: usize,
    /// Its weight between passes.
    position: usize,
    /// Its weight in the bin number, once it has been transformed.
    frequency: Option<usize>,
}

/// The passes of a plan, seen from one of them.
struct Context<'a> {
    request: &'a Request,
    shapes: &'a [Shape],
    index: usize,
}

impl Pass {
    pub(super) fn new(
        request: &Request,
        profile: &Profile,
        shapes: &[Shape],
        index: usize,
    ) -> Self {
        let context = Context {
            request,
            shapes,
            index,
        };
        let outer = context.outer();
        let (signal, spectrum) = context.sides(&outer);
        let (rounds, table_len) = context.rounds(&outer, &signal);
        let stores_spectrum = !context.is_last() || request.order() != Order::Unstored;
        let lens: Vec<usize> = (0..request.lens.len())
            .map(|axis| context.radices(axis).product())
            .collect();

        // Scratch memory interleaves rows as the wider end does.
        let neighbours = |end| match shapes.len() {
            1 => end,
            _ => request.interleaving(),
        };
        let strides = |side, end| context.strides(side, &lens, neighbours(end));
        // Scratch memory holds whole values. A packed pair is two samples wide, and the bins that it
        // becomes are counted as that wide too.
        let end_bytes = request.element_bytes * (1 + usize::from(context.is_packed()));
        let bytes = |is_end| {
            if is_end {
                end_bytes
            } else {
                request.value_bytes
            }
        };
        let tile = Tile::new(&Blueprint {
            request,
            profile,
            shape: &shapes[index],
            rounds,
            signal_strides: strides(&signal, request.neighbours[0]),
            spectrum_strides: strides(&spectrum, request.neighbours[1]),
            signal_bytes: bytes(index == 0)
                * if index == 0 && request.signal_memory == SignalMemory::Frames {
                    profile.tiles.cached_run_ratio
                } else {
                    1
                },
            spectrum_bytes: bytes(context.is_last()),
            stores_spectrum,
            mirrored_bins: context.is_packed().then_some(&spectrum.local),
        });
        let outer: Vec<usize> = outer.iter().map(|digit| digit.extent).collect();
        let rows_first = request.interleaving() > 1 && !outer.is_empty();
        let idle_lines = context.idle_lines(&outer, profile.geometry.sector_bytes);
        let mut digest = DefaultHasher::new();
        (
            &tile, &lens, &outer, idle_lines, rows_first, &signal, &spectrum,
        )
            .hash(&mut digest);
        Self {
            tile,
            lens,
            outer,
            idle_lines,
            rows_first,
            signal,
            spectrum,
            table_len,
            digest: digest.finish(),
        }
    }

    /// The lines in a batch of these extents. It saturates.
    pub fn lines(&self, rows: &[usize]) -> usize {
        rows.iter().fold(self.lines_per_row(), |lines, &extent| {
            lines.saturating_mul(extent)
        })
    }

    /// The lines in one row of the batch.
    pub fn lines_per_row(&self) -> usize {
        (0..self.outer.len())
            .map(|digit| self.lines_along(digit))
            .product()
    }

    /// How many lines an outer digit counts through.
    pub fn lines_along(&self, digit: usize) -> usize {
        self.outer[digit] + if digit == 0 { self.idle_lines } else { 0 }
    }

    /// The form that reads a value's column.
    pub fn column(&self) -> LinearForm {
        let mut form = vec![0; self.signal.local[0].len()];
        form[COLUMN] = 1;
        form
    }
}

impl Context<'_> {
    fn shape(&self) -> &Shape {
        &self.shapes[self.index]
    }

    fn is_last(&self) -> bool {
        self.index + 1 == self.shapes.len()
    }

    fn is_packed(&self) -> bool {
        self.index == 0 && self.request.packs_pairs()
    }

    /// Whether this pass moves every digit to its place in the bin number.
    fn reorders(&self) -> bool {
        self.is_last() && self.request.order() == Order::Natural
    }

    fn radices(&self, axis: usize) -> impl Iterator<Item = usize> {
        let digits = self.shape().digits.iter().filter(move |d| d.axis == axis);
        digits.map(|digit| digit.radix)
    }

    /// The product of the lengths of the passes before `pass`.
    fn above(&self, pass: usize) -> usize {
        self.shapes[..pass].iter().map(|shape| shape.len).product()
    }

    /// The product of the lengths of the passes after `pass`.
    fn below(&self, pass: usize) -> usize {
        self.request.lens[0] / self.above(pass + 1)
    }

    /// What `pass` leaves in scratch memory, the lowest digit first.
    fn transformed(&self, pass: usize) -> Vec<Outer> {
        let Shape { len, digits, .. } = &self.shapes[pass];
        let (position, frequency) = (self.below(pass), self.above(pass));
        let digit = |extent, lower_extent, lower_len| Outer {
            extent,
            position: position * lower_extent,
            frequency: Some(frequency * lower_len),
        };
        match digits.first() {
            _ if pass == 0 && self.request.packs_pairs() => vec![digit(len / 2 + 1, 1, 1)],
            Some(first) if first.kept < first.radix => vec![
                digit(first.kept, 1, 1),
                digit(len / first.radix, first.kept, first.radix),
            ],
            _ => vec![digit(*len, 1, 1)],
        }
    }

    /// In the order that makes consecutive lines adjacent where the tile's own values are not.
    fn outer(&self) -> Vec<Outer> {
        let mut outer: Vec<_> = (0..self.index).flat_map(|p| self.transformed(p)).collect();
        outer.push(Outer {
            extent: self.below(self.index),
            position: 1,
            frequency: None,
        });
        if let Some(first) = self
            .shape()
            .digits
            .first()
            .filter(|first| !self.request.is_real() && first.kept < first.radix)
        {
            // Twins read the same samples, and their bins lie side by side.
            outer.push(Outer {
                extent: 2,
                position: 0,
                frequency: Some(first.kept),
            });
        }
        outer.retain(|digit| digit.extent > 1);
        if !self.reorders() {
            outer.sort_by_key(|digit| digit.position);
        }
        outer
    }

    /// The last pass of a real transform has n₁/2 + 1 lines in a row. Rounding them up to whole
    /// sectors lets every cube start its run of bins on a sector's boundary.
    fn idle_lines(&self, outer: &[usize], sector_bytes: usize) -> usize {
        let sector = sector_bytes / self.request.element_bytes;
        let applies = self.request.packs_pairs()
            && self.reorders()
            && self.request.interleaving() == 1
            && self.shapes[0].len.is_multiple_of(sector);
        outer
            .first()
            .filter(|_| applies)
            .map_or(0, |lines| lines.next_multiple_of(sector) - lines)
    }

    /// For each axis, the form whose weights `weight` makes from each digit's place in its axis.
    fn forms(&self, weight: impl Fn(usize, usize) -> usize) -> Vec<LinearForm> {
        let digits = &self.shape().digits;
        let mut forms = vec![vec![0; digits.len() + 1]; self.request.lens.len()];
        let mut places = vec![0; forms.len()];
        for (index, digit) in digits.iter().enumerate() {
            forms[digit.axis][index + 1] = weight(digit.axis, places[digit.axis]);
            places[digit.axis] += 1;
        }
        forms
    }

    fn sides(&self, outer: &[Outer]) -> (Side, Side) {
        let len = self.request.lens[0];
        let first_extent: usize = self.transformed(0).iter().map(|d| d.extent).product();
        let scratch_extent = first_extent * self.below(0);
        let signal = Side {
            origin: outer.iter().map(|digit| digit.position).collect(),
            local: self.forms(|axis, place| self.radices(axis).skip(place + 1).product()),
            spacing: self.below(self.index),
            extent: if self.index == 0 { len } else { scratch_extent },
        };
        let spectrum = if self.request.order().is_in_place() {
            signal.clone()
        } else if self.reorders() {
            Side {
                origin: outer.iter().filter_map(|digit| digit.frequency).collect(),
                local: self.forms(|axis, place| self.radices(axis).take(place).product()),
                spacing: self.above(self.index),
                extent: if self.request.is_real() {
                    len / 2 + 1
                } else {
                    len
                },
            }
        } else {
            let kept = |axis, place| {
                let digits = self.shape().digits.iter().filter(|d| d.axis == axis);
                digits.take(place).map(|digit| digit.kept).product()
            };
            Side {
                local: self.forms(kept),
                extent: scratch_extent,
                ..signal.clone()
            }
        };
        (signal, spectrum)
    }

    /// How far apart each digit's values lie in dense memory where `neighbours` rows interleave.
    fn strides(&self, side: &Side, lens: &[usize], neighbours: usize) -> LinearForm {
        let mut strides = vec![0; side.local[0].len()];
        let mut axis_stride = neighbours * side.spacing;
        for (form, len) in side.local.iter().zip(lens) {
            for (stride, weight) in strides.iter_mut().zip(form) {
                *stride += weight * axis_stride;
            }
            axis_stride *= len;
        }
        strides[COLUMN] = match side.origin.first() {
            _ if neighbours > 1 => 1,
            Some(&fastest) => fastest,
            None => axis_stride,
        };
        strides
    }
}
