//! Finding the constants that apply to every length, each by a few cases that depend on it.

use butterfly_plan::profile::Constants;

use super::{
    ledger::Ledger,
    pool::{Pool, Worker},
    search::measure,
    worker::Task,
};
use crate::{
    Outcome,
    cases::{self, Case},
};

/// A value replaces the present one only if its probes take less than this share of the time. It
/// also serves many kernels that no probe runs, so a small gain is not worth the risk.
const GAIN: f64 = 0.97;

pub struct Constant {
    pub name: &'static str,
    field: fn(&mut Constants) -> &mut usize,
    values: &'static [usize],
    probes: &'static str,
}

/// CubeCL does not report the size of the L2 cache, and not all of it keeps a chain's results.
const L2_BYTES: Constant = Constant {
    name: "l2_bytes",
    field: |constants| &mut constants.l2_bytes,
    values: &[
        0,
        4 << 20,
        8 << 20,
        16 << 20,
        24 << 20,
        32 << 20,
        40 << 20,
        50 << 20,
        64 << 20,
        96 << 20,
    ],
    probes: "c2c/65536 c2c/262144 r2c/1048576 fwht/1048576 fft2/512x512",
};

const OF_TILES: [Constant; 3] = [
    Constant {
        name: "cube_units",
        field: |constants| &mut constants.cube_units,
        values: Constants::CUBE_UNITS,
        probes: "c2c/64 c2c/360 r2c/256 r2c/800 fwht/128 stft/400 istft/400 batch/log-mel",
    },
    Constant {
        name: "unit_values",
        field: |constants| &mut constants.unit_values,
        values: Constants::UNIT_VALUES,
        probes: "c2c/60 c2c/512 c2c/1000 r2c/128 filter/1024 stft/400 istft/400 batch/log-mel",
    },
    Constant {
        name: "columns_tile_bytes",
        field: |constants| &mut constants.columns_tile_bytes,
        values: Constants::COLUMNS_TILE_BYTES,
        probes: "c2c-middle/256 c2c-middle/512 c2c/16777216 fft3/128x128x128",
    },
];

/// Those to find. Without the size of the L2 cache no case could try a chain, so that is always one.
pub fn unmeasured(ledger: &Ledger, are_all_wanted: bool, may_chain: bool) -> Vec<Constant> {
    let wanted = may_chain
        .then_some(L2_BYTES)
        .into_iter()
        .chain(OF_TILES.into_iter().filter(|_| are_all_wanted));
    wanted
        .filter(|constant| !ledger.has_measured(constant.name))
        .collect()
}

impl Constant {
    /// Saves the value with the least geometric mean of the probes' times, and describes it.
    pub fn find(&self, pool: &Pool, ledger: &Ledger) -> Outcome<String> {
        let mut base = ledger.tuning();
        let present = *(self.field)(&mut base.constants);
        let others = self
            .values
            .iter()
            .copied()
            .filter(|&value| value != present);
        let values = Vec::from_iter([present].into_iter().chain(others));
        let probes = cases::matching(self.probes.split(' '))?;
        let time_probe = |worker: &mut Worker, case: &Case| {
            let with = |&value: &usize| {
                let mut tuning = base.clone();
                *(self.field)(&mut tuning.constants) = value;
                tuning
            };
            let tunings = Vec::from_iter(values.iter().map(with));
            let first = Vec::from_iter(tunings.iter().map(|tuning| measure(worker, case, tuning)));
            // Other workers were loading their probes during the first of those times.
            let time_again = |((first, tuning), value): ((Outcome<(f64, f64)>, _), &usize)| {
                let outcome = first.and_then(|(ms, error)| {
                    Ok((worker.time(case, tuning, Task::Time)?.min(ms), error))
                });
                ledger.record([&case.name, self.name, &value.to_string()], &outcome)?;
                Ok(outcome?.0)
            };
            Vec::<Outcome<f64>>::from_iter(
                first.into_iter().zip(&tunings).zip(&values).map(time_again),
            )
        };
        let times = pool.map(&probes, time_probe);
        let mut shares = vec![1.0; values.len()];
        for mut times in times {
            let present_ms = times.remove(0)?;
            for (share, ms) in shares[1..].iter_mut().zip(times) {
                *share *=
                    (ms.unwrap_or(f64::INFINITY) / present_ms).powf(1.0 / probes.len() as f64);
            }
        }
        let gaining = shares
            .into_iter()
            .zip(values)
            .filter(|(share, _)| *share < GAIN);
        let (share, value) = gaining
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or((1.0, present));
        ledger.update(|tuning| {
            *(self.field)(&mut tuning.constants) = value;
            tuning.measured.push(self.name.into());
        })?;
        Ok(match value == present {
            true => format!("{value}, as it was"),
            false => format!("{value}, which takes {share:.2} of the time with {present}"),
        })
    }
}
