//! Load and store callbacks, which count how often each value is asked for.

use burn_cubecl::cubecl::{self, prelude::*, server::Handle};
use cubecl_butterfly::fft::{
    Callback, FftPlan, Input, Load, LoadExpand, Output, Store, StoreExpand,
};
use cubecl_butterfly::{Adjacent, Complex, Direction, Precision};
use ndarray::ArrayD;
use rstest::rstest;

use super::case::*;
use super::{client, download, slice_of, upload};
use crate::support::{F64_TOLERANCE, assert_close};

#[derive(CubeType, CubeLaunch)]
struct Counted<F: Precision> {
    numbers: Box<[F]>,
    /// One for each value, and a last one for every call that is out of range.
    visits: Box<[Atomic<u32>]>,
    rows: u32,
    len: u32,
}

#[cube]
impl<F: Precision> Counted<F> {
    fn visit(&self, row: u32, index: u32) -> usize {
        let is_inside = row < self.rows && index < self.len;
        let place = select(is_inside, row * self.len + index, self.rows * self.len) as usize;
        self.visits[place].fetch_add(1u32);
        select(is_inside, place, 0usize)
    }
}

#[cube]
impl<F: Precision> Load<F> for Counted<F> {
    fn load(&self, row: u32, index: u32) -> F {
        self.numbers[self.visit(row, index)]
    }
}

#[cube]
impl<F: Precision> Load<Complex<F>> for Counted<F> {
    fn load(&self, row: u32, index: u32) -> Complex<F> {
        let place = self.visit(row, index);
        Complex::<F>::new(self.numbers[2 * place], self.numbers[2 * place + 1])
    }
}

#[cube]
impl<F: Precision> Store<F> for Counted<F> {
    fn store(&mut self, row: u32, index: u32, value: F) {
        let place = self.visit(row, index);
        self.numbers[place] = value;
    }
}

#[cube]
impl<F: Precision> Store<Complex<F>> for Counted<F> {
    fn store(&mut self, row: u32, index: u32, value: Complex<F>) {
        let place = self.visit(row, index);
        self.numbers[2 * place] = value.re;
        self.numbers[2 * place + 1] = value.im;
    }
}

/// The callback, and its visits.
fn counted<F: Precision>(
    numbers: &Handle,
    [rows, len, _]: [usize; 3],
) -> (Callback<Counted<F>>, Handle) {
    let visits = upload(&vec![0u32; rows * len + 1]);
    let (numbers, counts) = (slice_of::<F>(numbers), slice_of::<u32>(&visits));
    let arguments = CountedLaunch::new(numbers, counts, rows as u32, len as u32);
    // SAFETY: `visit` keeps every access in range, and each callback has buffers of its own.
    (unsafe { Callback::new(arguments) }, visits)
}

/// Launches `plan` between two callbacks, and checks their visits.
fn through_callbacks<F, I, O>(case: Case, plan: FftPlan<I, O>, input: &ArrayD<f64>) -> ArrayD<f64>
where
    F: Precision + CubeElement + From<f32> + Into<f64>,
    Callback<Counted<F>>: Input<I> + Output<O>,
{
    let [from, to] = case.shapes();
    let input: Vec<F> = to_f32(input).into_iter().map(Into::into).collect();
    let output = upload::<F>(&vec![f32::NAN.into(); to.iter().product()]);
    let (load, loads) = counted::<F>(&upload(&input), from);
    let (store, stores) = counted::<F>(&output, to);
    plan.launch(load, store, None).unwrap();

    let [mut loads, mut stores] = [loads, stores].map(|visits| download::<u32>(&visits));
    assert_eq!(loads.pop(), Some(0), "{case:?}: loads out of range");
    assert_eq!(stores.pop(), Some(0), "{case:?}: stores out of range");
    let wrong = stores.iter().enumerate().find(|&(_, &count)| count != 1);
    assert_eq!(wrong, None, "{case:?}: a value, and how often it is stored");
    from_numbers(&to, download::<F>(&output))
}

fn check(case: Case, adjacent: Adjacent) {
    let (client, input) = (client(), case.input());
    let config = case.config().with_adjacent(adjacent, adjacent);
    let output = match case.kind {
        Kind::Complex(direction) => {
            let plan = config.complex::<f32>(&client, direction).unwrap();
            through_callbacks::<f32, _, _>(case, plan, &input)
        }
        Kind::RealToComplex => {
            let plan = config.real_to_complex::<f32>(&client).unwrap();
            through_callbacks::<f32, _, _>(case, plan, &input)
        }
        Kind::ComplexToReal => {
            let plan = config.complex_to_real::<f32>(&client).unwrap();
            through_callbacks::<f32, _, _>(case, plan, &input)
        }
    };
    case.assert_transforms(&input, output);
}

#[rstest]
fn stay_in_range_and_store_each_value_once(
    #[values(FORWARD, Kind::RealToComplex, Kind::ComplexToReal)] kind: Kind,
    #[values(1, EVEN, ODD, PRIME, LONG)] len: usize,
) {
    check(Case::new(kind, len), Adjacent::Values);
}

#[test]
fn serve_an_inverse_of_long_prime_length() {
    check(Case::new(INVERSE, LONG_PRIME), Adjacent::Values);
}

#[test]
fn serve_rows_that_interleave() {
    check(Case::new(Kind::RealToComplex, 30), Adjacent::Rows);
}

#[test]
fn keep_double_precision() {
    let case = Case::new(INVERSE, 60);
    let plan = case.config().complex::<f64>(&client(), Direction::Inverse);
    let input = case.input();
    let output = through_callbacks::<f64, _, _>(case, plan.unwrap(), &input);
    assert_close(&[output], &[case.expected(&input)], F64_TOLERANCE, "f64");
}
