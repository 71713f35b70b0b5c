//! Heat maps and curves, as PNG files.

#![allow(dead_code, reason = "each example uses a part")]

use std::error::Error;
use std::fs::File;
use std::path::Path;

use burn::tensor::Tensor;

type Outcome = Result<(), Box<dyn Error>>;
type Colour = [u8; 3];

const WHITE: Colour = [255; 3];
const GREY: Colour = [220; 3];
const BLACK: Colour = [40; 3];
/// Blue, orange, green and purple.
const LINES: [Colour; 4] = [[0, 114, 178], [230, 130, 0], [0, 158, 115], [150, 80, 170]];
/// From the least value to the greatest, rising in brightness.
const HEAT: [Colour; 5] = [
    [0, 0, 4],
    [87, 16, 110],
    [188, 55, 84],
    [249, 142, 9],
    [252, 255, 164],
];
const MARGIN: usize = 12;
/// The pixels from one character to the next, and from the top of one to its foot.
const LETTER: [usize; 2] = [8, 10];

/// Draws `[rows, columns]` tensors side by side, with row 0 at the top. Each has a colour scale of
/// its own, from dark to bright, whose ends are written under it. What is not finite is grey.
pub fn heat_maps(path: &Path, maps: &[Tensor<2>]) -> Outcome {
    const HEIGHT: usize = 256;
    if maps.iter().any(|map| map.dims().contains(&0)) {
        return Err(format!("{}: a heat map is empty", path.display()).into());
    }
    let width = |[rows, columns]: [usize; 2]| (columns * HEIGHT / rows).clamp(HEIGHT, 6 * HEIGHT);
    let total: usize = maps.iter().map(|map| width(map.dims()) + MARGIN).sum();
    let mut canvas = Canvas::new(MARGIN + total, HEIGHT + 3 * MARGIN);
    let mut left = MARGIN;
    for map in maps {
        let ([rows, columns], width) = (map.dims(), width(map.dims()));
        let values: Vec<f32> = map.clone().try_into_vec_as()?;
        let [least, most] = range(values.iter().copied());
        for (x, y) in (0..width).flat_map(|x| (0..HEIGHT).map(move |y| (x, y))) {
            let value = values[y * rows / HEIGHT * columns + x * columns / width];
            let colour = heat((value - least) / (most - least));
            canvas.fill([left + x, MARGIN + y], [1, 1], colour);
        }
        let (foot, most) = (HEIGHT + MARGIN * 3 / 2, label(most));
        canvas.write([left, foot], &label(least));
        canvas.write([left + width - most.len() * LETTER[0], foot], &most);
        left += width + MARGIN;
    }
    canvas.save(path)
}

/// The vertical axis of [`curves`].
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    Log,
}

/// Draws each series against its indices: in blue, orange, green and purple, in that order.
/// A value that the scale cannot show leaves a gap.
pub fn curves(path: &Path, series: &[&[f32]], scale: Scale) -> Outcome {
    const LEFT: usize = 2 * MARGIN + 8 * LETTER[0];
    const WIDTH: usize = 720;
    const HEIGHT: usize = 360;
    const CELLS: usize = 4;
    let [level, value]: [fn(f32) -> f32; 2] = match scale {
        Scale::Linear => [|value| value; 2],
        Scale::Log => [f32::ln, f32::exp],
    };
    let [least, most] = range(series.iter().copied().flatten().copied().map(level));
    let longest = series.iter().map(|values| values.len()).max();
    let last = longest.unwrap_or(0).max(2) - 1;

    let mut canvas = Canvas::new(LEFT + WIDTH + 3 * MARGIN, HEIGHT + 4 * MARGIN);
    for line in 0..=CELLS {
        let y = MARGIN + line * HEIGHT / CELLS;
        let text = label(value(most - (most - least) * line as f32 / CELLS as f32));
        canvas.fill([LEFT, y], [WIDTH, 1], GREY);
        let left = (LEFT - MARGIN).saturating_sub(text.len() * LETTER[0]);
        canvas.write([left, y - LETTER[1] / 2], &text);

        let index = line * last / CELLS;
        let (x, text) = (LEFT + index * WIDTH / last, index.to_string());
        canvas.fill([x, MARGIN], [1, HEIGHT], GREY);
        canvas.write([x - text.len() * LETTER[0] / 2, HEIGHT + 2 * MARGIN], &text);
    }
    for (values, &colour) in series.iter().zip(LINES.iter().cycle()) {
        let point = |index: usize| {
            let x = LEFT as f32 + (index * WIDTH) as f32 / last as f32;
            let depth = (most - level(values[index])) / (most - least);
            [x, MARGIN as f32 + depth * HEIGHT as f32]
        };
        for index in 0..values.len() {
            canvas.line(point(index.saturating_sub(1)), point(index), colour);
        }
    }
    canvas.save(path)
}

/// The least and the greatest finite value, moved apart if they are one.
fn range(values: impl Iterator<Item = f32>) -> [f32; 2] {
    let bounds = values.filter(|x| x.is_finite()).map(|x| [x, x]);
    match bounds.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) {
        Some([least, most]) if least < most => [least, most],
        Some([only, _]) => [only, only + only.abs().max(1.0)],
        None => [0.0, 1.0],
    }
}

/// The colour of a fraction from 0 to 1.
fn heat(fraction: f32) -> Colour {
    if !fraction.is_finite() {
        return GREY;
    }
    let place = fraction * (HEAT.len() - 1) as f32;
    let below = (place as usize).min(HEAT.len() - 2);
    std::array::from_fn(|part| {
        let [from, to] = [below, below + 1].map(|stop| f32::from(HEAT[stop][part]));
        (from + (to - from) * (place - below as f32)).round() as u8
    })
}

fn label(value: f32) -> String {
    match value == 0.0 || (0.1..1000.0).contains(&value.abs()) {
        true => format!("{value:.2}"),
        false => format!("{value:.1e}"),
    }
}

/// Five rows of three pixels, one octal digit a row.
fn glyph(character: char) -> u16 {
    const DIGITS: [u16; 10] = [
        0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717,
    ];
    match character {
        '0'..='9' => DIGITS[character as usize - '0' as usize],
        '-' => 0o00700,
        '.' => 0o00002,
        'e' => 0o74647,
        _ => 0,
    }
}

/// Positions are `[x, y]`, from the top left.
struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<Colour>,
}

impl Canvas {
    fn new(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            pixels: vec![WHITE; width * height],
        }
    }

    fn fill(&mut self, [left, top]: [usize; 2], [width, height]: [usize; 2], colour: Colour) {
        for y in top..self.height.min(top + height) {
            for x in left..self.width.min(left + width) {
                self.pixels[y * self.width + x] = colour;
            }
        }
    }

    fn line(&mut self, from: [f32; 2], to: [f32; 2], colour: Colour) {
        let length = (to[0] - from[0]).hypot(to[1] - from[1]);
        if !length.is_finite() {
            return;
        }
        let steps = length as usize + 1;
        for step in 0..=steps {
            let along = |i: usize| from[i] + (to[i] - from[i]) * step as f32 / steps as f32;
            self.fill([along(0) as usize, along(1) as usize], [2, 2], colour);
        }
    }

    fn write(&mut self, [left, top]: [usize; 2], number: &str) {
        for (place, character) in number.chars().enumerate() {
            for pixel in (0..15).filter(|pixel| (glyph(character) >> (14 - pixel)) & 1 == 1) {
                let x = left + place * LETTER[0] + 2 * (pixel % 3);
                self.fill([x, top + 2 * (pixel / 3)], [2, 2], BLACK);
            }
        }
    }

    fn save(&self, path: &Path) -> Outcome {
        let write = || -> Outcome {
            let file = File::create(path)?;
            let mut encoder = png::Encoder::new(file, self.width as u32, self.height as u32);
            encoder.set_color(png::ColorType::Rgb);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            Ok(writer.finish()?)
        };
        write().map_err(|error| format!("{}: {error}", path.display()).into())
    }
}
