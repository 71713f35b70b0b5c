//! Saved data keeps opening: the files in `tests/data/records` must load for ever.
//!
//! A failure here is mended in the layer, never in the files. To add the files of a new case, run
//! its test once with `BUTTERFLY_NEW_RECORDS` set to its name, or to several with commas between.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use burn::config::Config;
use burn::tensor::Device;
use ndarray::{Array1, ArrayD};
use serde::{Deserialize, Serialize};

use super::case::{Case, Layer, ROUNDING};
use super::routes::ROUTES;
use super::table::NAMES;
use crate::support::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/records");

/// A case's JSON file. The input and the output are flattened.
#[derive(Serialize, Deserialize)]
struct Example {
    config: serde_json::Value,
    shape: Vec<usize>,
    input: Vec<f32>,
    output: Vec<f32>,
}

fn path(name: &str, extension: &str) -> PathBuf {
    Path::new(FOLDER).join(name).with_extension(extension)
}

every_layer!(it_still_opens);
fn it_still_opens<L: Layer>(case: Case<L>) {
    let new = std::env::var("BUTTERFLY_NEW_RECORDS").unwrap_or_default();
    if new.split(',').any(|name| name == case.name) {
        write(&case);
    }

    let read = |extension| {
        let path = path(case.name, extension);
        fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    };
    let example: Example = serde_json::from_slice(&read("json")).unwrap();
    let [input, expected] = [example.input, example.output]
        .map(|values| Array1::from(values).mapv(f64::from).into_dyn());
    let saved_config = L::Config::load_binary(example.config.to_string().as_bytes()).unwrap();
    // A program either loads its config, or builds it anew and relies on the defaults.
    for (source, config) in [("saved", &saved_config), ("built", &case.config)] {
        for route in ROUTES {
            let layer = route.load(L::init(config, &device()), read(route.extension()));
            let output = layer
                .unwrap()
                .run(upload(&input, &device()), &example.shape);
            let what = format!("{route:?} with the {source} config");
            assert_close(
                &[download(output)],
                std::slice::from_ref(&expected),
                ROUNDING,
                &what,
            );
        }
    }
}

#[test]
fn every_file_has_a_case() {
    for entry in fs::read_dir(FOLDER).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(NAMES.contains(&name), "no test opens {}", path.display());
    }
}

fn write<L: Layer>(case: &Case<L>) {
    let create = |extension, bytes: Vec<u8>| {
        let path = path(case.name, extension);
        let written = File::create_new(&path).and_then(|mut file| file.write_all(&bytes));
        written.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    };
    let floats = |values: &ArrayD<f64>| values.iter().map(|&x| x as f32).collect();
    let layer = case.seeded(&Device::flex());
    let example = Example {
        config: serde_json::to_value(&case.config).unwrap(),
        shape: case.shape.to_vec(),
        input: floats(&case.input()),
        output: floats(&case.output(&layer, &Device::flex())[0]),
    };
    create(
        "json",
        (serde_json::to_string(&example).unwrap() + "\n").into(),
    );
    for route in ROUTES {
        create(route.extension(), route.save(&layer));
    }
}
