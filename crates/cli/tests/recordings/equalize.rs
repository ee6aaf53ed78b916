//! `liapunov equalize` on BPSK telemetry from amateur satellites.

use std::fs;

use adaptive::Complex32;
use simulate::{decibels, power};

use crate::recording;
use crate::support::Folder;

/// The modulation error ratio at the best gain, without the first fifth and the last twentieth.
fn mer_db(symbols: &[Complex32]) -> f64 {
    let middle = &symbols[symbols.len() / 5..symbols.len() - symbols.len() / 20];
    let folded: Vec<Complex32> = middle.iter().map(|y| y * y.re.signum()).collect();
    let gain = folded.iter().sum::<Complex32>() / folded.len() as f32;
    -decibels(power(&folded.iter().map(|y| y / gain - 1.0).collect::<Vec<_>>()))
}

/// The AX.25 frames with a right checksum, under G3RUH scrambling and NRZI coding.
fn good_frames(symbols: &[Complex32]) -> usize {
    let line: Vec<bool> = symbols
        .windows(18)
        .map(|w| [0, 5, 17].iter().fold(false, |bit, &i| bit ^ (w[i].re > 0.0)))
        .collect();
    let (mut good, mut ones, mut frame) = (0, 0, Vec::new());
    for bit in line.array_windows().map(|[a, b]| a == b) {
        match (bit, ones) {
            (false, 6) => {
                // A flag, of which seven bits have already been taken for data.
                frame.truncate(frame.len().saturating_sub(7));
                let shift = |crc: u16, &bit: &bool| {
                    crc >> 1 ^ if (crc & 1 == 1) != bit { 0x8408 } else { 0 }
                };
                good += usize::from(
                    frame.len() >= 136
                        && frame.len() % 8 == 0
                        && frame.iter().fold(0xffff, shift) == 0xf0b8,
                );
                frame.clear();
            }
            (false, 5) => {}
            _ => frame.push(bit),
        }
        ones = if bit { ones + 1 } else { 0 };
    }
    good
}

#[test]
fn satellite_captures_are_decoded() {
    // The MER is that of a low-pass filter, with clock and carrier fitted to the whole capture.
    for (name, frames, low_pass_db) in
        [("bpsk9600_picsat", 24, 11.6), ("bpsk9600_burst", 4, 17.4), ("bpsk1200_kr01", 1, 22.4)]
    {
        let folder = Folder::new();
        for part in ["sigmf-meta", "sigmf-data"] {
            fs::copy(recording(&format!("iq/{name}.{part}")), folder.path(&format!("in.{part}")))
                .unwrap();
        }
        folder
            .json("equalize in.sigmf-meta --constellation bpsk --samples-per-symbol 2 -o out.npy");
        let symbols = folder.load_npy("out.npy");
        println!("{name}: {} frames, MER {:.1} dB", good_frames(&symbols), mer_db(&symbols));
        assert!(good_frames(&symbols) >= frames && mer_db(&symbols) >= low_pass_db - 2.0);
    }
}
