//! A rotation's record holds its matrix, and its signs must be 1 or -1.

use burn::module::{Module, Param, ParamId};
use burn::tensor::{DType, Device, Int, Tensor};
use burn_butterfly::hadamard::Hadamard;
use burn_butterfly::nn::{HadamardRotation, HadamardRotationConfig};
use ndarray::{ArrayD, array};
use rstest::rstest;

use super::committed::{WITH_SETTINGS, create_records, is_new, read};
use super::parameters::seeded;
use super::routes::{ROUTES, Route, record};
use crate::support::*;

/// The name of the files that hold [`given`].
pub const GIVEN_MATRIX: &str = "hadamard_rotation_given_matrix";

/// Three blocks, whose base is not symmetric.
fn given() -> Hadamard {
    let block = Hadamard::with_base(8, &array![[1, 1], [-1, 1]]);
    block.unwrap().tiled(24).unwrap()
}

fn rotation(matrix: Hadamard) -> HadamardRotation {
    seeded(HadamardRotationConfig::new(24).init_with(matrix, &device()))
}

fn plain() -> HadamardRotation {
    HadamardRotationConfig::new(24).init(&device())
}

fn output(layer: &HadamardRotation) -> ArrayD<f64> {
    download(layer.forward::<2>(upload(&random(&[5, 24], 1), &device())))
}

#[test]
fn a_record_brings_its_matrix() {
    let matrices = [
        given(),
        Hadamard::new(24).unwrap(),
        Hadamard::block_diagonal(24, 8).unwrap(),
    ];
    let layers = matrices.map(rotation);
    for (saved, target) in [(0, 1), (1, 0), (2, 1), (1, 2), (0, 2)] {
        let (saved, target) = (&layers[saved], &layers[target]);
        assert_ne!(output(saved), output(target));
        for route in ROUTES {
            let loaded = route.load(target.clone(), route.save(saved)).unwrap();
            assert_eq!(output(&loaded), output(saved), "{route:?}");
        }
        let cast = saved.clone().into_record().cast_to_module_dtype();
        assert_eq!(output(&target.clone().load_record(cast)), output(saved));
    }
}

#[test]
fn a_committed_matrix_still_opens() {
    let (name, saved) = (format!("{WITH_SETTINGS}/{GIVEN_MATRIX}"), rotation(given()));
    if is_new(GIVEN_MATRIX) {
        create_records(&name, &saved);
    }
    for route in ROUTES {
        let loaded = route.load(plain(), read(&name, route.extension())).unwrap();
        assert_eq!(output(&loaded), output(&saved), "{route:?}");
    }
}

#[test]
fn a_damaged_matrix_is_refused() {
    let mut file = Route::Safetensors.save(&rotation(given()));
    let base = file.windows(4).rposition(|bytes| bytes == [1, 1, 255, 1]);
    file[base.unwrap() + 2] = 1;
    let error = Route::Safetensors.load(plain(), file).unwrap_err();
    assert!(error.contains("not orthogonal"), "{error}");
}

fn signs_with(value: i32) -> Param<Tensor<1, Int>> {
    let mut signs = [1; 24];
    signs[7] = value;
    Param::initialized(ParamId::new(), Tensor::from_ints(signs, &device()))
}

#[rstest]
fn other_signs_are_refused_by_a_load(#[values(0, 2, -3)] value: i32) {
    #[derive(Module, Debug)]
    struct Foreign {
        signs: Param<Tensor<1, Int>>,
    }

    let mut ours = plain();
    ours.signs = signs_with(value);
    let signs = signs_with(value);
    for route in ROUTES {
        let foreign = Foreign {
            signs: signs.clone(),
        };
        for file in [route.save(&ours), route.save(&foreign)] {
            let error = route.load(plain(), file).unwrap_err();
            for part in [
                "signs that are integers 1 or -1",
                &format!("{value} at index 7"),
            ] {
                assert!(error.contains(part), "{route:?}: {error}");
            }
        }
    }
}

/// Release 0.1 saved signs in the device's integer type, whatever that was.
#[rstest]
fn narrow_signs_without_settings_still_open(
    #[values(Route::Record, Route::Burnpack)] route: Route,
) {
    #[derive(Module, Debug)]
    struct Released {
        signs: Param<Tensor<1, Int>>,
    }

    let signs = Tensor::from_data([-1i16; 24], (&Device::flex(), DType::I16));
    let signs = Param::initialized(ParamId::new(), signs);
    let target = HadamardRotationConfig::new(24).init(&Device::flex());
    let loaded = route.load(target, route.save(&Released { signs })).unwrap();
    assert!(loaded.signs.to_data().iter::<i32>().eq([-1; 24]));
}

#[test]
fn float_signs_are_refused_by_a_load() {
    #[derive(Module, Debug)]
    struct Foreign {
        signs: Param<Tensor<1>>,
    }

    let signs = Param::from_tensor(upload(&random(&[24], 1).signum(), &Device::flex()));
    let foreign = Foreign { signs };
    for route in ROUTES {
        let error = route.load(plain(), route.save(&foreign)).unwrap_err();
        assert!(
            error.contains("signs") && error.contains("F32"),
            "{route:?}: {error}"
        );
    }
}

#[test]
#[should_panic(expected = "HadamardRotation::forward: `signs` has 2 at index 7")]
fn other_signs_are_refused_by_a_call() {
    let mut layer = plain();
    output(&layer);
    layer.signs = signs_with(2);
    output(&layer);
}

#[test]
#[should_panic(expected = "HadamardRotation::forward: `signs` has 3 at index 0")]
fn other_signs_under_the_same_id_are_refused_by_a_call() {
    let mut layer = plain();
    output(&layer);
    layer.signs = layer.signs.map(|signs| signs.abs() * 3);
    output(&layer.to_device(&device()));
}

#[test]
#[should_panic(expected = "HadamardRotation::forward: `signs` has 0")]
fn other_signs_from_a_partial_load_are_refused_by_a_call() {
    let (mut saved, target) = (plain(), plain());
    saved.signs = Param::initialized(target.signs.id, signs_with(2).val());
    output(&target);
    output(&target.load_record(record(Route::Record.save(&saved)).allow_partial(true)));
}
