//! Raw samples on standard input.

use std::io::{Read, stdin};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::encoding::Encoding;
use super::{Decoder, Opened, Source, select};

/// Little-endian, as sox and the SDR tools name them.
#[derive(Clone, Copy, ValueEnum)]
pub enum RawType {
    F32,
    F64,
    S16,
    S32,
    Cf32,
    Cs16,
    Cs8,
    Cu8,
}

struct Pipe {
    encoding: Encoding,
    width: usize,
    chosen: Vec<usize>,
    /// What has been read, of which the first `filled` bytes are not yet decoded.
    bytes: Vec<u8>,
    filled: usize,
}

pub(super) fn open(source: &Source, raw: RawType, width: usize) -> Result<Opened> {
    let encoding = Encoding::named(match raw {
        RawType::F32 => "rf32",
        RawType::F64 => "rf64",
        RawType::S16 => "ri16",
        RawType::S32 => "ri32",
        RawType::Cf32 => "cf32",
        RawType::Cs16 => "ci16",
        RawType::Cs8 => "ci8",
        RawType::Cu8 => "cu8",
    })?;
    let chosen = source.choose(width, &[])?;
    let layout = encoding.layout(chosen.len());
    let pipe = Pipe { encoding, width, chosen, bytes: vec![0; 1 << 16], filled: 0 };
    Ok(Opened { decoder: Box::new(pipe), layout, frames: None })
}

impl Decoder for Pipe {
    /// It waits for one frame and no more, so that a live stream is not held up.
    fn decode(&mut self, parts: &mut Vec<f64>) -> Result<()> {
        let frame = self.width * self.encoding.size;
        while self.filled < frame {
            let count = stdin().read(&mut self.bytes[self.filled..])?;
            if count == 0 {
                ensure!(
                    self.filled == 0,
                    "the stream ends {} bytes into a frame of {frame}",
                    self.filled
                );
                return Ok(());
            }
            self.filled += count;
        }
        let whole = self.filled - self.filled % frame;
        self.encoding.decode(&mut self.bytes[..whole], parts);
        select(parts, self.encoding.parts(), self.width, &self.chosen);
        self.bytes.copy_within(whole..self.filled, 0);
        self.filled -= whole;
        Ok(())
    }
}
