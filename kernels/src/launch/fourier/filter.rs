//! A real signal's spectrum times a response, and that response's gradient.

use std::{slice, sync::Arc};

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    ends::{Gain, Signal, Spectrum},
    pass::{Between, Passes},
};
use crate::{
    Error,
    launch::{
        cache::prepare,
        check_arrays, check_len, compute_type, element_bytes,
        memory::{Memory, Source, Sums},
        prepared::{Prepared, Tables},
        rows::{Rows, broadcast},
        sum::{PartialSums, sum_rows},
        view::View,
    },
    plan::Request,
};

/// Writes irfft(rfft(`signal`, `len`)·`response`, `len`) along `dim` to `output`, or that with the
/// conjugate response. The other axes broadcast, and are summed where only `output` has length 1.
pub fn filter(
    client: &Client,
    (dim, len): (usize, usize),
    signal: &TensorHandle,
    (response, conjugate): (&[TensorHandle; 2], bool),
    output: &TensorHandle,
) -> Result<(), Error> {
    check_arrays(client, response.iter().chain([signal, output]))?;
    let [signal, response, output] = broadcast(
        [slice::from_ref(signal), response, slice::from_ref(output)],
        dim,
    );
    let mut rows = Rows::with_others(&signal, &output, &response, &[dim])?;
    let kept = rows
        .repeat_in(&output[0])
        .then(|| rows.sort_repeats_last(&output[0]));
    let Some(job) = Job::new(
        client,
        &rows,
        len,
        [&signal[0], &response[0], &output[0]],
        false,
    )?
    else {
        return Ok(());
    };
    let (signal, response) = (rows.views(&signal), rows.views(&response));
    let output_len = output[0].shape()[dim].min(len);
    let mut sink = match kept {
        None => rows.views(&output),
        Some(_) => vec![rows.scratch(client, output_len, job.compute, 1)],
    };
    let passes = job.passes(client, &rows, [&signal, &response, &sink])?;
    let gain = Gain {
        conjugate,
        ..Gain::uniform(1.0 / len as f64)
    };
    passes.filter(
        job.signal(&signal),
        job.spectrum(Memory::of(&response), gain),
        Between::NewMemory,
        job.signal(&sink),
    );

    let Some(kept) = kept else { return Ok(()) };
    // In scratch memory the summed axes count on from the first of them.
    let terms = rows.truncated(kept, rows.extents().skip(kept).product());
    sink[0].row_strides.truncate(kept + 1);
    sum_rows(
        client,
        &terms,
        output_len,
        Memory::of(&sink),
        Memory::of(&terms.views(&output)),
        job.compute,
    )
}

/// Writes the gradient of [`filter`]'s response, given that of its output, to `response`.
pub fn filter_response_gradient(
    client: &Client,
    (dim, len): (usize, usize),
    signal: &TensorHandle,
    gradient: &TensorHandle,
    response: &[TensorHandle; 2],
) -> Result<(), Error> {
    check_arrays(client, response.iter().chain([signal, gradient]))?;
    let [signal, gradient, response] = broadcast(
        [slice::from_ref(signal), slice::from_ref(gradient), response],
        dim,
    );
    let mut rows = Rows::with_others(&signal, &gradient, &response, &[dim])?;
    let kept = rows.sort_repeats_last(&response[0]);
    let Some(job) = Job::new(
        client,
        &rows,
        len,
        [&signal[0], &gradient[0], &response[0]],
        true,
    )?
    else {
        return Ok(());
    };
    let (signal, gradient, bins) = (rows.views(&signal), rows.views(&gradient), len / 2 + 1);
    let passes = job.passes(client, &rows, [&signal, &gradient, &[]])?;
    let partial = PartialSums::new(client, &rows, kept, bins, job.compute)?;
    // An interior bin also stands for its conjugate.
    let gain = Gain {
        interior: 2.0 / len as f64,
        ..Gain::uniform(1.0 / len as f64)
    };
    passes.add_products(
        [job.signal(&signal), job.signal(&gradient)],
        true,
        [&rows, &partial.rows],
        job.spectrum(Sums(partial.memory()), gain),
    );
    let sums = partial.rows.views(&response);
    sum_rows(
        client,
        &partial.rows,
        bins,
        partial.memory(),
        Memory::of(&sums),
        job.compute,
    )
}

/// The plan of a real transform whose spectrum stays in its last pass.
struct Job {
    request: Request,
    prepared: Arc<Prepared>,
    compute: ElemType,
}

impl Job {
    /// `None` if there are no rows. The last of `arrays` is the output.
    fn new(
        client: &Client,
        rows: &Rows,
        len: usize,
        arrays: [&TensorHandle; 3],
        holds_two: bool,
    ) -> Result<Option<Self>, Error> {
        check_len(len)?;
        let [first, second, compute] = arrays.map(|array| compute_type(client, array.dtype));
        let compute = first.and(second).and(compute)?;
        if rows.count() == 0 {
            return Ok(None);
        }
        let neighbours = rows.input_neighbours.max(rows.output_neighbours);
        let request = Request {
            lens: vec![len],
            real: true,
            value_bytes: 2 * compute.size(),
            element_bytes: element_bytes(arrays[0].dtype, compute),
            signal_neighbours: neighbours,
            spectrum_neighbours: neighbours,
            holds_two,
            turns_back: true,
            may_chain: !holds_two,
            ..Request::default()
        };
        let prepared = prepare(client, request.clone(), Tables::Fourier(compute));
        let prepared = prepared.ok_or(Error::Length {
            len,
            accepted: "a filter's length must have no prime factor above 13",
        })?;
        Ok(Some(Self {
            request,
            prepared,
            compute,
        }))
    }

    fn passes<'a>(
        &'a self,
        client: &'a Client,
        rows: &'a Rows,
        views: [&[View]; 3],
    ) -> Result<Passes<'a>, Error> {
        Passes::new(
            client,
            rows,
            &self.prepared,
            self.compute,
            views.into_iter().flatten(),
        )
    }

    fn signal<'v>(&self, views: &'v [View]) -> Signal<'v, Memory<'v>> {
        Signal::of(
            &self.request,
            &self.prepared.plan,
            Memory::of(views),
            Memory::in_pairs,
        )
    }

    fn spectrum<M>(&self, memory: M, gain: Gain) -> Spectrum<M> {
        Spectrum::of(&self.request, &self.prepared.plan, memory, gain)
    }
}
