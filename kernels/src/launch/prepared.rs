//! Making a plan for a device, and uploading its tables.

use std::sync::Arc;

use cubecl::{ir::FloatKind, prelude::*, server::Handle};
use num_complex::Complex64;

use crate::{
    plan::{Bluestein, DeviceLimits, Pass, Plan, Request, Spectrum},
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
    /// For Bluestein: the chirp, then its response.
    pub chirp: Vec<Handle>,
}

/// See [`DeviceLimits::cubes_may_wait`]. No other runtime promises it.
pub fn cubes_may_wait(client: &Client) -> bool {
    client.name() == "cuda"
}

fn limits(client: &Client) -> DeviceLimits {
    let hardware = &client.properties().hardware;
    DeviceLimits {
        shared_bytes: hardware.max_shared_memory_size,
        max_units: hardware.max_units_per_cube.min(hardware.max_cube_dim.0) as usize,
        plane_size: hardware.plane_size_max as usize,
        cubes_may_wait: cubes_may_wait(client),
    }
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
                let chirp = chirp(bluestein.len);
                let response = chirp_response(bluestein, &chirp, &plan);
                [chirp, response]
                    .map(|table| upload_complex(client, &table, element))
                    .into()
            }
            _ => Vec::new(),
        };
        Some(Self {
            tables: plan.passes.iter().map(tables_of).collect(),
            plan,
            chirp,
        })
    }
}

fn upload_complex(client: &Client, table: &[Complex64], element: ElemType) -> Handle {
    upload_floats(
        client,
        table.iter().flat_map(|entry| [entry.re, entry.im]),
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
