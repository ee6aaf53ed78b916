//! FLAC, through symphonia.

use std::fs::File;
use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::default::formats::FlacReader;

use super::{Decoder, Opened, Source, select};
use crate::format::Layout;

struct Flac {
    reader: FlacReader<'static>,
    codec: Box<dyn AudioDecoder>,
    width: usize,
    chosen: Vec<usize>,
    /// The frames read, and those that the header promises. A streamed file promises none.
    frames: u64,
    promised: Option<u64>,
}

pub(super) fn open(file: File, source: &Source) -> Result<Opened> {
    let stream = MediaSourceStream::new(Box::new(file), Default::default());
    let reader =
        FlacReader::try_new(stream, FormatOptions::default()).context("not a FLAC file")?;
    let track = reader.default_track(TrackType::Audio).context("there is no audio")?;
    let parameters = track.codec_params.as_ref().and_then(|p| p.audio()).context("no codec")?;
    let codec = symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &AudioDecoderOptions::default())?;
    let width = parameters.channels.as_ref().map_or(0, |channels| channels.count());
    let (chosen, bits) = (
        source.choose(width, &[])?,
        parameters.bits_per_sample.map(|bits| bits.next_multiple_of(8) as u16),
    );
    let layout = Layout {
        channels: chosen.len(),
        complex: false,
        double: bits > Some(24),
        bits,
        rate: parameters.sample_rate,
    };
    let promised = track.num_frames;
    let flac = Flac { reader, codec, width, chosen, frames: 0, promised };
    Ok(Opened { decoder: Box::new(flac), layout, frames: promised })
}

impl Decoder for Flac {
    fn decode(&mut self, parts: &mut Vec<f64>) -> Result<()> {
        let packet = match self.reader.next_packet() {
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => None,
            packet => packet?,
        };
        let (frames, promised) = (self.frames, self.promised.unwrap_or(0));
        let Some(packet) = packet else {
            ensure!(
                frames >= promised,
                "the file is cut short: it has {frames} of its {promised} samples"
            );
            return Ok(());
        };
        // The reader passes over a frame whose checksum is wrong.
        ensure!(packet.pts.get() == frames as i64, "the file is damaged after sample {frames}");
        self.codec.decode(&packet)?.copy_to_vec_interleaved(parts);
        self.frames += (parts.len() / self.width) as u64;
        select(parts, 1, self.width, &self.chosen);
        Ok(())
    }
}
