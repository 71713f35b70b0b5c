//! Plans and their tables, kept so that a warm call neither plans nor uploads.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use cubecl::{ir::FloatKind, prelude::*, server::Handle};

use cubecl_common::device::ServiceId;

use crate::{
    plan::{DeviceLimits, Pass, Plan, Request, Spectrum},
    tables::{Roots, fourier_table, ntt_table},
};

/// The most that one device's entries weigh. The least recently used make room for a new one.
const DEVICE_BUDGET: u64 = 128 << 20;
/// What an entry weighs besides its tables, so that plans without any are bounded too.
const PLAN_BYTES: u64 = 16 << 10;

/// Which tables go with a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tables {
    None,
    /// One for each pass, in this float type.
    Fourier(ElemType),
    /// Two for each pass: forward, then backward.
    Ntt(Roots),
}

/// A plan with its tables on the device.
pub struct Prepared {
    pub plan: Plan,
    /// For each pass, what [`Tables`] says.
    pub tables: Vec<Vec<Handle>>,
}

type Key = (Request, Tables);

#[derive(Default)]
struct DeviceCache {
    /// Each with the tick of its last use.
    entries: HashMap<Key, (Arc<Prepared>, u64)>,
    tick: u64,
    bytes: u64,
}

fn caches() -> MutexGuard<'static, HashMap<ServiceId, DeviceCache>> {
    static CACHES: LazyLock<Mutex<HashMap<ServiceId, DeviceCache>>> = LazyLock::new(Mutex::default);
    CACHES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The plan for `request` on this device, or `None` if there is none.
pub fn prepare(client: &Client, request: Request, tables: Tables) -> Option<Arc<Prepared>> {
    let (device, key) = (client.service_id(), (request, tables));
    if let Some(prepared) = caches().entry(device).or_default().get(&key) {
        return Some(prepared);
    }
    // Built outside the lock: two threads may both build it, but neither holds up the others.
    let prepared = Arc::new(Prepared::new(client, &key.0, tables)?);
    caches()
        .entry(device)
        .or_default()
        .insert(key, prepared.clone());
    Some(prepared)
}

fn limits(client: &Client) -> DeviceLimits {
    let hardware = &client.properties().hardware;
    DeviceLimits {
        shared_bytes: hardware.max_shared_memory_size,
        max_units: hardware.max_units_per_cube.min(hardware.max_cube_dim.0) as usize,
        plane_size: hardware.plane_size_max as usize,
    }
}

impl Prepared {
    fn new(client: &Client, request: &Request, tables: Tables) -> Option<Self> {
        let plan = Plan::new(request, &limits(client))?;

        // A binding may not be empty, even if the kernel reads none of it.
        let upload = |bytes: &[u8]| {
            client.create_from_slice(if bytes.is_empty() { &[0; 16] } else { bytes })
        };
        let tables_of = |pass: &Arc<Pass>| match tables {
            Tables::None => Vec::new(),
            Tables::Fourier(element) => {
                let parts = fourier_table(pass)
                    .into_iter()
                    .flat_map(|root| [root.re, root.im]);
                vec![match element {
                    ElemType::Float(FloatKind::F64) => {
                        upload(bytemuck::cast_slice(&parts.collect::<Vec<_>>()))
                    }
                    _ => upload(bytemuck::cast_slice(
                        &parts.map(|part| part as f32).collect::<Vec<_>>(),
                    )),
                }]
            }
            Tables::Ntt(roots) => [roots, roots.inverse()]
                .map(|roots| ntt_table(pass, roots, request.spectrum == Spectrum::InPlace))
                .map(|table| upload(bytemuck::cast_slice(&table)))
                .into(),
        };
        let tables = plan.passes.iter().map(tables_of).collect();
        Some(Self { plan, tables })
    }

    fn bytes(&self) -> u64 {
        PLAN_BYTES
            + self
                .tables
                .iter()
                .flatten()
                .map(Handle::size_in_used)
                .sum::<u64>()
    }
}

impl DeviceCache {
    fn get(&mut self, key: &Key) -> Option<Arc<Prepared>> {
        let (prepared, used) = self.entries.get_mut(key)?;
        self.tick += 1;
        *used = self.tick;
        Some(prepared.clone())
    }

    fn insert(&mut self, key: Key, prepared: Arc<Prepared>) {
        self.remove(&key);
        self.bytes += prepared.bytes();
        self.tick += 1;
        self.entries.insert(key, (prepared, self.tick));
        while self.bytes > DEVICE_BUDGET
            && let Some((oldest, _)) = self.entries.iter().min_by_key(|(_, (_, used))| used)
        {
            self.remove(&oldest.clone());
        }
    }

    fn remove(&mut self, key: &Key) {
        if let Some((prepared, _)) = self.entries.remove(key) {
            self.bytes -= prepared.bytes();
        }
    }
}
