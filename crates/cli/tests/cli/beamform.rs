//! `liapunov beamform`.

use std::fs;

use adaptive::Complex64;
use constrained::Array;
use npyz::WriterBuilder;
use simulate::{Mixture, Random, decibels, power, speech_like};

use crate::refusals::transcript;
use crate::support::Folder;

fn error_db<T: adaptive::Scalar>(output: &[T], wanted: &[T]) -> f64 {
    assert_eq!(output.len(), wanted.len());
    let errors: Vec<T> = output.iter().zip(wanted).map(|(&y, &s)| y - s).collect();
    decibels(power(&errors[errors.len() / 2..]) / power(wanted))
}

/// Microphones a sample apart at 8 kHz hear a talker from 0°, along their line.
fn microphones(folder: &Folder, dead: bool) -> Vec<f32> {
    let random = &mut Random::new(1);
    let talker: Vec<f64> = speech_like::<f64>(random, 20_004).iter().map(|x| 0.05 * x).collect();
    let mut channels = [0, 1, 2, 3, 4].map(|k| talker[k..k + 20_000].to_vec());
    channels.iter_mut().for_each(|channel| random.add_noise(channel, 1e-3));
    if dead {
        channels[3].fill(0.0);
    }
    folder.save_wav("room.wav", 8000, 16, &channels.each_ref().map(|channel| &channel[..]));
    folder.save(
        "x.csv",
        format!(
            "x\n{}",
            [0, 1, 2, 3, 4].map(|k| format!("{}\n", f64::from(k) * 343.0 / 8000.0)).concat()
        ),
    );
    talker[2..20_002].iter().map(|&x| x as f32).collect()
}

#[test]
fn a_talker_comes_out_aligned_and_a_dead_microphone_is_named() {
    let folder = Folder::new();
    for dead in [false, true] {
        let talker = microphones(&folder, dead);
        let output =
            folder.run("beamform room.wav --positions x.csv --bearing 0 -o out.npy --plot p.svg");
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("channel 4 is dead"), dead);
        assert!(error_db(&folder.load_npy("out.npy"), &talker) < -30.0);
        assert!(fs::read_to_string(folder.path("p.svg")).unwrap().contains("1000 Hz"));
    }
}

#[test]
fn snapshots_give_the_strongest_source_or_the_one_asked_for() {
    let (folder, array, random) =
        (Folder::new(), Array::linear(8, 0.06).unwrap(), &mut Random::new(2));
    let jammer = array.steering::<Complex64>(-25.0, 0.12).iter().map(|a| a * 10.0).collect();
    let scene =
        Mixture { signatures: vec![array.steering(20.0, 0.12), jammer], noise_variance: 0.1 };
    let (snapshots, wanted): (Vec<_>, Vec<_>) = (0..6000).map(|_| scene.snapshot(random)).unzip();
    let file = fs::File::create(folder.path("in.npy")).unwrap();
    let mut writer = npyz::WriteOptions::new()
        .default_dtype()
        .shape(&[6000, 8])
        .writer(file)
        .begin_nd()
        .unwrap();
    writer.extend(snapshots.concat()).unwrap();
    writer.finish().unwrap();
    folder.save(
        "xy.csv",
        format!(
            "x,y\n{}",
            (0..8).map(|k| format!("0,{}\n", 0.06 * f64::from(k))).collect::<String>()
        ),
    );

    let job = "beamform in.npy --positions xy.csv --wavelength 0.12";
    assert!((folder.json(job)["bearing_degrees"].as_f64().unwrap() + 25.0).abs() < 0.3);
    folder.json(&format!("{job} --bearing 20 -o out.npy"));
    assert!(error_db(&folder.load_npy("out.npy"), &wanted) < -16.0);
}

#[test]
fn refusals_name_their_cause() {
    let folder = Folder::new();
    microphones(&folder, false);
    folder.save_wav("silent.wav", 8000, 16, &[&[0.0; 999][..]; 5]);
    folder.save("four.csv", "x\n0\n0.1\n0.2\n0.3\n");
    folder.save("mm.csv", "x\n0\n43\n86\n129\n172\n");
    folder.save("numbered.csv", "mic,x\n1,0\n2,0.1\n3,0.2\n4,0.3\n5,0.4\n");
    let runs = [
        "room.wav --positions four.csv",
        "room.wav --positions mm.csv",
        "room.wav --positions numbered.csv",
        "room.wav --positions x.csv --bearing NaN",
        "room.wav --positions x.csv --speed 0",
        "room.wav --positions x.csv --wavelength 1",
        "silent.wav --positions x.csv",
    ];
    insta::assert_snapshot!(transcript(&folder, "beamform", &runs));
}
