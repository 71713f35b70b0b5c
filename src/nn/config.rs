//! Configurations that refuse a key they do not know.
//!
//! Burn's `#[derive(Config)]` ignores such a key, so a misspelt option becomes `None`, and it passes
//! no attribute on to serde. [`config!`] gives the same methods, traits and JSON without that fault.

use burn::module::Initializer;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// Declares a configuration. The `required` fields are the arguments of `new`, and each `optional`
/// one has a default and a setter.
macro_rules! config {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident;

        required {$(
            $(#[doc = $required_doc:literal])*
            $required:ident: $required_type:ty,
        )*}

        optional {$(
            $(#[doc = $doc:literal])*
            $(#[serde $serde:tt])?
            $optional:ident, $setter:ident: $type:ty = $default:expr,
        )*}
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $required_doc])*
                pub $required: $required_type,
            )*
            $(
                $(#[doc = $doc])*
                $(#[serde $serde])?
                pub $optional: $type,
            )*
        }

        impl $name {
            /// Creates the configuration. Any other field has the default that its setter states.
            #[allow(
                clippy::new_without_default,
                reason = "Burn's configurations have no `Default` either"
            )]
            pub fn new($($required: $required_type),*) -> Self {
                Self {
                    $($required,)*
                    $($optional: $default,)*
                }
            }

            $(
                $(#[doc = $doc])*
                #[doc = ""]
                #[doc = concat!(" The default is `", stringify!($default), "`.")]
                pub fn $setter(mut self, $optional: $type) -> Self {
                    self.$optional = $optional;
                    self
                }
            )*
        }

        impl burn::config::Config for $name {}

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(&burn::config::config_to_json(self))
            }
        }
    };
}
pub(super) use config;

/// That of Burn's convolutions: uniform within ±1/√fan-in.
pub fn convolution_initializer() -> Initializer {
    Initializer::KaimingUniform {
        gain: 1.0 / 3f64.sqrt(),
        fan_out_only: false,
    }
}

/// Reads a type of Burn's, such as [`Initializer`], and refuses the keys that it would ignore.
pub fn strictly<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Serialize + DeserializeOwned,
{
    // A binary format may have no keys, and cannot be read without knowing the type.
    if !deserializer.is_human_readable() {
        return T::deserialize(deserializer);
    }
    let given = Value::deserialize(deserializer)?;
    let parsed = T::deserialize(&given).map_err(Error::custom)?;
    let kept = serde_json::to_value(&parsed).map_err(Error::custom)?;
    match dropped_key(&given, &kept) {
        Some(key) => Err(Error::custom(format!("unknown field `{key}` in {given}"))),
        None => Ok(parsed),
    }
}

fn dropped_key<'a>(given: &'a Value, kept: &Value) -> Option<&'a str> {
    let (given, kept) = (given.as_object()?, kept.as_object()?);
    given.iter().find_map(|(key, value)| match kept.get(key) {
        Some(kept) => dropped_key(value, kept),
        None => Some(key.as_str()),
    })
}
