//! Plans and their tables, kept so that a warm call neither plans nor uploads.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use cubecl::{prelude::*, server::Handle};
use cubecl_common::device::ServiceId;

use super::{
    Base,
    prepared::{Prepared, Tables, check_uploads, upload_floats},
};
use crate::plan::Request;

/// The most that one device's entries weigh. The least recently used make room for a new one,
/// and one that alone weighs more is built again at every call.
const DEVICE_BUDGET: u64 = 256 << 20;
/// What an entry weighs besides its tables, so that plans without any are bounded too.
const PLAN_BYTES: u64 = 16 << 10;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Plan(Request, Tables),
    /// The address of a [`Base`]'s signs, whether it is transposed, and the table's type.
    Signs(usize, bool, ElemType),
}

#[derive(Clone)]
enum Entry {
    /// That there is no plan is worth remembering too.
    Plan(Option<Arc<Prepared>>),
    /// Holding the signs keeps their address from being used again.
    Signs(Handle, Arc<[i8]>),
}

#[derive(Default)]
struct DeviceCache {
    /// Each with the tick of its last use.
    entries: HashMap<Key, (Entry, u64)>,
    tick: u64,
    bytes: u64,
}

fn caches() -> MutexGuard<'static, HashMap<ServiceId, DeviceCache>> {
    static CACHES: LazyLock<Mutex<HashMap<ServiceId, DeviceCache>>> = LazyLock::new(Mutex::default);
    CACHES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The plan for `request` on this device, or `None` if there is none.
pub fn prepare(client: &Client, request: Request, tables: Tables) -> Option<Arc<Prepared>> {
    let build = || Entry::Plan(Prepared::new(client, &request, &tables).map(Arc::new));
    match get_or_build(client, Key::Plan(request.clone(), tables.clone()), build) {
        Entry::Plan(prepared) => prepared,
        Entry::Signs(..) => unreachable!("a key has entries of its own kind"),
    }
}

/// The columns of `base` as floats, each padded to `pitch`, which depends only on its order.
pub fn prepare_signs(client: &Client, base: &Base, pitch: usize, element: ElemType) -> Handle {
    let entry = |index: usize| match (index % pitch, index / pitch) {
        (row, column) if row < base.order && base.is_negative(row, column) => -1.0,
        _ => 1.0,
    };
    let build = || {
        let table = upload_floats(client, (0..pitch * base.order).map(entry), element);
        Entry::Signs(table, base.signs.clone())
    };
    let key = Key::Signs(base.signs.as_ptr().addr(), base.transposed, element);
    match get_or_build(client, key, build) {
        Entry::Signs(table, _) => table,
        Entry::Plan(_) => unreachable!("a key has entries of its own kind"),
    }
}

fn get_or_build(client: &Client, key: Key, build: impl FnOnce() -> Entry) -> Entry {
    let device = client.service_id();
    if let Some(entry) = caches().entry(device).or_default().get(&key) {
        return entry;
    }
    // Built outside the lock: two threads may both build it, but neither holds up the others.
    let entry = build();
    // The next call must try a failed upload again, since memory may be free by then.
    let is_uploaded = match &entry {
        Entry::Plan(prepared) => prepared.iter().all(|prepared| prepared.uploaded.is_ok()),
        Entry::Signs(table, _) => check_uploads(client, [table]).is_ok(),
    };
    if is_uploaded {
        let mut caches = caches();
        caches.entry(device).or_default().insert(key, entry.clone());
    }
    entry
}

/// What the plans and tables kept for this device weigh, in bytes.
pub fn cache_bytes(client: &Client) -> u64 {
    caches()
        .get(&client.service_id())
        .map_or(0, |cache| cache.bytes)
}

/// Forgets this device's plans and tables. Launches that still use one keep it until they end.
pub fn clear_cache(client: &Client) {
    caches().remove(&client.service_id());
}

fn weight(entry: &Entry) -> u64 {
    PLAN_BYTES
        + match entry {
            Entry::Plan(None) => 0,
            Entry::Plan(Some(prepared)) => {
                let handles = prepared.tables.iter().flatten().chain(&prepared.chirp);
                handles.map(Handle::size_in_used).sum()
            }
            Entry::Signs(table, signs) => table.size_in_used() + signs.len() as u64,
        }
}

impl DeviceCache {
    fn get(&mut self, key: &Key) -> Option<Entry> {
        let (prepared, used) = self.entries.get_mut(key)?;
        self.tick += 1;
        *used = self.tick;
        Some(prepared.clone())
    }

    fn insert(&mut self, key: Key, prepared: Entry) {
        if weight(&prepared) > DEVICE_BUDGET {
            return;
        }
        self.remove(&key);
        self.bytes += weight(&prepared);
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
            self.bytes -= weight(&prepared);
        }
    }
}
