//! The host's side of a transform inside a user's kernel.

use std::{fmt, marker::PhantomData, sync::Arc};

use cubecl::prelude::*;

use super::{
    CubeTransform, Fft, Fwht, Kind, Ntt, NttRoots, UnitTransform, cube::CubeTransformLaunch,
    unit::UnitTransformLaunch,
};
use crate::{
    Adjacent, Error, Precision,
    launch::{
        Prepared, Tables, check_device, check_len, check_power_of_two, compute_type, prepare,
    },
    plan::{Pass, Request, Spectrum},
    tile::End,
};

/// A transform that the units of one cube share, from which a [`CubePlan`] is made.
///
/// The device sets the longest: on an H100, 16384 complex `f32` values or 32768 words for each cube.
///
/// Making any plan also fails with [`Error::Device`] if the kernels do not run on the device, and
/// with [`Error::Upload`] if it has no memory for the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CubeConfig {
    len: usize,
    rows: Option<usize>,
    adjacent: [Adjacent; 2],
}

/// How a cube holds and transforms its rows, with the tables on the device.
pub struct CubePlan<K: Kind> {
    prepared: Arc<Prepared>,
    tables: Tables,
    value_bytes: usize,
    kind: PhantomData<K>,
}

/// The tables of a [`UnitTransform`].
pub struct UnitPlan<K: Kind>(CubePlan<K>);

impl CubeConfig {
    /// Rows of `len` values, as many to a cube as keep it busy.
    pub fn new(len: usize) -> Self {
        Self {
            len,
            rows: None,
            adjacent: [Adjacent::Values; 2],
        }
    }

    /// Gives each cube exactly `rows` rows.
    pub fn with_rows(self, rows: usize) -> Self {
        Self {
            rows: Some(rows),
            ..self
        }
    }

    /// Says what neighbouring units should hold of the signal and of the spectrum, so that a kernel
    /// which reads or writes them in memory does so in whole cache lines.
    pub fn with_adjacent(self, signal: Adjacent, spectrum: Adjacent) -> Self {
        Self {
            adjacent: [signal, spectrum],
            ..self
        }
    }

    /// Plans an [`Fft`] of each row.
    ///
    /// # Errors
    ///
    /// If the device has no `F`, the rows do not fit a cube, or the length is 0 or has a prime factor
    /// above 31 (13 in `f64`).
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::prelude::*;
    /// # use cubecl_butterfly::{Error, in_kernel::CubeConfig};
    /// # fn example(client: &Client) -> Result<(), Error> {
    /// let plan = CubeConfig::new(400).with_rows(4).fft::<f32>(client)?;
    /// let cubes = CubeCount::new_1d(1000usize.div_ceil(plan.rows()) as u32);
    /// # Ok(()) }
    /// ```
    pub fn fft<F: Precision>(self, client: &Client) -> Result<CubePlan<Fft<F>>, Error> {
        check_len(self.len)?;
        let compute = compute_type(client, F::ELEMENT)?;
        self.plan(
            client,
            Spectrum::Natural,
            2 * compute.size(),
            compute.size(),
            Tables::Fourier(compute),
        )
    }

    /// Plans an [`Fwht`] of each row.
    ///
    /// # Errors
    ///
    /// If the device has no `F`, the rows do not fit a cube, or the length is no power of two.
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::prelude::*;
    /// # use cubecl_butterfly::{Error, in_kernel::CubeConfig};
    /// # fn example(client: &Client) -> Result<(), Error> {
    /// let plan = CubeConfig::new(4096).fwht::<f32>(client)?;
    /// # Ok(()) }
    /// ```
    pub fn fwht<F: Precision>(self, client: &Client) -> Result<CubePlan<Fwht<F>>, Error> {
        check_power_of_two(self.len)?;
        let bytes = compute_type(client, F::ELEMENT)?.size();
        self.plan(
            client,
            Spectrum::InPlaceCommuting,
            bytes,
            bytes,
            Tables::None,
        )
    }

    /// Plans an [`Ntt`] of each row, on 32-bit words.
    ///
    /// # Errors
    ///
    /// If the rows do not fit a cube, the length is no power of two, the modulus is no odd prime
    /// below 2^31, the root's order is not the length, or the shift is zero.
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::prelude::*;
    /// # use cubecl_butterfly::{Error, in_kernel::{CubeConfig, NttRoots}};
    /// # fn example(client: &Client) -> Result<(), Error> {
    /// // 3 has order 256 modulo 257.
    /// let plan = CubeConfig::new(256).ntt32(client, NttRoots::new(257, 3))?;
    /// # Ok(()) }
    /// ```
    pub fn ntt32(self, client: &Client, roots: NttRoots) -> Result<CubePlan<Ntt<u32>>, Error> {
        check_power_of_two(self.len)?;
        let (tables, bytes) = (Tables::Ntt(roots.check(self.len)?), size_of::<u32>());
        self.plan(client, Spectrum::Natural, bytes, bytes, tables)
    }

    fn plan<K: Kind>(
        self,
        client: &Client,
        spectrum: Spectrum,
        value_bytes: usize,
        element_bytes: usize,
        tables: Tables,
    ) -> Result<CubePlan<K>, Error> {
        check_device(client)?;
        let [signal_neighbours, spectrum_neighbours] = self
            .adjacent
            .map(|adjacent| adjacent.neighbours(usize::MAX));
        let request = Request {
            lens: vec![self.len],
            spectrum,
            value_bytes,
            element_bytes,
            signal_neighbours,
            spectrum_neighbours,
            one_tile: true,
            columns: self.rows,
            ..Request::default()
        };
        let prepared = prepare(client, request, tables.clone()).ok_or(Error::Cube {
            len: self.len,
            rows: self.rows.unwrap_or(1),
        })?;
        prepared.uploaded.clone()?;
        Ok(CubePlan {
            prepared,
            tables,
            value_bytes,
            kind: PhantomData,
        })
    }
}

impl<K: Kind> CubePlan<K> {
    /// The shape of the cubes that the kernel must be launched with. It has one axis.
    pub fn cube_dim(&self) -> CubeDim {
        CubeDim::new_1d(self.pass().tile.units as u32)
    }

    /// The rows that one cube transforms together.
    pub fn rows(&self) -> usize {
        self.pass().tile.columns
    }

    /// The shared memory that a [`Workspace`](super::Workspace) takes.
    pub fn shared_bytes(&self) -> usize {
        self.pass().tile.shared_len() * self.value_bytes
    }

    /// The row and the index of each of a unit's values of the signal, as
    /// [`CubeTransform::signal_places`] gives them on the device. A spare value has none.
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::prelude::*;
    /// # use cubecl_butterfly::{Error, in_kernel::CubeConfig};
    /// # fn example(client: &Client) -> Result<(), Error> {
    /// let plan = CubeConfig::new(400).fft::<f32>(client)?;
    /// let units = 0..plan.cube_dim().x as usize;
    /// let held = units.flat_map(|unit| plan.signal_places(unit)).flatten();
    /// assert_eq!(held.count(), plan.rows() * 400);
    /// # Ok(()) }
    /// ```
    pub fn signal_places(&self, unit: usize) -> Vec<Option<(usize, usize)>> {
        places(End::signal(self.pass()), unit)
    }

    /// The same for the spectrum.
    pub fn spectrum_places(&self, unit: usize) -> Vec<Option<(usize, usize)>> {
        places(End::spectrum(self.pass()), unit)
    }

    /// The launch argument for a kernel's [`CubeTransform`].
    pub fn arg(&self) -> RuntimeArg<CubeTransform<K>> {
        self.arg_for(Some(self.cube_dim().x))
    }

    /// For cubes of `units`, or of any shape.
    fn arg_for(&self, units: Option<u32>) -> RuntimeArg<CubeTransform<K>> {
        let algebra = |is_forward| K::algebra(&self.prepared, &self.tables, is_forward);
        let kind = K::kind(&self.prepared, &self.tables);
        CubeTransformLaunch::new(
            kind,
            algebra(true),
            algebra(false),
            units,
            self.pass().clone(),
        )
    }

    fn pass(&self) -> &Arc<Pass> {
        &self.prepared.plan.passes[0]
    }
}

fn places(end: End, unit: usize) -> Vec<Option<(usize, usize)>> {
    let (layout, form) = (end.layout, &end.side.local[0]);
    let place = |number: usize| {
        let (block, slot) = (
            number / end.block_len * layout.units + unit,
            number % end.block_len,
        );
        let index = layout.evaluate(form, block) + slot * layout.step(form);
        (block < layout.blocks()).then(|| (layout.evaluate(&end.pass.column(), block), index))
    };
    let numbers = 0..layout.turns() * end.block_len;
    numbers
        .map(|number| (unit < layout.units).then(|| place(number))?)
        .collect()
}

impl<K: Kind> Clone for CubePlan<K> {
    fn clone(&self) -> Self {
        Self {
            prepared: self.prepared.clone(),
            tables: self.tables.clone(),
            ..*self
        }
    }
}

impl<K: Kind> fmt::Debug for CubePlan<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CubePlan({})", self.pass().tile)
    }
}

impl<K: Kind> Clone for UnitPlan<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: Kind> fmt::Debug for UnitPlan<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "UnitPlan({})", self.0.pass().lens[0])
    }
}

impl UnitPlan<Ntt<u32>> {
    /// Plans a number-theoretic transform of `len` words in one unit.
    ///
    /// # Errors
    ///
    /// If `len` is not 2, 4, 8, 16 or 32, or `roots` is refused as by [`CubeConfig::ntt32`].
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::prelude::*;
    /// # use cubecl_butterfly::{Error, in_kernel::{NttRoots, UnitPlan}};
    /// # fn example(client: &Client) -> Result<(), Error> {
    /// // 2 has order 8 modulo 17.
    /// let plan = UnitPlan::ntt32(client, 8, NttRoots::new(17, 2))?;
    /// # Ok(()) }
    /// ```
    pub fn ntt32(client: &Client, len: usize, roots: NttRoots) -> Result<Self, Error> {
        if !matches!(len, 2 | 4 | 8 | 16 | 32) {
            return Err(Error::Length {
                len,
                accepted: "in one unit it must be a power of two from 2 to 32",
            });
        }
        CubeConfig::new(len).ntt32(client, roots).map(Self)
    }

    /// The launch argument for a kernel's [`UnitTransform`].
    pub fn arg(&self) -> RuntimeArg<UnitTransform<Ntt<u32>>> {
        UnitTransformLaunch::new(self.0.arg_for(None))
    }
}
