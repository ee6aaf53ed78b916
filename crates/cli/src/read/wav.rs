//! WAV, through symphonia.

use std::fs::File;
use std::io::{Cursor, ErrorKind, Read};

use adaptive::Complex64;
use anyhow::{Context, Result, bail};
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F64LE, CODEC_ID_PCM_S32LE,
};
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::default::formats::WavReader;

use super::{Decoder, Opened, Source, select};
use crate::format::Layout;

struct Wav {
    reader: WavReader<'static>,
    codec: Box<dyn AudioDecoder>,
    width: usize,
    chosen: Vec<usize>,
    interleaved: Vec<f64>,
    /// The frames read, and those that the header promises. A streamed file promises none.
    frames: u64,
    promised: Option<u64>,
}

pub(super) fn open(mut file: File, source: &Source) -> Result<Opened> {
    // Some editors write a wrong overall length, so it is replaced by the mark for "unknown".
    let mut riff = [0; 8];
    file.read_exact(&mut riff).context("too short for a WAV file")?;
    riff[4..].fill(u8::MAX);
    let bytes = ReadOnlySource::new(Cursor::new(riff).chain(file));
    let stream = MediaSourceStream::new(Box::new(bytes), Default::default());
    let reader = WavReader::try_new(stream, FormatOptions::default())
        .context("not a PCM or float WAV file (RF64, big-endian and µ-law are not supported)")?;
    let track = reader.default_track(TrackType::Audio).context("there is no audio")?;
    let parameters = track.codec_params.as_ref().and_then(|p| p.audio()).context("no codec")?;
    let codec = symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &AudioDecoderOptions::default())?;
    let width = parameters.channels.as_ref().map_or(0, |channels| channels.count());
    let chosen = source.choose(width, &[])?;
    let is_float = [CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F64LE].contains(&parameters.codec);
    let layout = Layout {
        channels: chosen.len(),
        complex: false,
        double: [CODEC_ID_PCM_S32LE, CODEC_ID_PCM_F64LE].contains(&parameters.codec),
        bits: parameters
            .bits_per_sample
            .filter(|_| !is_float)
            .map(|bits| bits.next_multiple_of(8) as u16),
        rate: parameters.sample_rate,
    };
    let promised = track.num_frames;
    let wav = Wav { reader, codec, width, chosen, interleaved: Vec::new(), frames: 0, promised };
    Ok(Opened { decoder: Box::new(wav), layout, frames: promised })
}

impl Decoder for Wav {
    fn decode(&mut self, samples: &mut Vec<Complex64>) -> Result<()> {
        let packet = match self.reader.next_packet() {
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => None,
            packet => packet?,
        };
        let Some(packet) = packet else {
            if let Some(promised) = self.promised.filter(|&promised| promised > self.frames) {
                bail!("the file is cut short: it has {} of its {promised} samples", self.frames);
            }
            return Ok(());
        };
        self.codec.decode(&packet)?.copy_to_vec_interleaved(&mut self.interleaved);
        self.frames += (self.interleaved.len() / self.width) as u64;
        select(samples, &self.interleaved, self.width, &self.chosen);
        Ok(())
    }
}
