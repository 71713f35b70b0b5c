//! Transforms that a cube calls from a kernel.

use std::iter::zip;

use burn_butterfly::{Norm, cpu, ntt};
use burn_cubecl::cubecl::{self, prelude::*};
use cubecl_butterfly::in_kernel::{CubeConfig, CubePlan, CubeTransform, Kind, Ntt, Place};
use cubecl_butterfly::{Adjacent, Complex, Precision};
use ndarray::Axis;
use rstest::rstest;

use super::case::{from_numbers, to_f32};
use super::{FIELD, client, download, roots, slice_of, upload};
use crate::support::{F64_TOLERANCE, TOLERANCE, assert_close, join, modular, random, split};

const CUBES: usize = 2;
/// How often each cube goes round its loop.
const TURNS: usize = 3;

/// `#[cube(launch)]` puts a type of its own in place of a `Numeric` one, which [`Held`] would not fit.
trait Number: Numeric + CubeElement {}
impl<N: Numeric + CubeElement> Number for N {}

/// A value that memory holds as numbers of type `N`.
#[cube]
trait Held<N: Numeric>: CubeType + Send + Sync + Sized + 'static {
    fn read(numbers: &[N], at: usize) -> Self;
    fn write(numbers: &mut [N], at: usize, value: &Self);
}

#[cube]
impl<N: Numeric> Held<N> for N {
    fn read(numbers: &[N], at: usize) -> N {
        numbers[at]
    }

    fn write(numbers: &mut [N], at: usize, value: &N) {
        numbers[at] = *value;
    }
}

#[cube]
impl<F: Precision> Held<F> for Complex<F> {
    fn read(numbers: &[F], at: usize) -> Complex<F> {
        Complex::<F>::new(numbers[2 * at], numbers[2 * at + 1])
    }

    fn write(numbers: &mut [F], at: usize, value: &Complex<F>) {
        numbers[2 * at] = value.re;
        numbers[2 * at + 1] = value.im;
    }
}

#[cube]
fn gather<N: Numeric, V: Held<N>>(
    places: &Sequence<Place>,
    numbers: &[N],
    first_row: u32,
    len: u32,
) -> Sequence<V> {
    let mut values = Sequence::new();
    #[unroll]
    for slot in 0..places.len() {
        let at = (first_row + places[slot].row) * len + places[slot].index;
        values.push(V::read(numbers, at as usize));
    }
    values
}

#[cube]
fn scatter<N: Numeric, V: Held<N>>(
    places: &Sequence<Place>,
    values: &Sequence<V>,
    numbers: &mut [N],
    first_row: u32,
    len: u32,
) {
    #[unroll]
    for slot in 0..places.len() {
        let at = (first_row + places[slot].row) * len + places[slot].index;
        if places[slot].is_held {
            V::write(numbers, at as usize, values.index(slot));
        }
    }
}

#[cube(launch)]
fn there_and_back<N: Number, V: Held<N>, K: Kind<Value = V>>(
    transform: &CubeTransform<K>,
    signals: &[N],
    spectra: &mut [N],
    returned: &mut [N],
    len: u32,
    rows: u32,
    turns: u32,
) {
    let (places, bins) = (transform.signal_places(), transform.spectrum_places());
    let mut workspace = transform.workspace();
    for turn in 0..turns {
        let first = (CUBE_POS_X * turns + turn) * rows;
        let signal = gather::<N, V>(&places, signals, first, len);
        let spectrum = transform.forward(signal, &mut workspace);
        scatter::<N, V>(&bins, &spectrum, spectra, first, len);
        let signal = transform.inverse(spectrum, &mut workspace);
        scatter::<N, V>(&places, &signal, returned, first, len);
    }
}

/// Each unit lists the row, the index and `is_held` of its signal's places, then its spectrum's.
#[cube(launch)]
fn list_places<K: Kind>(transform: &CubeTransform<K>, lists: &mut [u32]) {
    let (signal, spectrum) = (transform.signal_places(), transform.spectrum_places());
    let first = UNIT_POS as usize * (signal.len() + spectrum.len());
    list(&signal, lists, first);
    list(&spectrum, lists, first + signal.len());
}

#[cube]
fn list(places: &Sequence<Place>, lists: &mut [u32], first: usize) {
    #[unroll]
    for slot in 0..places.len() {
        let (place, at) = (places[slot], 3 * (first + slot));
        lists[at] = place.row;
        lists[at + 1] = place.index;
        lists[at + 2] = u32::cast_from(place.is_held);
    }
}

/// The cyclic product of a row with itself.
#[cube(launch)]
fn square(ntt: &CubeTransform<Ntt<u32>>, row: &mut [u32]) {
    let (places, mut workspace) = (ntt.signal_places(), ntt.workspace());
    let signal = gather::<u32, u32>(&places, &*row, 0u32, 0u32);
    let spectrum = ntt.forward(signal, &mut workspace);
    let mut squares = Sequence::new();
    #[unroll]
    for slot in 0..spectrum.len() {
        squares.push(ntt.multiply(spectrum[slot], spectrum[slot]));
    }
    let product = ntt.inverse(squares, &mut workspace);
    scatter::<u32, u32>(&places, &product, row, 0u32, 0u32);
}

/// The spectra of `CUBES * TURNS` cubes' rows, and what the inverse makes of them.
fn run<N, V, K>(plan: &CubePlan<K>, len: usize, signals: &[N]) -> [Vec<N>; 2]
where
    N: Number,
    V: Held<N>,
    K: Kind<Value = V>,
{
    assert_places_agree(plan, len);
    let outputs = [(); 2].map(|()| upload(&vec![u32::MAX; size_of_val(signals) / 4]));
    there_and_back::launch::<N, V, K>(
        &client(),
        CubeCount::new_1d(CUBES as u32),
        plan.cube_dim(),
        plan.arg(),
        slice_of::<N>(&upload(signals)),
        slice_of::<N>(&outputs[0]),
        slice_of::<N>(&outputs[1]),
        len as u32,
        plan.rows() as u32,
        TURNS as u32,
    );
    outputs.each_ref().map(download)
}

/// The host's places are the device's, and name each element once.
fn assert_places_agree<K: Kind>(plan: &CubePlan<K>, len: usize) {
    let units = || 0..plan.cube_dim().num_elems() as usize;
    let elements = (0..plan.rows()).flat_map(|row| (0..len).map(move |index| (row, index)));
    let elements = Vec::from_iter(elements);
    for places in [CubePlan::signal_places, CubePlan::spectrum_places] {
        let mut held = Vec::from_iter(units().flat_map(|unit| places(plan, unit)).flatten());
        held.sort();
        assert!(held == elements, "{plan:?} does not hold each element once");
    }

    let both = |unit| [plan.signal_places(unit), plan.spectrum_places(unit)].concat();
    let on_host = Vec::from_iter(units().flat_map(both));
    let lists = upload(&vec![u32::MAX; 3 * on_host.len()]);
    let (cube, slice) = (CubeCount::new_1d(1), slice_of::<u32>(&lists));
    list_places::launch::<K>(&client(), cube, plan.cube_dim(), plan.arg(), slice);
    for (listed, expected) in zip(download::<u32>(&lists).chunks(3), on_host) {
        let (row, index) = (listed[0] as usize, listed[1] as usize);
        assert!(row < plan.rows() && index < len, "{plan:?}: {listed:?}");
        assert_eq!((listed[2] == 1).then_some((row, index)), expected);
    }
}

fn check_fft<F>(config: CubeConfig, len: usize, tolerance: f64)
where
    F: Precision + CubeElement + From<f32> + Into<f64>,
{
    let plan = config.fft::<F>(&client()).unwrap();
    let signals = random(&[CUBES * TURNS * plan.rows(), len, 2], 1);
    let numbers: Vec<F> = to_f32(&signals).into_iter().map(Into::into).collect();
    let [spectra, returned] = run::<F, Complex<F>, _>(&plan, len, &numbers)
        .map(|numbers| from_numbers(signals.shape(), numbers));

    let [signal_parts, spectrum_parts] = [&signals, &spectra]
        .map(|array| Vec::from_iter(array.axis_iter(Axis(2)).map(|part| part.to_owned())));
    let expected = cpu::fft(&join(&signal_parts), 1, None, Norm::Backward);
    assert_close(&spectrum_parts, &split(&expected), tolerance, "forward");
    assert_close(&[returned], &[signals * len as f64], tolerance, "back");
}

#[rstest]
#[case::as_many_rows_as_it_likes(256, None, Adjacent::Values)]
#[case::ragged(400, Some(3), Adjacent::Values)]
#[case::one_round(30, Some(5), Adjacent::Values)]
#[case::columns(64, None, Adjacent::Rows)]
#[case::one_point(1, Some(2), Adjacent::Values)]
fn fft(#[case] len: usize, #[case] rows: Option<usize>, #[case] signal: Adjacent) {
    let config = CubeConfig::new(len).with_adjacent(signal, Adjacent::Values);
    let config = rows.map_or(config, |rows| config.with_rows(rows));
    check_fft::<f32>(config, len, TOLERANCE);
}

#[test]
fn fft_in_double_precision() {
    check_fft::<f64>(CubeConfig::new(48).with_rows(3), 48, F64_TOLERANCE);
}

#[rstest]
fn fwht(#[values(8, 2048)] len: usize) {
    let plan = CubeConfig::new(len).fwht::<f32>(&client()).unwrap();
    let signals = random(&[CUBES * TURNS * plan.rows(), len], 2);
    let [spectra, returned] = run::<f32, f32, _>(&plan, len, &to_f32(&signals))
        .map(|numbers| from_numbers(signals.shape(), numbers));
    let expected = cpu::fwht(&signals, 1, Norm::Backward);
    assert_close(&[spectra], &[expected], TOLERANCE, "forward");
    assert_close(&[returned], &[signals * len as f64], TOLERANCE, "back");
}

#[rstest]
fn ntt_takes_any_words(#[values(ntt::Kind::Cyclic, ntt::Kind::Negacyclic)] kind: ntt::Kind) {
    let (len, rows) = (128, 3);
    let config = CubeConfig::new(len).with_rows(rows);
    let plan = config.ntt32(&client(), roots(len, kind)).unwrap();
    let words = modular::residues(&[CUBES * TURNS * rows, len], 1 << 32, 3);
    let numbers = Vec::from_iter(words.iter().map(|&word| word as u32));
    let found = run::<u32, u32, _>(&plan, len, &numbers);

    let residues = words % FIELD.0;
    let spectra = modular::transform(&residues, Axis(1), kind, FIELD);
    for (found, expected) in zip(found, [spectra, residues]) {
        assert!(found.into_iter().map(u64::from).eq(expected));
    }
}

#[test]
fn ntt_bins_multiply_to_a_product_of_polynomials() {
    let (len, kind) = (256, ntt::Kind::Cyclic);
    let config = CubeConfig::new(len).with_rows(1);
    let plan = config.ntt32(&client(), roots(len, kind)).unwrap();
    let a = modular::residues(&[len], FIELD.0, 4);
    let row = upload(&Vec::from_iter(a.iter().map(|&x| x as u32)));
    let (cube, slice) = (CubeCount::new_1d(1), slice_of::<u32>(&row));
    square::launch(&client(), cube, plan.cube_dim(), plan.arg(), slice);
    let expected = modular::product(&a, &a, Axis(0), kind, FIELD.0);
    assert!(
        download::<u32>(&row)
            .into_iter()
            .map(u64::from)
            .eq(expected)
    );
}

#[test]
fn a_cube_that_is_not_the_plans_fails_the_launch() {
    let (len, client) = (256, client());
    let plan = CubeConfig::new(len)
        .with_rows(1)
        .ntt32(&client, roots(len, ntt::Kind::Cyclic));
    let plan = plan.unwrap();
    let units = plan.cube_dim().x;
    for (x, y) in [(2 * units, 1), (units - 1, 1), (units, 2)] {
        let row = upload(&vec![1u32; len]);
        let (cube, slice) = (CubeCount::new_1d(1), slice_of::<u32>(&row));
        square::launch(&client, cube, CubeDim::new_2d(x, y), plan.arg(), slice);
        let error = client.read_one(row).map(drop).unwrap_err();
        assert!(
            format!("{error:?}").contains("the plan's `cube_dim`"),
            "{error}"
        );
    }
}

#[test]
fn a_plan_keeps_its_rows_and_fits_the_device() {
    let client = client();
    let hardware = &client.properties().hardware;
    for (len, rows) in [(64, 7), (400, 3), (2048, 1)] {
        let plan = CubeConfig::new(len).with_rows(rows).fft::<f32>(&client);
        let plan = plan.unwrap();
        assert_eq!(plan.rows(), rows);
        assert!(plan.cube_dim().num_elems() <= hardware.max_units_per_cube);
        // An exchange holds every value, and some padding.
        let values = rows * len * size_of::<[f32; 2]>();
        let most = hardware.max_shared_memory_size.min(2 * values);
        assert!((values..=most).contains(&plan.shared_bytes()), "{plan:?}");
    }
}
