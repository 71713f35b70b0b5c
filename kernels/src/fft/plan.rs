//! Making and launching a plan.

use std::{fmt, marker::PhantomData};

use cubecl::{prelude::*, server::Handle};

use super::{
    Input, Output,
    ends::End,
    overlap::{Sharing, check_scratch},
};
use crate::{
    Adjacent, Complex, Direction, Error, Precision,
    launch::{
        FourierAxis, FourierKind, Grid, Rows, Stage, Transform, check_binding, check_device,
        check_len, check_rows, compute_type,
    },
};

/// A batch of one-dimensional Fourier transforms, from which an [`FftPlan`] is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FftConfig {
    len: usize,
    rows: usize,
    scale: f64,
    adjacent: [Adjacent; 2],
}

/// A transform from values of type `I` to values of type `O`, with its tables on the device.
///
/// The first launch with each kind of input and output compiles its kernels. After
/// that a launch which is given its scratch memory neither allocates, uploads nor waits.
#[derive(Clone)]
pub struct FftPlan<I, O> {
    client: Client,
    transform: Transform,
    rows: Rows,
    ends: [End; 2],
    values: PhantomData<fn(I) -> O>,
}

impl FftConfig {
    /// `rows` transforms of `len` points each, unscaled in both directions.
    pub fn new(len: usize, rows: usize) -> Self {
        Self {
            len,
            rows,
            scale: 1.0,
            adjacent: [Adjacent::Values; 2],
        }
    }

    /// Multiplies every result by `scale`. With `1.0 / len`, an inverse undoes a forward transform.
    pub fn with_scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// Says how the input and the output lie in memory. It sets a [`DeviceArray`](super::DeviceArray)'s
    /// default strides; otherwise only speed depends on it.
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::prelude::*;
    /// # use cubecl_butterfly::{Adjacent, Direction, Error, fft::FftConfig};
    /// # fn example(client: &Client) -> Result<(), Error> {
    /// // The 64 columns of a row-major matrix with 512 rows.
    /// let config = FftConfig::new(512, 64).with_adjacent(Adjacent::Rows, Adjacent::Rows);
    /// let plan = config.complex::<f32>(client, Direction::Forward)?;
    /// # Ok(()) }
    /// ```
    pub fn with_adjacent(self, input: Adjacent, output: Adjacent) -> Self {
        Self {
            adjacent: [input, output],
            ..self
        }
    }

    /// Plans X\[k\] = Σ x\[j\]·exp(∓2πi·jk/`len`), from `rows` × `len` values to as many.
    ///
    /// # Errors
    ///
    /// [`Error::Length`] unless `len` is from 1 to 2^28, [`Error::ElementType`] if the device has no
    /// `F`, and [`Error::TooLarge`] if the batch is more than one launch takes: at most 2^31 rows,
    /// and fewer if a row takes several cubes. [`Error::Device`] if the kernels do not run on the
    /// device, and [`Error::Upload`] if it has no memory for the tables.
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::prelude::*;
    /// # use cubecl_butterfly::{Direction, Error, fft::FftConfig};
    /// # fn example(client: &Client) -> Result<(), Error> {
    /// let config = FftConfig::new(1000, 32);
    /// let forward = config.complex::<f32>(client, Direction::Forward)?;
    /// let inverse = config.with_scale(1e-3).complex::<f32>(client, Direction::Inverse)?;
    /// # Ok(()) }
    /// ```
    pub fn complex<F: Precision>(
        self,
        client: &Client,
        direction: Direction,
    ) -> Result<FftPlan<Complex<F>, Complex<F>>, Error> {
        self.plan(client, FourierKind::Complex, direction, F::ELEMENT)
    }

    /// Plans X\[k\] = Σ x\[j\]·exp(-2πi·jk/`len`), from `rows` × `len` real samples to the first
    /// `len / 2 + 1` bins of each row.
    ///
    /// # Errors
    ///
    /// As for [`complex`](Self::complex).
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::prelude::*;
    /// # use cubecl_butterfly::{Error, fft::FftConfig};
    /// # fn example(client: &Client) -> Result<(), Error> {
    /// // From 32 × 400 samples to 32 × 201 bins.
    /// let plan = FftConfig::new(400, 32).real_to_complex::<f32>(client)?;
    /// # Ok(()) }
    /// ```
    pub fn real_to_complex<F: Precision>(
        self,
        client: &Client,
    ) -> Result<FftPlan<F, Complex<F>>, Error> {
        let kind = FourierKind::RealToComplex {
            interior_weight: 1.0,
        };
        self.plan(client, kind, Direction::Forward, F::ELEMENT)
    }

    /// Plans x\[j\] = Σ X\[k\]·exp(2πi·jk/`len`), from `rows` × (`len / 2 + 1`) bins and their
    /// mirror images to `rows` × `len` real samples. The imaginary parts of bin 0 and of an even
    /// length's last bin are ignored.
    ///
    /// # Errors
    ///
    /// As for [`complex`](Self::complex).
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::prelude::*;
    /// # use cubecl_butterfly::{Error, fft::FftConfig};
    /// # fn example(client: &Client) -> Result<(), Error> {
    /// // From 32 × 201 bins back to the 32 × 400 samples that they came from.
    /// let plan = FftConfig::new(400, 32).with_scale(1.0 / 400.0).complex_to_real::<f32>(client)?;
    /// # Ok(()) }
    /// ```
    pub fn complex_to_real<F: Precision>(
        self,
        client: &Client,
    ) -> Result<FftPlan<Complex<F>, F>, Error> {
        let kind = FourierKind::ComplexToReal {
            interior_weight: 2.0,
        };
        self.plan(client, kind, Direction::Inverse, F::ELEMENT)
    }

    fn plan<I, O>(
        self,
        client: &Client,
        kind: FourierKind,
        direction: Direction,
        element: ElemType,
    ) -> Result<FftPlan<I, O>, Error> {
        check_device(client)?;
        check_len(self.len)?;
        let compute = compute_type(client, element)?;
        let neighbours = self.adjacent.map(|adjacent| adjacent.neighbours(self.rows));
        // Rows that interleave are an axis of their own, which a slower one must follow.
        let axes = if neighbours == [1; 2] { 1 } else { 2 };
        let rows = Rows::with_extents(&[self.rows, 1][..axes], neighbours);
        // Before any table is built. The plan may then lower this limit.
        check_rows(&rows)?;
        let axis = [FourierAxis {
            dim: 1,
            len: self.len,
        }];
        let stage = Stage::new((kind, direction), &axis, self.scale, [compute; 2]);
        let transform = Transform::new(client, &stage, &rows);
        transform.check_tables()?;
        Grid::new(client, &rows, transform.plan(), [])?;
        let (lens, parts) = (kind.lens(self.len), kind.parts());
        let end = |len, parts, adjacent| End {
            rows: self.rows,
            len,
            is_complex: parts == 2,
            adjacent,
            batch_axes: axes,
            takes_vectors: true,
            is_in_place: false,
        };
        Ok(FftPlan {
            client: client.clone(),
            transform,
            rows,
            ends: [
                end(lens.0, parts.0, self.adjacent[0]),
                end(lens.1, parts.1, self.adjacent[1]),
            ],
            values: PhantomData,
        })
    }
}

impl<I, O> FftPlan<I, O> {
    /// The bytes of scratch memory that a launch uses: none if a row fits one cube.
    pub fn scratch_bytes(&self) -> usize {
        self.transform.scratch_bytes(&self.rows)
    }

    /// Queues the transform of `input` to `output`.
    ///
    /// `scratch` is overwritten. Without it, a launch allocates what it needs. Give each stream its
    /// own: cubes signal to each other through it, so two launches that share it at once may not end.
    ///
    /// The ends may be one [`DeviceArray`](super::DeviceArray), to transform it in place. A real
    /// transform runs in place between a real array and an interleaved one on the same buffer, if
    /// both have a stride of 1 and their rows start together.
    ///
    /// # Errors
    ///
    /// Nothing is launched if an array is of the wrong kind or type, is misaligned, or reaches past
    /// its buffer; if the output overlaps itself, or the input other than in place; or if `scratch`
    /// is shorter than [`scratch_bytes`](Self::scratch_bytes), starts off a multiple of 16 bytes, or
    /// overlaps an array. Under WGSL and Metal, every buffer must start at a multiple of the
    /// device's `memory.alignment`.
    ///
    /// # Panics
    ///
    /// If a buffer belongs to another device than the plan.
    ///
    /// # Example
    ///
    /// ```
    /// # use cubecl::{ir::FloatKind, prelude::*, server::Handle};
    /// # use cubecl_butterfly::{Direction, Error, fft::{DeviceArray, FftConfig}};
    /// # fn example(client: &Client, values: &Handle) -> Result<(), Error> {
    /// let plan = FftConfig::new(1 << 20, 4).complex::<f32>(client, Direction::Forward)?;
    /// let scratch = client.empty(plan.scratch_bytes());
    /// let array = DeviceArray::interleaved(values, FloatKind::F32.into());
    /// plan.launch(array.clone(), array, Some(&scratch))?;
    /// # Ok(()) }
    /// ```
    pub fn launch(
        &self,
        input: impl Input<I>,
        output: impl Output<O>,
        scratch: Option<&Handle>,
    ) -> Result<(), Error> {
        if self.rows.count() == 0 {
            return Ok(());
        }
        let arrays = [input.array(), output.array()];
        let sharing = Sharing::check(&self.client, arrays, &self.ends)?;
        let scratch = scratch.filter(|_| self.scratch_bytes() > 0);
        if let Some(scratch) = scratch {
            check_scratch(scratch, self.scratch_bytes(), arrays, &self.ends)?;
        }
        let buffers = arrays.iter().flatten().flat_map(|array| &array.buffers);
        for buffer in buffers.chain(scratch) {
            check_binding(&self.client, buffer)?;
        }
        // One buffer has one binding, so both ends must take it in accesses of one width.
        let takes_vectors =
            sharing != Sharing::RealInPlace || self.transform.plan().has_adjacent_pairs();
        let [from, to] = self.ends.map(|end| End {
            takes_vectors,
            is_in_place: sharing != Sharing::Apart,
            ..end
        });
        let (source, sink) = (input.source(&from), output.sink(&to));
        self.transform
            .run(&self.client, &self.rows, source, sink, scratch)
    }
}

impl<I, O> fmt::Debug for FftPlan<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FftPlan")
            .field("rows", &self.rows.count())
            .field("passes", &self.transform.plan().passes.len())
            .field("scratch_bytes", &self.scratch_bytes())
            .finish_non_exhaustive()
    }
}
