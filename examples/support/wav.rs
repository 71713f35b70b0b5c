//! Reads WAV files.

use std::path::Path;

use hound::{SampleFormat, WavReader};

/// The mean of the file's channels, with full scale at ±1, and its sample rate.
pub fn read(path: &Path) -> Result<(Vec<f32>, u32), hound::Error> {
    let mut reader = WavReader::open(path)?;
    let spec = reader.spec();
    let samples: Result<Vec<f32>, _> = match spec.sample_format {
        SampleFormat::Float => reader.samples().collect(),
        SampleFormat::Int => {
            let full_scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
            let samples = reader.samples::<i32>();
            samples
                .map(|sample| Ok(sample? as f32 / full_scale))
                .collect()
        }
    };
    let mean = |channels: &[f32]| channels.iter().sum::<f32>() / f32::from(spec.channels);
    let mono = samples?.chunks(spec.channels.into()).map(mean).collect();
    Ok((mono, spec.sample_rate))
}
