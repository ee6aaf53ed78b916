//! `liapunov beamform` on a talker in front of a Kinect.

use std::f64::consts::{PI, TAU};
use std::fs;

use adaptive::Complex64;
use simulate::decibels;

use crate::support::Folder;
use crate::{audio, recording};

const FRAME: usize = 512;
const BEARING: f64 = 74.9;
const POSITIONS: [f64; 4] = [-0.113, 0.036, 0.076, 0.113];
/// 300 to 4000 Hz.
const BANDS: std::ops::RangeInclusive<usize> = 10..=128;

/// The bands of each half-overlapping Hann frame.
fn spectra(signal: &[f32]) -> Vec<Vec<Complex64>> {
    let band = |frame: &[f32], k: usize| {
        let term = |(n, &x): (usize, &f32)| {
            let angle = PI * n as f64 / FRAME as f64;
            Complex64::from_polar(f64::from(x) * angle.sin().powi(2), -2.0 * angle * k as f64)
        };
        frame.iter().enumerate().map(term).sum()
    };
    signal
        .windows(FRAME)
        .step_by(FRAME / 2)
        .map(|frame| BANDS.map(|k| band(frame, k)).collect())
        .collect()
}

#[test]
fn a_talker_is_found_and_stands_out_at_least_as_with_delay_and_sum() {
    let folder = Folder::new();
    fs::copy(recording("array/kinect4.wav"), folder.path("in.wav")).unwrap();
    fs::copy(recording("array/kinect4_xy.csv"), folder.path("xy.csv")).unwrap();
    let bearing = folder.json("beamform in.wav --positions xy.csv -o out.npy")["bearing_degrees"]
        .as_f64()
        .unwrap();

    let input = audio(&folder.path("in.wav"));
    let channels =
        [0, 1, 2, 3].map(|c| spectra(&input[c..].iter().step_by(4).copied().collect::<Vec<_>>()));
    let energy = |bands: &[Complex64]| bands.iter().map(Complex64::norm_sqr).sum::<f64>();
    let mut frames: Vec<usize> = (0..channels[0].len()).collect();
    let level = |&t: &usize| channels.iter().map(|channel| energy(&channel[t])).sum::<f64>();
    frames.sort_by(|a, b| level(a).total_cmp(&level(b)));
    let (quiet, loud) = (&frames[..frames.len() / 5], &frames[frames.len() * 7 / 10..]);
    let contrast = |energy: &dyn Fn(usize) -> f64| {
        let mean =
            |frames: &[usize]| frames.iter().map(|&t| energy(t)).sum::<f64>() / frames.len() as f64;
        decibels(mean(loud) / mean(quiet))
    };

    let lead = |c: usize, k: usize| {
        TAU * (k * 16_000) as f64 / FRAME as f64 * POSITIONS[c] * BEARING.to_radians().cos() / 343.0
    };
    let summed = |t: usize, (i, k): (usize, usize)| {
        (0..4).map(|c| Complex64::cis(-lead(c, k)) * channels[c][t][i]).sum()
    };
    let delay_and_sum =
        contrast(&|t| energy(&BANDS.enumerate().map(|band| summed(t, band)).collect::<Vec<_>>()));
    let output = spectra(&folder.load_npy("out.npy"));
    let ours = contrast(&|t| energy(&output[t]));
    println!(
        "bearing {bearing}°; loud over quiet {ours:.2} dB, delay and sum {delay_and_sum:.2} dB"
    );
    assert!((bearing - BEARING).abs() <= 3.0 && ours >= delay_and_sum);
}
