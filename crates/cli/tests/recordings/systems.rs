//! `identify`, `notch` and the WAV reader on other people's files.

use std::f64::consts::TAU;
use std::fs;

use adaptive::Complex64;
use simulate::decibels;

use crate::recording;
use crate::support::Folder;

fn folder_with(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for path in names.iter().map(|name| recording(name)) {
        fs::copy(&path, folder.path("").join(path.file_name().unwrap())).unwrap();
    }
    folder
}

#[test]
fn models_are_as_good_as_numpys_least_squares() {
    let folder = folder_with(&[
        "sysid/exchanger.csv",
        "sysid/robot_arm.csv",
        "iq/amp_dpa_in.cf32",
        "iq/amp_dpa_out.cf32",
    ]);
    for (job, reference) in [
        ("exchanger.csv:u exchanger.csv:y --taps 32", -5.6),
        ("exchanger.csv:u exchanger.csv:y --taps 128", -5.6),
        ("exchanger.csv:u exchanger.csv:y --taps 9 --poles 8", -5.7),
        ("robot_arm.csv:u robot_arm.csv:y --taps 32", -1.8),
        ("robot_arm.csv:u robot_arm.csv:y --taps 128", -5.4),
        ("robot_arm.csv:u robot_arm.csv:y --taps 9 --poles 8", -25.9),
        ("amp_dpa_in.cf32 amp_dpa_out.cf32 --taps 1", -19.7),
        ("amp_dpa_in.cf32 amp_dpa_out.cf32 --taps 16 --lead 4", -25.3),
        ("amp_dpa_in.cf32 amp_dpa_out.cf32 --taps 16 --lead 4 --degree 5", -31.9),
        ("amp_dpa_in.cf32 amp_dpa_out.cf32 --taps 16 --degree 5", -31.9),
    ] {
        let error = folder.json(&format!("identify {job}"))["validation_nmse_db"].as_f64().unwrap();
        println!("{job}: {error:.1} dB against {reference}");
        assert!(error < reference + 1.0);
    }
}

/// Welch's estimate at 360 Hz, in quarters of a hertz.
fn spectrum(signal: &[f64]) -> Vec<f64> {
    const LEN: usize = 1440;
    let turn = |k: usize| Complex64::cis(TAU * k as f64 / LEN as f64);
    let bin = |frame: &[f64], k: usize| {
        let mean = frame.iter().sum::<f64>() / LEN as f64;
        (0..LEN)
            .map(|n| (frame[n] - mean) * (1.0 - turn(n).re) * turn(n * k))
            .sum::<Complex64>()
            .norm_sqr()
    };
    (0..=LEN / 2)
        .map(|k| signal.windows(LEN).step_by(LEN / 2).map(|frame| bin(frame, k)).sum())
        .collect()
}

#[test]
fn hum_leaves_a_heartbeat_and_little_else_changes() {
    let folder = folder_with(&["ecg/hum60_360hz.csv"]);
    let table = fs::read_to_string(folder.path("hum60_360hz.csv")).unwrap();
    for column in 0..2 {
        folder.json(&format!(
            "notch hum60_360hz.csv:{} --frequency 60 --rate 360 -o clean.npy",
            column + 1
        ));
        let signal: Vec<f64> = table
            .lines()
            .skip(1)
            .map(|line| line.split(',').nth(column).unwrap().parse().unwrap())
            .collect();
        let clean = folder.load_npy::<f64>("clean.npy");
        let change: Vec<f64> = signal.iter().zip(&clean).map(|(a, b)| a - b).collect();
        let [before, after, change] = [signal, clean, change].map(|x| spectrum(&x[x.len() / 2..]));
        let line = |spectrum: &[f64]| spectrum[238..=242].iter().copied().fold(0.0, f64::max);
        let rest = |spectrum: &[f64]| spectrum[..232].iter().chain(&spectrum[249..]).sum::<f64>();
        let (fall, changed) =
            (decibels(line(&before) / line(&after)), decibels(rest(&change) / rest(&before)));
        println!(
            "lead {column}: the line falls by {fall:.1} dB, and the rest changes by {changed:.1} dB"
        );
        assert!(fall >= 12.0 && changed < -40.0);
    }
}

#[test]
fn wav_files_read_as_libsndfile_reads_them() {
    for (name, channels, frames, second, energy) in [
        ("f32_stereo.wav", 2, 441, 0.0501186848, 286.867234),
        ("f64_extensible.wav", 2, 480, 0.0460512228, 312.257076),
        ("s16.wav", 1, 4, -9.15527344e-05, 8.1025064e-08),
        ("s24_3ch.wav", 3, 5, -0.5, 4.99999905),
        ("s24_extensible.wav", 1, 4, 0.500001788, 1.80469569),
        ("s32.wav", 1, 4410, 0.098438052, 1095.94013),
        ("s32_rf64.wav", 1, 4410, 0.098438052, 1095.94013),
        ("u8_stereo.wav", 2, 800, 0.4765625, 388.289001),
    ] {
        let folder = folder_with(&[&format!("wav/{name}")]);
        folder.save_npy("zeros.npy", &[0.0; 5000]);
        let channel = |k| {
            folder.summary(&format!("zeros.npy {name}:{k} --taps 1 -o copy.npy"));
            folder.load_npy::<f64>("copy.npy")
        };
        let values: Vec<f64> = (1..=channels).flat_map(channel).collect();
        assert_eq!(values.len(), channels * frames, "{name}");
        let ratios = [values[1] / second, values.iter().map(|x| x * x).sum::<f64>() / energy];
        assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 1e-7), "{name}: {ratios:?}");
    }
    let refusal = folder_with(&["wav/ulaw.wav"]).run("filter ulaw.wav --predict 1 --taps 1");
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("µ-law is not read"));
}
