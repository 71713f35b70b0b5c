//! Prints the public items of a crate, one a line, from the path of its rustdoc JSON.

use std::{env, error::Error};

/// Of the traits that the compiler implements, programs rely on `Send` and `Sync`.
const INCIDENTAL_TRAITS: [&str; 3] = ["::Freeze for", "Unpin for", "UnwindSafe for"];

fn main() -> Result<(), Box<dyn Error>> {
    let json = env::args().nth(1).ok_or("usage: lister RUSTDOC_JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .build()?;
    for item in api.items().map(ToString::to_string) {
        if !INCIDENTAL_TRAITS.iter().any(|name| item.contains(name)) {
            println!("{item}");
        }
    }
    Ok(())
}
