//! The two files of a call, side by side.

use anyhow::{Context, Result, ensure};

use super::Options;
use crate::console::progress_bar;
use crate::format::Layout;
use crate::read::{Reader, common_rate};

/// The frames that are read at once.
const CHUNK: usize = 4096;

pub struct Call {
    far: Reader,
    microphone: Reader,
    pub rate: u32,
}

/// What a pass over both files saw.
#[derive(Default)]
pub struct Extent {
    pub frames: usize,
    /// The far end's frames, as far as they were read.
    pub far_frames: usize,
}

impl Call {
    pub fn open(options: &Options) -> Result<Self> {
        let [far, microphone] =
            [&options.far, &options.microphone].map(|source| Reader::open(source, false));
        let (far, microphone) = (far?, microphone?);
        for reader in [&far, &microphone] {
            ensure!(
                !reader.layout.complex,
                "{} is complex, but must be audio",
                reader.source.path.display()
            );
        }
        let rate = common_rate(&[&far, &microphone], options.rate)?;
        Ok(Self {
            far,
            microphone,
            rate: rate.context("neither file has a sample rate; give one with --rate")?,
        })
    }

    /// That of the microphone.
    pub fn layout(&self) -> Layout {
        Layout { rate: Some(self.rate), ..self.microphone.layout }
    }

    pub fn far_channels(&self) -> usize {
        self.far.layout.channels
    }

    /// Gives `consume` the far end, mixed to one channel, and each channel of the microphone, until the microphone ends
    /// or `limit` frames have passed. The far end is silent after its own end.
    pub fn stream(
        mut self,
        limit: usize,
        mut consume: impl FnMut(&[f64], &[Vec<f64>]) -> Result<()>,
    ) -> Result<Extent> {
        let (width, channels) = (self.far_channels(), self.microphone.layout.channels);
        let (progress, mut extent) =
            (progress_bar(self.microphone.expected_frames)?, Extent::default());
        let (mut played, mut heard): (Vec<f64>, Vec<f64>) = Default::default();
        loop {
            self.far.fill_finite(&mut played, CHUNK)?;
            self.microphone.fill_finite(&mut heard, CHUNK)?;
            let frames = (heard.len() / channels).min(CHUNK).min(limit - extent.frames);
            if frames == 0 {
                return Ok(extent);
            }
            let mut far: Vec<f64> = played
                .chunks(width)
                .take(frames)
                .map(|x| x.iter().sum::<f64>() / width as f64)
                .collect();
            played.drain(..far.len() * width);
            extent = Extent {
                frames: extent.frames + frames,
                far_frames: extent.far_frames + far.len(),
            };
            far.resize(frames, 0.0);
            let channel = |k| heard[k..].iter().step_by(channels).take(frames).copied().collect();
            consume(&far, &(0..channels).map(channel).collect::<Vec<_>>())?;
            heard.drain(..frames * channels);
            progress.inc(frames as u64);
        }
    }
}
