//! The bands of a spectrum's power.

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, coordinates, list, pair};
use super::{fourier::transform_loaded, stages::Number};
use crate::algebra::{Complex, Fourier};
use crate::io::{
    Bands, BinStep, BinStepExpand, Frames, Read, ReadExpand, Types, Write, WriteExpand, split,
};
use crate::tile::{self, Batch, End, Site, Staging, Store, StoreExpand};

/// A unit sums a band of up to this many frames at once, and loads each weight once for all.
const FRAMES_AT_ONCE: usize = 4;

/// Transforms a tile of frames, leaves each bin's power in shared memory, and sums the bands there.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn frame_powers<A: Read, I: Read, O: Write>(
    _types: &Types<Number, Const<1>>,
    algebra: &Fourier<Number>,
    frames: &Frames<Number, A, I>,
    bands: &Bands,
    output: &mut O,
    band_count: u32,
    batch: &Batch,
    #[comptime] shared_pass: Arc<Pass>,
) {
    let pass = comptime![&*shared_pass];
    let (columns, bins) = comptime![(pass.tile.columns, pass.lens[0] + 1)];
    let mut staging = Staging::<Fourier<Number>>::with_len(comptime![pass.tile.shared_len()]);
    let powers = Shared::<[Number]>::new_slice(comptime![columns * bins]);
    let first_line = (CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X) * columns as u32;
    let samples = frames.load(first_line, batch, pass);
    let packed = transform_loaded::<Number>(samples, algebra, &mut staging, batch, pass);
    let mut writer = PowerWriter::<Number>::new(
        powers.clone(),
        bands,
        algebra,
        &staging,
        shared_pass.clone(),
    );
    let end = comptime![End::after(pass, pass.tile.last_round())];
    tile::store::<Complex<Number>, PowerWriter<Number>>(&mut writer, &packed, batch, end);
    sync_cube();

    let together = comptime![
        (1..=FRAMES_AT_ONCE)
            .rfind(|count| columns.is_multiple_of(*count))
            .unwrap_or(1)
    ];
    let frame_count = *batch.extents.index(0usize);
    for job in range_stepped(
        UNIT_POS_X,
        band_count * comptime![(columns / together) as u32],
        CUBE_DIM_X,
    ) {
        let (band, column) = (job % band_count, job / band_count * together as u32);
        let run = bands.run(band);
        let mut totals = Array::<Number>::new(together);
        #[unroll]
        for index in 0..together {
            totals[index] = Number::cast_from(0u32);
        }
        for term in 0..run.len {
            let (weight, address) = (
                bands.weight::<Number>(&run, term),
                column * bins as u32 + run.first + term,
            );
            #[unroll]
            for index in 0..together {
                totals[index] += weight * powers[address as usize + index * bins];
            }
        }
        let line = first_line + column;
        let mut frame = line % frame_count;
        let mut row = line / frame_count;
        #[unroll]
        for index in 0..together {
            if line + (index as u32) < batch.lines {
                output.write::<Number>(
                    &pair(frame, row),
                    &list(band),
                    Complex::<Number>::new(totals[index], totals[index]),
                );
            }
            let is_last = frame + 1 == frame_count;
            frame = select(is_last, 0u32, frame + 1);
            row += u32::cast_from(is_last);
        }
    }
}

/// Unpacks a real signal's bins, and leaves their powers in a row for each column.
#[derive(CubeType)]
struct PowerWriter<'a, F: Float> {
    powers: Shared<[F]>,
    bands: &'a Bands,
    algebra: &'a Fourier<F>,
    staging: &'a Staging<Fourier<F>>,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[cube]
impl<'a, F: Float> PowerWriter<'a, F> {
    fn new(
        powers: Shared<[F]>,
        bands: &'a Bands,
        algebra: &'a Fourier<F>,
        staging: &'a Staging<Fourier<F>>,
        #[comptime] pass: Arc<Pass>,
    ) -> PowerWriter<'a, F> {
        PowerWriter::<'a, F> {
            powers,
            bands,
            algebra,
            staging,
            pass,
        }
    }
}

#[cube]
impl<'a, F: Float> Store<Complex<F>> for PowerWriter<'a, F> {
    fn store(&mut self, site: &Site, value: &Complex<F>) {
        let pass = comptime![self.pass.clone()];
        let (even, odd) = split::<F>(*value, self.algebra, self.staging, site, pass.as_ref());
        let (bin, half) = (site.local[0usize], F::new(0.5f32));
        let address = (site.column * comptime![pass.lens[0] as u32 + 1] + bin) as usize;
        self.powers[address] = self.bands.power::<F>(even.plus(odd).scaled(half));
        if comptime![site.block_offset == 0] {
            let last = self.bands.power::<F>(even.minus(odd).scaled(half));
            if bin == 0 {
                self.powers[address + comptime![pass.lens[0]]] = last;
            }
        }
    }
}

/// Each unit sums one band. The extents are the bands, the frames and the rows.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn spectrum_powers<I: Read, O: Write>(
    _types: &Types<Number, Const<1>>,
    spectra: &I,
    bands: &Bands,
    output: &mut O,
    extents: &Sequence<usize>,
) {
    let number = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if number < extents[0usize] * extents[1usize] * extents[2usize] {
        let at = coordinates(number, extents);
        let (run, row) = (bands.run(at[0usize]), pair(at[1usize], at[2usize]));
        let mut total = Number::cast_from(0u32);
        for term in 0..run.len {
            let bin = spectra.read::<Number>(&row, &list(run.first + term));
            total += bands.weight::<Number>(&run, term) * bands.power::<Number>(bin);
        }
        output.write::<Number>(
            &row,
            &list(at[0usize]),
            Complex::<Number>::new(total, total),
        );
    }
}

/// Each unit takes one bin through `step`. The extents are the bins, the frames and the rows.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn spectrum_step<I: Read, S: BinStep, O: Write>(
    _types: &Types<Number, Const<1>>,
    spectra: &I,
    step: &S,
    output: &mut O,
    extents: &Sequence<usize>,
) {
    let number = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if number < extents[0usize] * extents[1usize] * extents[2usize] {
        let at = coordinates(number, extents);
        let (position, row) = (list(at[0usize]), pair(at[1usize], at[2usize]));
        let bin = step.step::<Number>(&row, &position, spectra.read::<Number>(&row, &position));
        output.write::<Number>(&row, &position, bin);
    }
}
