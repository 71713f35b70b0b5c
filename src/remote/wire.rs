//! The wire format. A custom operation's only arguments are scalars, so a call travels in those:
//! the version, a count of bytes, and that much MessagePack in little-endian words.

use std::io::Cursor;

use burn_ir::ScalarIr;
use butterfly_plan::Op;
use serde::Deserialize;

/// Raise this when the serialised form of an [`Op`] changes, or its meaning.
pub const VERSION: u64 = 4;

/// The id of the operation that asks why the server refuses a version, which is its one scalar, or
/// refused to compute its inputs. It must never change, since all versions meet through it.
///
/// Its output is [`VERDICT_LEN`] I32s: bytes of UTF-8 and then zeros, so all zeros if all is well.
pub const VERDICT: &str = "burn_butterfly::verdict";
pub const VERDICT_LEN: usize = 512;

/// Deeper than any call, and shallow enough for a session's stack.
const MAX_DEPTH: usize = 16;

pub fn encode(op: &Op) -> Vec<ScalarIr> {
    let mut bytes = rmp_serde::to_vec(op).expect("an operation is plain data");
    let header = [VERSION, bytes.len() as u64];
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let words = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
    header
        .into_iter()
        .chain(words)
        .map(ScalarIr::UInt)
        .collect()
}

pub fn decode(scalars: &[ScalarIr]) -> Result<Op, String> {
    check_version(scalars)?;
    let word = |scalar: &ScalarIr| match *scalar {
        ScalarIr::UInt(word) => Ok(word),
        other => Err(format!("the scalar {other:?} must be an unsigned integer")),
    };
    let words: Vec<u64> = scalars[1..].iter().map(word).collect::<Result<_, _>>()?;
    let (&len, words) = words.split_first().ok_or("the request has no map")?;
    if len.div_ceil(8) != words.len() as u64 {
        let count = words.len();
        return Err(format!("a map of {len} bytes came in {count} words"));
    }
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let bytes = Vec::from_iter(bytes.take(len as usize));
    let mut reader = rmp_serde::Deserializer::new(Cursor::new(bytes));
    reader.set_max_depth(MAX_DEPTH);
    let op =
        Op::deserialize(&mut reader).map_err(|error| format!("the map cannot be read: {error}"))?;
    match len - reader.position() {
        0 => Ok(op),
        extra => Err(format!("{extra} bytes follow the map")),
    }
}

pub fn check_version(scalars: &[ScalarIr]) -> Result<(), String> {
    match scalars.first() {
        Some(&ScalarIr::UInt(VERSION)) => Ok(()),
        Some(ScalarIr::UInt(other)) => Err(format!(
            "the request has wire format {other}; the server, with burn-butterfly {}, reads only \
             format {VERSION}",
            env!("CARGO_PKG_VERSION"),
        )),
        _ => Err("the request does not start with the version of its wire format".into()),
    }
}

pub fn encode_verdict(text: &str) -> Vec<i32> {
    let bytes = text.bytes().map(i32::from).chain(std::iter::repeat(0));
    bytes.take(VERDICT_LEN).collect()
}

pub fn decode_verdict(values: impl Iterator<Item = i32>) -> Result<(), String> {
    let bytes = Vec::from_iter(
        values
            .map(|value| value as u8)
            .take_while(|&byte| byte != 0),
    );
    match bytes.is_empty() {
        true => Ok(()),
        false => Err(String::from_utf8_lossy(&bytes).into_owned()),
    }
}
