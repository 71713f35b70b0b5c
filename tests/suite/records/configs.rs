//! A config refuses a key that it does not know, at any depth.

use burn::config::Config;
use burn::module::Initializer;
use burn_butterfly::nn::HadamardRotationConfig;
use serde_json::{Value, json};

use super::case::{Case, Layer};

/// The JSON pointer of each object in `value`, which lies at `pointer`.
fn objects(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                objects(field, format!("{pointer}/{key}"), found);
            }
            found.push(pointer);
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                objects(item, format!("{pointer}/{index}"), found);
            }
        }
        _ => (),
    }
}

fn load<C: Config>(json: &Value) -> Result<C, String> {
    C::load_binary(json.to_string().as_bytes()).map_err(|error| error.to_string())
}

every_layer!(an_unknown_key_is_refused);
fn an_unknown_key_is_refused<L: Layer>(case: Case<L>) {
    let json = serde_json::to_value(&case.config).unwrap();
    let loaded = load::<L::Config>(&json).unwrap();
    assert_eq!(serde_json::to_value(loaded).unwrap(), json);
    let mut pointers = Vec::new();
    objects(&json, String::new(), &mut pointers);
    for pointer in pointers {
        let mut wrong = json.clone();
        wrong.pointer_mut(&pointer).unwrap()["blok"] = 4.into();
        let error = load::<L::Config>(&wrong).unwrap_err();
        // An enum is an object of one key, and serde says just that of a second.
        assert!(
            error.contains("blok") || error.contains("single key"),
            "{pointer}: {error}"
        );
    }
}

#[test]
fn an_option_may_be_left_out_but_not_misspelt() {
    let config: HadamardRotationConfig = load(&json!({"d_model": 24})).unwrap();
    assert_eq!((config.block, config.scale), (None, None));
    let config: HadamardRotationConfig = load(&json!({"d_model": 24, "scale": "Ones"})).unwrap();
    assert_eq!(config.scale, Some(Initializer::Ones));
    let error = load::<HadamardRotationConfig>(&json!({"d_model": 24, "blok": 8})).unwrap_err();
    assert!(error.contains("unknown field `blok`"), "{error}");
}
