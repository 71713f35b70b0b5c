//! Reads WAV files.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions};
use symphonia::default::{formats::WavReader, get_codecs};

/// The mean of the file's channels, with full scale at ±1, and its sample rate.
pub fn read(path: &Path) -> Result<(Vec<f32>, u32), String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    decode(path, file).map_err(|error| format!("it cannot be read as WAV: {error}"))
}

fn decode(path: &Path, file: File) -> Result<(Vec<f32>, u32), Error> {
    let stream = MediaSourceStream::new(Box::new(file), MediaSourceStreamOptions::default());
    let mut reader = WavReader::try_new(stream, FormatOptions::default())?;
    let no_audio = || Error::Unsupported("no audio track");
    let track = reader
        .default_track(TrackType::Audio)
        .ok_or_else(no_audio)?;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
    let (codec, announced) = (codec.ok_or_else(no_audio)?, track.num_frames);
    let rate = codec.sample_rate.ok_or_else(no_audio)?;
    let mut decoder = get_codecs().make_audio_decoder(codec, &AudioDecoderOptions::default())?;

    let (mut mono, mut interleaved) = (Vec::new(), Vec::<f32>::new());
    loop {
        let packet = match reader.next_packet() {
            Ok(Some(packet)) => packet,
            Ok(None) => break,
            // A program that writes to a pipe cannot go back to put the length in the header.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(error),
        };
        let audio = decoder.decode(&packet)?;
        audio.copy_to_vec_interleaved(&mut interleaved);
        let channels = audio.spec().channels().count();
        let mean = |frame: &[f32]| frame.iter().sum::<f32>() / channels as f32;
        mono.extend(interleaved.chunks(channels).map(mean));
    }
    if let Some(announced) = announced.filter(|&announced| announced > mono.len() as u64) {
        let (path, found) = (path.display(), mono.len());
        eprintln!("warning: {path} ends after {found} of the {announced} samples in its header");
    }
    Ok((mono, rate))
}
