//! Plans between arrays: strides, parts, element types, and transforms in place.

use burn_cubecl::cubecl::{ir::IntKind, server::Handle};
use cubecl_butterfly::fft::DeviceArray;
use cubecl_butterfly::{Adjacent, Error};
use ndarray::{ArrayD, Dimension};
use rstest::rstest;

use super::case::*;
use super::{F32, binding_alignment, download, upload};

/// Where an array's values lie, counted in values.
#[derive(Clone, Copy)]
struct Layout {
    stride: usize,
    pitch: usize,
    is_planar: bool,
    /// The numbers before the handle's offset.
    skipped: usize,
}

/// An array on the device, with NaN wherever it has no value.
struct Placed {
    layout: Layout,
    shape: [usize; 3],
    buffers: Vec<Handle>,
}

fn interleaved(stride: usize, pitch: usize) -> Layout {
    Layout {
        stride,
        pitch,
        is_planar: false,
        skipped: 0,
    }
}

fn planar(stride: usize, pitch: usize) -> Layout {
    Layout {
        is_planar: true,
        ..interleaved(stride, pitch)
    }
}

impl Layout {
    /// The buffer of a part of a value, and its place there.
    fn locate(&self, at: &[usize], parts: usize) -> (usize, usize) {
        let value = at[0] * self.pitch + at[1] * self.stride;
        match self.is_planar {
            true => (at[2], self.skipped + value),
            false => (0, self.skipped + value * parts + at[2]),
        }
    }

    fn place(self, values: &ArrayD<f64>) -> Placed {
        let shape: [usize; 3] = values.shape().try_into().unwrap();
        let (last, len) = self.locate(&[shape[0], shape[1], shape[2] - 1], shape[2]);
        let mut buffers = vec![vec![f32::NAN; len]; last + 1];
        for (at, &value) in values.indexed_iter() {
            let (buffer, place) = self.locate(at.slice(), shape[2]);
            buffers[buffer][place] = value as f32;
        }
        Placed {
            layout: self,
            shape,
            buffers: buffers.iter().map(|numbers| upload(numbers)).collect(),
        }
    }

    fn blank(self, shape: [usize; 3]) -> Placed {
        self.place(&ArrayD::from_elem(&shape[..], f64::NAN))
    }
}

impl Placed {
    /// With the default strides.
    fn dense(&self) -> DeviceArray {
        let offset = (self.layout.skipped * size_of::<f32>()) as u64;
        let buffer = |part: usize| self.buffers[part].clone().offset_start(offset);
        match (self.shape[2], self.layout.is_planar) {
            (1, _) => DeviceArray::real(&buffer(0), F32),
            (_, false) => DeviceArray::interleaved(&buffer(0), F32),
            (_, true) => DeviceArray::planar(&buffer(0), &buffer(1), F32),
        }
    }

    fn array(&self) -> DeviceArray {
        self.dense()
            .with_strides(self.layout.stride, self.layout.pitch)
    }

    /// Its values, and how many numbers between them are no longer NaN.
    fn read(&self) -> (ArrayD<f64>, usize) {
        let mut buffers: Vec<Vec<f32>> = self.buffers.iter().map(download).collect();
        let values = ArrayD::from_shape_fn(&self.shape[..], |at| {
            let (buffer, place) = self.layout.locate(at.slice(), self.shape[2]);
            std::mem::replace(&mut buffers[buffer][place], f32::NAN).into()
        });
        let strays = buffers.iter().flatten().filter(|x| !x.is_nan()).count();
        (values, strays)
    }

    #[track_caller]
    fn values(&self) -> ArrayD<f64> {
        let (values, strays) = self.read();
        assert_eq!(strays, 0, "numbers written between the values");
        values
    }
}

#[rstest]
#[case::pitched(FORWARD, EVEN, interleaved(1, 259), planar(1, 300))]
#[case::strided(INVERSE, ODD, planar(3, 140), interleaved(2, 91))]
#[case::odd_real_pitch(Kind::RealToComplex, EVEN, planar(1, 257), interleaved(1, 144))]
#[case::strided_reals(Kind::ComplexToReal, PRIME, planar(2, 103), planar(3, 305))]
#[case::long(Kind::RealToComplex, LONG, planar(2, 2 * LONG + 1), planar(1, LONG))]
fn strides_are_honoured_and_padding_is_left_alone(
    #[case] kind: Kind,
    #[case] len: usize,
    #[case] from: Layout,
    #[case] to: Layout,
) {
    let case = Case::new(kind, len);
    let values = case.input();
    let (input, output) = (from.place(&values), to.blank(case.shapes()[1]));
    case.launch(case.config(), [input.array(), output.array()], None)
        .unwrap();
    case.assert_transforms(&values, output.values());
    assert_eq!(input.values(), values, "the input is kept");
}

#[test]
fn a_start_half_a_pair_in_works_unless_the_device_cannot_bind_it() {
    let case = Case::new(FORWARD, ODD);
    let [from, to] = [(1, 50), (3, 47)].map(|(skipped, pitch)| Layout {
        skipped,
        ..interleaved(1, pitch)
    });
    let values = case.input();
    let (input, output) = (from.place(&values), to.blank(case.shapes()[1]));
    let result = case.launch(case.config(), [input.array(), output.array()], None);
    match binding_alignment() {
        Some(alignment) => {
            let offset = 4;
            assert_eq!(result, Err(Error::Misaligned { offset, alignment }));
        }
        None => {
            result.unwrap();
            case.assert_transforms(&values, output.values());
        }
    }
}

#[rstest]
#[case::columns(FORWARD, 64, [Adjacent::Rows; 2])]
#[case::transposing(Kind::ComplexToReal, 30, [Adjacent::Values, Adjacent::Rows])]
#[case::long_columns(FORWARD, 16384, [Adjacent::Rows, Adjacent::Values])]
fn default_strides_follow_what_is_adjacent(
    #[case] kind: Kind,
    #[case] len: usize,
    #[case] adjacent: [Adjacent; 2],
) {
    let case = Case::new(kind, len);
    let shapes = case.shapes();
    let [from, to] = [0, 1].map(|end| match adjacent[end] {
        Adjacent::Rows => interleaved(case.rows, 1),
        _ => interleaved(1, shapes[end][1]),
    });
    let values = case.input();
    let (input, output) = (from.place(&values), to.blank(shapes[1]));
    let config = case.config().with_adjacent(adjacent[0], adjacent[1]);
    case.launch(config, [input.dense(), output.dense()], None)
        .unwrap();
    case.assert_transforms(&values, output.values());
}

#[test]
fn i16_is_taken_at_its_value() {
    let case = Case::new(Kind::RealToComplex, EVEN);
    let values = case.input().mapv(|x| (x * 32768.0).floor());
    let samples = upload(&Vec::from_iter(values.iter().map(|&x| x as i16)));
    let output = interleaved(1, EVEN / 2 + 1).blank(case.shapes()[1]);
    let arrays = [
        DeviceArray::real(&samples, IntKind::I16.into()),
        output.dense(),
    ];
    case.launch(case.config(), arrays, None).unwrap();
    case.assert_transforms(&values, output.values());
}

#[rstest]
#[case::even(FORWARD, EVEN, interleaved(1, 260))]
#[case::odd(INVERSE, ODD, planar(2, 91))]
#[case::prime(FORWARD, PRIME, interleaved(1, PRIME))]
#[case::long(FORWARD, LONG, interleaved(1, LONG))]
fn complex_in_place(#[case] kind: Kind, #[case] len: usize, #[case] layout: Layout) {
    let case = Case::new(kind, len);
    let values = case.input();
    let both = layout.place(&values);
    case.launch(case.config(), [both.array(), both.array()], None)
        .unwrap();
    case.assert_transforms(&values, both.values());
}

#[rstest]
fn real_in_place(#[values(EVEN, ODD, PRIME, LONG)] len: usize) {
    let [forward, inverse] = [Kind::RealToComplex, Kind::ComplexToReal].map(|k| Case::new(k, len));
    let (values, pitch) = (forward.input(), len / 2 + 2);
    let signal = interleaved(1, 2 * pitch).place(&values);
    let spectrum = Placed {
        layout: interleaved(1, pitch),
        shape: forward.shapes()[1],
        buffers: signal.buffers.clone(),
    };
    forward
        .launch(forward.config(), [signal.array(), spectrum.array()], None)
        .unwrap();
    let bins = spectrum.values();
    forward.assert_transforms(&values, bins.clone());

    inverse
        .launch(inverse.config(), [spectrum.array(), signal.array()], None)
        .unwrap();
    // The end of each spectrum lies past its signal, and stays.
    let (samples, strays) = signal.read();
    assert_eq!(strays, forward.rows * (2 - len % 2));
    inverse.assert_transforms(&bins, samples);
}

#[test]
fn in_place_the_spectrum_may_end_past_the_signals_handle() {
    let case = Case {
        kind: Kind::RealToComplex,
        len: EVEN,
        rows: 1,
    };
    let values = case.input();
    let both = upload(&[to_f32(&values), vec![f32::NAN; 2]].concat());
    let signal = DeviceArray::real(&both.clone().offset_end(8), F32);
    let spectrum = DeviceArray::interleaved(&both, F32);
    case.launch(case.config(), [signal, spectrum], None)
        .unwrap();
    let bins = from_numbers(&case.shapes()[1], download::<f32>(&both));
    case.assert_transforms(&values, bins);
}
