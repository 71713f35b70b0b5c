//! Making a plan for a device, and uploading its tables.

use std::sync::Arc;

use cubecl::{ir::FloatKind, prelude::*, server::Handle};
use num_complex::Complex64;

use super::device::limits;
use crate::{
    Error,
    plan::{Bluestein, Pass, Plan, Request, Spectrum},
    tables::{Limbs, chirp, chirp_response, fourier_table},
};

/// Which tables go with a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tables {
    None,
    /// One for each pass, in this float type.
    Fourier(ElemType),
    /// As `Fourier`, and the chirp with its response.
    Bluestein(ElemType, Bluestein),
    /// Two for each pass: forward, then backward.
    Ntt(Limbs),
}

/// A plan with its tables on the device.
pub struct Prepared {
    pub plan: Plan,
    /// For each pass, what [`Tables`] says.
    pub tables: Vec<Vec<Handle>>,
    /// For Bluestein: the chirp, and from [`response_start`] its response.
    pub chirp: Option<Handle>,
    /// Whether the device took every table.
    pub uploaded: Result<(), Error>,
}

/// Where the response follows the chirp in their table. It starts a cache line.
pub fn response_start(bluestein: Bluestein) -> usize {
    bluestein.len.next_multiple_of(16)
}

/// A failed upload stays attached to its handle, and fails every launch that reads it.
pub fn check_uploads<'a>(
    client: &Client,
    tables: impl IntoIterator<Item = &'a Handle>,
) -> Result<(), Error> {
    let checked = client.check(tables);
    checked.map_err(|error| Error::Upload(error.to_string()))
}

impl Prepared {
    pub(super) fn new(client: &Client, request: &Request, tables: &Tables) -> Option<Self> {
        let plan = Plan::new(request, &limits(client))?;
        let tables_of = |pass: &Arc<Pass>| match *tables {
            Tables::None => Vec::new(),
            Tables::Fourier(element) | Tables::Bluestein(element, _) => {
                vec![upload_complex(client, &fourier_table(pass), element)]
            }
            Tables::Ntt(ref limbs) => limbs
                .tables(pass, request.lens[0], request.spectrum == Spectrum::InPlace)
                .map(|table| upload_words(client, table.as_flattened(), limbs.arithmetic().bits))
                .into(),
        };
        let chirp = match *tables {
            Tables::Bluestein(element, bluestein) => {
                let mut table = chirp(bluestein.len);
                let response = chirp_response(bluestein, &table, &plan);
                table.resize(response_start(bluestein), Complex64::ZERO);
                Some(upload_complex(
                    client,
                    table.iter().chain(&response),
                    element,
                ))
            }
            _ => None,
        };
        let tables = Vec::from_iter(plan.passes.iter().map(tables_of));
        Some(Self {
            uploaded: check_uploads(client, tables.iter().flatten().chain(&chirp)),
            plan,
            tables,
            chirp,
        })
    }
}

fn upload_complex<'a>(
    client: &Client,
    table: impl IntoIterator<Item = &'a Complex64>,
    element: ElemType,
) -> Handle {
    upload_floats(
        client,
        table.into_iter().flat_map(|entry| [entry.re, entry.im]),
        element,
    )
}

pub fn upload_floats(
    client: &Client,
    parts: impl Iterator<Item = f64>,
    element: ElemType,
) -> Handle {
    match element {
        ElemType::Float(FloatKind::F64) => upload(client, &Vec::from_iter(parts)),
        _ => upload(client, &Vec::from_iter(parts.map(|part| part as f32))),
    }
}

fn upload_words(client: &Client, words: &[u64], bits: u32) -> Handle {
    match bits {
        32 => upload(
            client,
            &Vec::from_iter(words.iter().map(|&word| word as u32)),
        ),
        _ => upload(client, words),
    }
}

fn upload<T: bytemuck::Pod>(client: &Client, table: &[T]) -> Handle {
    // A binding may not be empty, even if the kernel reads none of it.
    client.create_from_slice(match table {
        [] => &[0; 16],
        _ => bytemuck::cast_slice(table),
    })
}
