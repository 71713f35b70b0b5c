//! Both passes of a 2-D transform in one kernel.
//!
//! There is no barrier across cubes, and a cube's number says nothing of when it runs. So each cube
//! draws a ticket as it starts: the first half of the tickets do the first pass, and the rest wait
//! for them. Those are already running and wait for nobody, and CUDA keeps a running cube going, so
//! the wait ends however few cubes the device holds at once.
//!
//! The counters are never reset. A launch adds `CUBES` to each, and counts from where it began.

use burn_cubecl::cubecl::{self, prelude::*, server::Handle};
use cubecl_butterfly::in_kernel::{CubeConfig, CubePlan, CubeTransform, Fft, Workspace};
use cubecl_butterfly::{Adjacent, Complex, Error};

use super::support::{slice_of, upload};
use super::{NUMBERS, SIDE};

type Pair = Vector<f32, Const<2>>;

/// The rows in a cube. Four values of a column fill a sector of memory; more leave too few cubes.
const ROWS: u32 = 4;
/// The cubes of both passes. It divides 2^32, so the counters may wrap around.
const CUBES: u32 = 2 * SIDE as u32 / ROWS;
const _: () = assert!(CUBES.is_power_of_two());

/// The counter of the tickets drawn.
const DRAWN: usize = 0;
/// The counter to which each cube of the first pass adds 2 when it is done.
const DONE: usize = 1;

#[cube(launch_unchecked)]
fn fft2(
    fft: &CubeTransform<Fft<f32>>,
    input: &[Pair],
    halfway: &mut [Pair],
    output: &mut [Pair],
    counters: &mut [Atomic<u32>],
) {
    let mut workspace = fft.workspace();
    let mut drawn = Shared::<u32>::new();
    if UNIT_POS == 0 {
        *drawn = counters[DRAWN].fetch_add(1u32);
    }
    sync_cube();
    let ticket = *drawn % CUBES;
    let first_row = ticket % (CUBES / 2) * ROWS;

    if ticket < CUBES / 2 {
        pass(fft, &mut workspace, input, halfway, first_row);
        // Releases every unit's stores to the whole device before they are announced.
        sync_storage();
        if UNIT_POS == 0 {
            counters[DONE].fetch_add(2u32);
        }
    } else {
        if UNIT_POS == 0 {
            let began = *drawn - ticket;
            while counters[DONE].load() - began < CUBES {}
        }
        // Acquires those stores: no load moves above this, or is served by an older line of L1.
        // `halfway` is bound once, and mutably, so it is not read through the read-only cache.
        sync_storage();
        pass(fft, &mut workspace, &*halfway, output, first_row);
    }
}

/// Transforms a cube's rows into columns. Twice over, that is the 2-D transform.
#[cube]
fn pass(
    fft: &CubeTransform<Fft<f32>>,
    workspace: &mut Workspace<Fft<f32>>,
    source: &[Pair],
    target: &mut [Pair],
    first_row: u32,
) {
    let places = fft.signal_places();
    let mut signal = Sequence::new();
    #[unroll]
    for slot in 0..places.len() {
        let place = places[slot];
        let pair = source[(first_row + place.row) as usize * SIDE + place.index as usize];
        signal.push(Complex::<f32>::new(
            pair.extract(0usize),
            pair.extract(1usize),
        ));
    }
    let spectrum = fft.forward(signal, workspace);
    let places = fft.spectrum_places();
    #[unroll]
    for slot in 0..places.len() {
        let place = places[slot];
        let mut pair = Pair::new(spectrum[slot].re);
        pair.insert(1usize, spectrum[slot].im);
        if place.is_held {
            target[place.index as usize * SIDE + (first_row + place.row) as usize] = pair;
        }
    }
}

/// Its launches share the counters, so they must follow one another on one stream.
pub struct OneLaunch {
    client: Client,
    plan: CubePlan<Fft<f32>>,
    halfway: Handle,
    counters: Handle,
}

impl OneLaunch {
    pub fn new(client: &Client) -> Result<Self, Error> {
        let plan = CubeConfig::new(SIDE)
            .with_rows(ROWS as usize)
            .with_adjacent(Adjacent::Values, Adjacent::Rows)
            .fft(client)?;
        // Any multiple of `CUBES` will do. This one wraps at once, so every run tests that.
        let start = (2 * CUBES).wrapping_neg();
        Ok(Self {
            client: client.clone(),
            plan,
            halfway: client.empty(NUMBERS * size_of::<f32>()),
            counters: upload(client, &[start; 2]),
        })
    }

    /// Queues the transform of one image to another, which must be apart from it.
    pub fn launch(&mut self, input: &Handle, output: &Handle) {
        let [input, halfway, output] = [input, &self.halfway, output].map(|image| {
            assert_eq!(image.size_in_used(), self.halfway.size_in_used());
            slice_of::<[f32; 2]>(image)
        });
        // SAFETY: each buffer holds an image, and every ticket names rows inside it. The wait ends
        // on CUDA, as the top of this file explains.
        unsafe {
            fft2::launch_unchecked(
                &self.client,
                CubeCount::new_1d(CUBES),
                self.plan.cube_dim(),
                self.plan.arg(),
                input,
                halfway,
                output,
                slice_of::<u32>(&self.counters),
            );
        }
    }
}
