//! The few values of a profile's file that apply to every length.

use serde::{Deserialize, Serialize};

use super::{ChainRules, Limits, Profile, TileRules};
use crate::Error;

/// A device's constants. One that a file leaves out takes its default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Constants {
    /// The part of the L2 cache that chains may count on. With 0 there are no chains.
    pub l2_bytes: usize,
    /// A limit on a cube's shared memory, below the device's own.
    pub shared_bytes: Option<usize>,
    /// As in [`TileRules`].
    pub cube_units: usize,
    /// As in [`TileRules`].
    pub unit_values: usize,
    /// As in [`TileRules`].
    pub columns_tile_bytes: usize,
}

impl Default for Constants {
    fn default() -> Self {
        let tiles = TileRules::DEFAULT;
        Self {
            l2_bytes: 0,
            shared_bytes: None,
            cube_units: tiles.cube_units,
            unit_values: tiles.unit_values,
            columns_tile_bytes: tiles.columns_tile_bytes,
        }
    }
}

impl Constants {
    /// The values that `cube_units` may take.
    pub const CUBE_UNITS: &[usize] = &[64, 128, 256];
    /// The values that `unit_values` may take.
    pub const UNIT_VALUES: &[usize] = &[8, 16, 32];
    /// The values that `columns_tile_bytes` may take.
    pub const COLUMNS_TILE_BYTES: &[usize] = &[16 << 10, 32 << 10, 64 << 10, 128 << 10];

    /// The rules for a device with these `limits`.
    pub(super) fn profile(&self, mut limits: Limits) -> Result<Profile, Error> {
        let listed = [
            ("cube_units", self.cube_units, Self::CUBE_UNITS),
            ("unit_values", self.unit_values, Self::UNIT_VALUES),
            (
                "columns_tile_bytes",
                self.columns_tile_bytes,
                Self::COLUMNS_TILE_BYTES,
            ),
        ];
        for (name, value, accepted) in listed {
            ensure!(
                accepted.contains(&value),
                "`{name}` is {value}; it must be one of {accepted:?}"
            );
        }
        let l2_bytes = self.l2_bytes;
        ensure!(
            l2_bytes == 0 || (1 << 20..=1 << 30).contains(&l2_bytes),
            "`l2_bytes` is {l2_bytes}; it must be 0, or from 1 MiB to 1 GiB"
        );
        ensure!(
            l2_bytes == 0 || limits.cubes_may_wait,
            "`l2_bytes` is {l2_bytes}; it must be 0, because only CUDA runs chains"
        );
        if let Some(bytes) = self.shared_bytes {
            let (least, most) = (Limits::webgpu_minimum().shared_bytes, limits.shared_bytes);
            ensure!(
                (least..=most).contains(&bytes),
                "`shared_bytes` is {bytes}; it must be from {least} to the device's {most}"
            );
            limits.shared_bytes = bytes;
        }
        Ok(Profile {
            tiles: TileRules {
                cube_units: self.cube_units,
                unit_values: self.unit_values,
                columns_tile_bytes: self.columns_tile_bytes,
                ..TileRules::DEFAULT
            },
            chains: (l2_bytes > 0).then(|| ChainRules::for_l2(l2_bytes)),
            ..Profile::cautious(limits)
        })
    }
}
