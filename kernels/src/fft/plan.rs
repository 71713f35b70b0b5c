//! Making and launching a plan.

use std::{fmt, marker::PhantomData, sync::Arc};

use butterfly_plan::{Element, lower::FftBatch, op::Transform};
use cubecl::{prelude::*, server::Handle};

use super::overlap::{check_scratch, is_in_place};
use super::{Input, Output, ends::End};
use crate::run::{Call, Device, Executable, storage};
use crate::{Adjacent, Complex, Direction, Error, Precision};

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
/// Making a plan for a length with a large prime factor compiles kernels and waits for the device.
/// The first launch with each kind of input and output compiles its kernels. After
/// that a launch which is given its scratch memory neither allocates, uploads nor waits.
///
/// A plan keeps the profile that its device had when it was made. If a program selects another, make
/// the plan again, or each launch plans anew.
#[derive(Clone)]
pub struct FftPlan<I, O> {
    client: Client,
    /// With both ends open.
    batch: FftBatch,
    /// That batch's executable. It holds the tables that every launch uses.
    open: Arc<Executable>,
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
    /// device, [`Error::Profile`] if its profile cannot be used, and [`Error::Upload`] if it has no
    /// memory for the tables.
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
        self.plan(client, Transform::Complex(direction), F::ELEMENT)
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
        let transform = Transform::RealToComplex {
            direction: Direction::Forward,
            interior_weight: 1.0,
        };
        self.plan(client, transform, F::ELEMENT)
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
        let transform = Transform::ComplexToReal {
            direction: Direction::Inverse,
            interior_weight: 2.0,
        };
        self.plan(client, transform, F::ELEMENT)
    }

    fn plan<I, O>(
        self,
        client: &Client,
        transform: Transform,
        compute: Element,
    ) -> Result<FftPlan<I, O>, Error> {
        let (lens, parts) = (transform.lens(self.len), transform.parts());
        let batch = FftBatch {
            transform,
            len: self.len,
            rows: self.rows.max(1),
            scale_bits: self.scale.to_bits(),
            compute,
            neighbours: self.adjacent.map(|adjacent| adjacent.neighbours(self.rows)),
            arrays: [None; 2],
            is_in_place: false,
        };
        let open = Device::of(client)?.executable(client, Call::Batch(batch.clone()), None)?;
        open.uploaded.clone()?;
        Ok(FftPlan {
            client: client.clone(),
            batch,
            open,
            ends: [0, 1].map(|end| End {
                rows: self.rows,
                len: lens[end],
                is_complex: parts[end] == 2,
                adjacent: self.adjacent[end],
            }),
            values: PhantomData,
        })
    }
}

impl<I, O> FftPlan<I, O> {
    /// The bytes of scratch memory that a launch uses: none if a row fits one cube.
    pub fn scratch_bytes(&self) -> usize {
        match self.ends[0].rows {
            0 => 0,
            _ => self.open.recipe().scratch_bytes(),
        }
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
        let [from, to] = self.ends;
        if from.rows == 0 {
            return Ok(());
        }
        let ((input, source), (output, sink)) = (input.into_parts(), output.into_parts());
        let input = input
            .as_ref()
            .map(|array| array.checked("input", from))
            .transpose()?;
        let output = output
            .as_ref()
            .map(|array| array.checked("output", to))
            .transpose()?;
        if let Some(element) = output.map(|output| output.layout.element)
            && !element.is_float()
        {
            return Err(Error::ElementType(storage(element)));
        }
        let (arrays, scratch) = (
            [input, output],
            scratch.filter(|_| self.scratch_bytes() > 0),
        );
        let is_in_place = is_in_place(arrays)?;
        if let Some(scratch) = scratch {
            check_scratch(scratch, self.scratch_bytes(), arrays)?;
        }

        let call = Call::Batch(FftBatch {
            arrays: arrays.map(|array| array.map(|array| array.layout)),
            is_in_place,
            ..self.batch.clone()
        });
        let executable =
            Device::of(&self.client)?.executable(&self.client, call, Some(&self.open))?;
        let bound = arrays[usize::from(is_in_place)..].iter().flatten();
        let operands = bound.flat_map(|array| array.buffers).map(|buffer| {
            let mut buffer = buffer.clone();
            // One binding serves both ends, whichever of their handles is the longer.
            buffer.offset_end.take_if(|_| is_in_place);
            buffer
        });
        let ends = &mut (Some(source), Some(sink));
        executable
            .run(&self.client, (operands.collect(), &[]), scratch, ends)
            .map(drop)
    }
}

/// Describes the launches: a line of totals, and then two lines for each. The wording may change.
impl<I, O> fmt::Display for FftPlan<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.open.recipe().fmt(f)
    }
}

impl<I, O> fmt::Debug for FftPlan<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FftPlan")
            .field("rows", &self.ends[0].rows)
            .field("launches", &self.open.recipe().launches.len())
            .field("scratch_bytes", &self.scratch_bytes())
            .finish_non_exhaustive()
    }
}
