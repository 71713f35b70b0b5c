//! The host's side of a transform inside a user's kernel.

use std::{fmt, marker::PhantomData, sync::Arc};

use butterfly_plan::lower::{check_len, check_power_of_two};
use butterfly_plan::tile::{Algebra, Launches, Pass, Request};
use butterfly_plan::{Element, recipe::Table};
use cubecl::prelude::*;

use super::{
    CubeTransform, Fft, Fwht, Kind, Ntt, NttRoots, UnitTransform, cube::CubeTransformLaunch,
    unit::UnitTransformLaunch,
};
use crate::{
    Adjacent, Error, Precision,
    run::{Call, Device, Executable},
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
    pass: Arc<Pass>,
    tables: Arc<Executable>,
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
        let twiddles = |pass: &Arc<Pass>| vec![Table::Twiddles(pass.clone(), F::ELEMENT)];
        self.plan(client, Algebra::ComplexFourier, (F::ELEMENT, 2), twiddles)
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
        self.plan(client, Algebra::Sums, (F::ELEMENT, 1), |_| Vec::new())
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
        let limbs = roots.check(self.len)?;
        let algebra = Algebra::Ntt {
            bit_reversed: false,
            merged_twiddles: 0,
        };
        self.plan(client, algebra, (Element::U32, 1), |pass| {
            let table = |is_inverse| Table::Roots {
                pass: pass.clone(),
                limbs: limbs.clone(),
                bit_reversed: false,
                is_inverse,
            };
            vec![table(false), table(true)]
        })
    }

    /// For values of so many `numbers`, and with the `tables` of the one pass.
    fn plan<K: Kind>(
        self,
        client: &Client,
        algebra: Algebra,
        (element, numbers): (Element, usize),
        tables: impl FnOnce(&Arc<Pass>) -> Vec<Table>,
    ) -> Result<CubePlan<K>, Error> {
        let device = Device::of(client)?;
        device.limits.require(element)?;
        let value_bytes = numbers * element.size();
        let request = Request {
            neighbours: self
                .adjacent
                .map(|adjacent| adjacent.neighbours(usize::MAX)),
            launches: Launches::Single(self.rows),
            ..Request::new(algebra, &[self.len], [value_bytes, element.size()])
        };
        let plan = device
            .selection()?
            .planner
            .plan(&request)
            .ok_or(Error::Cube {
                len: self.len,
                rows: self.rows.unwrap_or(1),
            })?;
        let pass = plan.passes[0].clone();
        let tables = device.executable(client, Call::Tables(tables(&pass)), None)?;
        tables.uploaded.clone()?;
        Ok(CubePlan {
            pass,
            tables,
            value_bytes,
            kind: PhantomData,
        })
    }
}

impl<K: Kind> CubePlan<K> {
    /// The shape of the cubes that the kernel must be launched with. It has one axis.
    pub fn cube_dim(&self) -> CubeDim {
        CubeDim::new_1d(self.pass.tile.units as u32)
    }

    /// The rows that one cube transforms together.
    pub fn rows(&self) -> usize {
        self.pass.tile.columns
    }

    /// The shared memory that a [`Workspace`](super::Workspace) takes.
    pub fn shared_bytes(&self) -> usize {
        self.pass.tile.shared_len() * self.value_bytes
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
        places(End::signal(&self.pass), unit)
    }

    /// The same for the spectrum.
    pub fn spectrum_places(&self, unit: usize) -> Vec<Option<(usize, usize)>> {
        places(End::spectrum(&self.pass), unit)
    }

    /// The launch argument for a kernel's [`CubeTransform`].
    pub fn arg(&self) -> RuntimeArg<CubeTransform<K>> {
        self.arg_for(Some(self.cube_dim().x))
    }

    /// For cubes of `units`, or of any shape.
    fn arg_for(&self, units: Option<u32>) -> RuntimeArg<CubeTransform<K>> {
        let algebra = |is_forward| K::algebra(&self.tables, is_forward);
        let kind = K::kind(&self.tables);
        CubeTransformLaunch::new(
            kind,
            algebra(true),
            algebra(false),
            units,
            self.pass.clone(),
        )
    }
}

fn places(end: End, unit: usize) -> Vec<Option<(usize, usize)>> {
    let (distribution, form) = (end.distribution, &end.side.local[0]);
    let place = |number: usize| {
        let (block, slot) = (
            number / end.block_len * distribution.units + unit,
            number % end.block_len,
        );
        let index = distribution.evaluate(form, block) + slot * distribution.stride(form);
        (block < distribution.blocks())
            .then(|| (distribution.evaluate(&end.pass.column(), block), index))
    };
    let numbers = 0..distribution.turns() * end.block_len;
    numbers
        .map(|number| (unit < distribution.units).then(|| place(number))?)
        .collect()
}

impl<K: Kind> Clone for CubePlan<K> {
    fn clone(&self) -> Self {
        Self {
            pass: self.pass.clone(),
            tables: self.tables.clone(),
            ..*self
        }
    }
}

impl<K: Kind> fmt::Debug for CubePlan<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CubePlan({})", self.pass.tile)
    }
}

impl<K: Kind> Clone for UnitPlan<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: Kind> fmt::Debug for UnitPlan<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "UnitPlan({})", self.0.pass.lens[0])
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
