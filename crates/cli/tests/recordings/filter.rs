//! `liapunov filter` on a foetal ECG, a telephone echo and real calls.

use std::fs;

use simulate::{Random, convolve, power, reduction_db};

use crate::support::Folder;
use crate::{audio, recording};

const SECOND: usize = 16_000;

fn column(name: &str, separator: char, column: usize) -> Vec<f64> {
    let text = fs::read_to_string(recording(name)).unwrap();
    let cell =
        |line: &str| line.split(separator).filter(|c| !c.is_empty()).nth(column)?.parse().ok();
    text.lines().filter_map(cell).collect()
}

#[test]
fn the_maternal_beats_leave_a_foetal_ecg() {
    const ECG: &str = "ecg/foetal_ecg.dat";
    let folder = Folder::new();
    fs::copy(recording(ECG), folder.path("ecg.dat")).unwrap();
    folder.summary("ecg.dat:7,8,9 ecg.dat:2 --taps 4 -o rest.npy");
    let (abdomen, chest, rest) =
        (column(ECG, ' ', 1), column(ECG, ' ', 6), folder.load_npy("rest.npy"));

    // Within 40 ms of the tallest peaks of a chest lead, in the second half.
    let tallest = |lead: &[f64]| lead.iter().fold(0.0, |peak, x| x.abs().max(peak));
    let around = |n: usize| &chest[n.saturating_sub(100)..chest.len().min(n + 100)];
    let is_beat = |&n: &usize| chest[n].abs() >= tallest(around(n)).max(tallest(&chest) / 2.0);
    let beats: Vec<usize> = (0..chest.len()).filter(is_beat).collect();
    assert_eq!(beats.len(), 14);
    let at_beats = |signal: &[f64]| -> Vec<f64> {
        let near = |n: &usize| beats.iter().any(|beat| beat.abs_diff(*n) <= 10);
        (signal.len() / 2..signal.len()).filter(near).map(|n| signal[n]).collect()
    };
    let drop = reduction_db(&at_beats(&abdomen), &at_beats(&rest));
    println!("maternal beats: {drop:.1} dB down");
    assert!(drop >= 14.0);
}

#[test]
fn cg_leads_nlms_in_the_first_second_of_speech() {
    let path: Vec<f32> = column("g168/d2.csv", ',', 1).iter().map(|&tap| tap as f32).collect();
    let folder = Folder::new();
    for clip in 1..=3 {
        let speech = audio(&recording(&format!("speech/arctic_aew_{clip}.wav")));
        let echo = convolve(&speech, &path);
        let noise = Random::new(clip).white::<f32>(echo.len(), (power(&echo) / 1000.0).sqrt());
        folder.save_npy("far.npy", &speech);
        folder
            .save_npy("mic.npy", &echo.iter().zip(&noise).map(|(a, b)| a + b).collect::<Vec<_>>());

        let loudest = speech.iter().fold(0f32, |peak, x| peak.max(x.abs()));
        let start = speech.iter().position(|x| x.abs() > loudest / 20.0).unwrap();
        for taps in [64, 128] {
            let [cg, nlms] = ["", " --method nlms"].map(|method| {
                folder.summary(&format!("far.npy mic.npy --taps {taps} -o out.npy{method}"));
                let out = folder.load_npy::<f32>("out.npy");
                let left: Vec<f32> = out.iter().zip(&noise).map(|(a, b)| a - b).collect();
                reduction_db(&echo[start..][..SECOND], &left[start..][..SECOND])
            });
            println!("clip {clip}, {taps} taps: CG-CLF {cg:.1} dB, NLMS {nlms:.1} dB");
            assert!(cg >= nlms + 10.0);
        }
    }
}

#[test]
fn cg_leads_nlms_in_a_room_and_its_block_update_keeps_up() {
    let room = hound::WavReader::open(recording("rir/studio.wav")).unwrap().into_samples();
    let room: Vec<f32> = room.take(1024).map(Result::unwrap).collect();
    let clips =
        (1..=2).flat_map(|clip| audio(&recording(&format!("speech/arctic_aew_{clip}.wav"))));
    let (speech, folder): (Vec<f32>, _) = (clips.take(4 * SECOND).collect(), Folder::new());
    let mut microphone = convolve(&speech, &room);
    let noise = (power(&microphone) / 1e5).sqrt();
    Random::new(1).add_noise(&mut microphone, noise);
    folder.save_npy("far.npy", &speech);
    folder.save_npy("mic.npy", &microphone);
    let [cg, block, nlms] = ["cg", "cg --update-every 128", "nlms"].map(|method| {
        folder.summary(&format!("far.npy mic.npy --taps 1024 -o out.npy --method {method}"));
        reduction_db(&microphone[SECOND..], &folder.load_npy::<f32>("out.npy")[SECOND..])
    });
    println!("room: CG-CLF {cg:.1} dB, with the block update {block:.1} dB, NLMS {nlms:.1} dB");
    assert!(cg >= nlms + 8.0 && block >= cg - 3.0);
}

#[test]
fn no_second_of_a_call_is_made_louder() {
    let (folder, mut worst, mut pairs) = (Folder::new(), f64::INFINITY, 0);
    for entry in fs::read_dir(recording("echo")).unwrap() {
        let far = entry.unwrap().path();
        let Some(stem) = far.to_str().unwrap().strip_suffix("_far.wav") else { continue };
        fs::copy(&far, folder.path("far.wav")).unwrap();
        fs::copy(format!("{stem}_mic.wav"), folder.path("mic.wav")).unwrap();
        let microphone = audio(&folder.path("mic.wav"));
        for (method, taps) in [
            ("cg", 256),
            ("sd", 64),
            ("rls", 128),
            ("nlms", 2048),
            ("lms", 2048),
            ("cg --update-every 256", 2048),
            ("lattice", 512),
            ("sliding", 64),
            ("partitioned", 2048),
            ("partitioned --step-size 0.5", 2048),
            ("apa", 512),
            ("lms --sign both --leakage 1e-6", 512),
            ("lasso", 512),
            ("sparse-lasso", 512),
            ("l1-nnlms", 2048),
            ("nnlms", 512),
            ("pnlms", 2048),
            ("ipnlms", 2048),
            ("za-lms", 512),
            ("rza-lms", 512),
            ("l0-lms", 512),
            ("nn-lasso", 128),
        ] {
            folder.summary(&format!("far.wav mic.wav --taps {taps} --method {method} -o out.npy"));
            let out = folder.load_npy::<f32>("out.npy");
            for (d, e) in microphone.windows(SECOND).zip(out.windows(SECOND)).step_by(SECOND / 8) {
                worst = worst.min(reduction_db(d, e));
                assert!(reduction_db(d, e) >= -1.0, "{stem}, {method}: {}", reduction_db(d, e));
            }
        }
        pairs += 1;
    }
    println!("{pairs} calls: the worst second is {:.2} dB louder", -worst);
    assert!(pairs > 0);
}
