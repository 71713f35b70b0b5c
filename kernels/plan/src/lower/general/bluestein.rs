//! Bluestein's algorithm with no table: the kernel computes the chirp, and transforms its conjugate.

use super::{General, Way};
use crate::lower::{Builder, rows::Rows};
use crate::recipe::{Binding, Bluestein, Buffer, Gain, GeneralEnd, Memory, Phasor, Spectrum, View};
use crate::tile::Algebra;
use crate::{Element, Planner, Profile, Recipe};

impl General {
    /// The passes of the convolution that computes `bluestein`.
    pub fn convolving(profile: &Profile, bluestein: Bluestein, compute: Element) -> Self {
        let general = Self::new(
            profile,
            Algebra::ComplexFourier,
            bluestein.padded_len(),
            compute,
        );
        general.expect("a padded length is smooth")
    }

    /// Launches that convolution, between two arrays that each have a gain.
    pub fn launch_bluestein(
        &self,
        builder: &mut Builder,
        rows: &Rows,
        bluestein: Bluestein,
        [input, output]: [(Memory, Gain); 2],
    ) {
        let response = self.scratch(builder, &one_row(), self.len);
        self.write_response(builder, bluestein, response.clone());
        let end = |(memory, gain): (Memory, Gain), count: usize, is_output: bool| GeneralEnd {
            count,
            real_len: (count < bluestein.len).then_some(bluestein.len),
            gain: gain.conjugated_if(is_output),
            phasor: Some((Phasor::Chirp(bluestein.len), is_output)),
            ..self.plain_end(memory)
        };
        let ends = [
            end(input, bluestein.inputs, false),
            end(output, bluestein.outputs, true),
        ];
        self.run(
            builder,
            rows,
            ends,
            self.turn(Spectrum::plain(response), None),
        );
    }

    /// The spectrum of the conjugate chirp, divided by its length.
    fn write_response(&self, builder: &mut Builder, bluestein: Bluestein, memory: Memory) {
        let lags = GeneralEnd {
            mirror: Some((bluestein.outputs, self.len)),
            ..self.chirp(builder, bluestein.len, true)
        };
        let response = GeneralEnd {
            gain: Gain::uniform(1.0 / self.len as f64),
            ..self.plain_end(memory)
        };
        self.run(builder, &one_row(), [lags, response], Way::Forward);
    }

    /// An input that is the chirp of `len` points. Its unread array lets it share a kernel with the
    /// passes that read scratch memory.
    fn chirp(&self, builder: &mut Builder, len: usize, is_conjugated: bool) -> GeneralEnd {
        let unread = one_row().scratch(builder, 1, self.compute, 1);
        GeneralEnd {
            samples: None,
            count: len,
            phasor: Some((Phasor::Chirp(len), is_conjugated)),
            ..self.plain_end(Memory::of(&[unread.clone(), unread]))
        }
    }

    /// Copies `len` values of each row. With lines of one point, a pass transforms nothing.
    fn copy(&self, builder: &mut Builder, rows: &Rows, len: usize, ends: [GeneralEnd; 2]) {
        let pass = self.pass(rows, ends, (1, len, 1));
        builder.push(super::dealt_to_cubes(builder.profile, pass));
    }
}

/// The recipe whose only output is a [`Table::Chirp`](crate::recipe::Table::Chirp) with these fields.
pub fn chirp_table(
    planner: &Planner,
    bluestein: Bluestein,
    pass_lens: &[usize],
    compute: Element,
) -> Recipe {
    let mut making = Builder::new(planner);
    let builder = &mut making;
    let general = General::convolving(builder.profile, bluestein, compute);
    let (start, len) = (bluestein.response_start(), general.len);
    let table = builder.buffer(Buffer::Output((start + len) * 2 * compute.size()));
    let part = |start, len| View {
        start,
        ..View::dense(Binding::new(table, compute, 2), Vec::new(), len)
    };
    let end = |view: &View| general.plain_end(view.into());

    let chirp = general.chirp(builder, bluestein.len, false);
    general.copy(builder, &one_row(), start, [chirp, end(&part(0, start))]);
    if let [_] = pass_lens {
        general.write_response(builder, bluestein, (&part(start, len)).into());
        return making.finish();
    }

    let mut natural = general.scratch(builder, &one_row(), len);
    general.write_response(builder, bluestein, natural.clone());
    // Each pass of the convolution leaves its digit of the bin where the signal's digit was.
    let digits = Vec::from_iter(pass_lens.iter().rev().copied());
    let below = |digit: usize| digits[..digit].iter().product();
    let above = |digit: usize| digits[digit + 1..].iter().product();
    let mut response = part(start, 1);
    for view in &mut natural.values.views {
        view.axes[0].len = 1;
        view.row_strides = (0..digits.len()).map(above).collect();
    }
    response.row_strides = (0..digits.len()).map(below).collect();
    let rows = Rows::with_extents(&digits);
    general.copy(
        builder,
        &rows,
        1,
        [general.plain_end(natural), end(&response)],
    );
    making.finish()
}

fn one_row() -> Rows {
    Rows::with_extents(&[1])
}
