//! `liapunov echo`.

use simulate::{Random, convolve, reduction_db, speech_like};

use crate::support::Folder;

const LEN: usize = 40_001;

fn speech(seed: u64) -> Vec<f64> {
    speech_like::<f64>(&mut Random::new(seed), LEN).iter().map(|x| 0.04 * x).collect()
}

fn echo(far: &[f64], delay: usize) -> Vec<f64> {
    convolve(far, &[vec![0.0; delay], vec![0.6, 0.0, -0.2, 0.1]].concat())
}

fn read(folder: &Folder, name: &str) -> (hound::WavSpec, Vec<f64>) {
    let reader = hound::WavReader::open(folder.path(name)).unwrap();
    (reader.spec(), reader.into_samples::<i32>().map(|x| x.unwrap().into()).collect())
}

#[test]
fn each_channel_comes_out_aligned_and_in_the_microphones_format() {
    let (folder, far) = (Folder::new(), speech(1));
    folder.save_wav("far.wav", 8000, 16, &[&far]);
    for bits in [16, 24] {
        folder.save_wav("mic.wav", 8000, bits, &[&speech(2), &echo(&far, 700), &echo(&far, 90)]);
        let summary = folder.json("echo far.wav mic.wav -o clean.wav --plot echo.svg");
        assert_eq!(
            (summary["delay_samples"].as_i64(), summary["samples"].as_u64()),
            (Some(700), Some(LEN as u64))
        );
        let ((format, before), (output_format, after)) =
            (read(&folder, "mic.wav"), read(&folder, "clean.wav"));
        assert_eq!((format, before.len()), (output_format, after.len()));
        let channel =
            |frames: &[f64], k: usize| frames[k..].iter().step_by(3).copied().collect::<Vec<_>>();
        assert!(channel(&before, 0) == channel(&after, 0));
        assert!((1..3).all(|k| reduction_db(&channel(&before, k), &channel(&after, k)) > 25.0));
        assert!(
            (summary["reduction_db"].as_f64().unwrap() - reduction_db(&before, &after)).abs()
                < 0.01
        );
    }
}

#[test]
fn a_channel_is_cleaned_the_same_beside_one_whose_echo_starts_later() {
    let (folder, far) = (Folder::new(), speech(1));
    let (early, mut late) = (echo(&far, 90), echo(&far, 700));
    late[..LEN / 3].fill(0.0);
    folder.save_wav("far.wav", 8000, 24, &[&far]);
    let first_channel = |channels: &[&[f64]]| {
        folder.save_wav("mic.wav", 8000, 24, channels);
        folder.json("echo far.wav mic.wav -o clean.wav");
        read(&folder, "clean.wav").1.into_iter().step_by(channels.len()).collect::<Vec<_>>()
    };
    assert!(first_channel(&[&early]) == first_channel(&[&early, &late]));
}

#[test]
fn no_echo_and_wrongly_given_files_are_said_so() {
    let (folder, far) = (Folder::new(), speech(1));
    folder.save_wav("far.wav", 8000, 16, &[&far]);
    folder.save_wav("mic.wav", 8000, 16, &[&echo(&far, 700)]);
    folder.save_wav("other.wav", 8000, 16, &[&speech(2)]);
    assert!(folder.json("echo far.wav other.wav -o clean.wav")["delay_samples"].is_null());
    assert_eq!(read(&folder, "clean.wav"), read(&folder, "other.wav"));
    for (files, warning) in [("mic.wav far.wav", "swapped"), ("far.wav far.wav", "the same")] {
        assert!(
            String::from_utf8(folder.run(&format!("echo {files}")).stderr)
                .unwrap()
                .contains(warning)
        );
    }
}

#[test]
fn output_past_full_scale_is_clipped_and_counted() {
    let (folder, far) = (Folder::new(), speech(1));
    let mut microphone = echo(&far, 100);
    // Where the echo is lowest, the microphone is at full scale, so taking the echo out goes past it.
    let lowest = (0..LEN).min_by(|&a, &b| microphone[a].total_cmp(&microphone[b])).unwrap();
    microphone[lowest] = 0.9999;
    folder.save_wav("far.wav", 8000, 16, &[&far]);
    folder.save_wav("mic.wav", 8000, 16, &[&microphone]);
    assert_eq!(folder.json("echo far.wav mic.wav -o clean.wav")["clipped_samples"], 1);
    assert_eq!(read(&folder, "clean.wav").1[lowest], 32767.0);
}

#[test]
fn refusals_name_their_cause() {
    let (folder, far) = (Folder::new(), speech(1));
    [("8k.wav", 8000), ("16k.wav", 16_000), ("96k.wav", 96_000)]
        .into_iter()
        .for_each(|(name, rate)| folder.save_wav(name, rate, 16, &[&far]));
    folder.save_npy("x.npy", &far);
    folder.save_npy("nan.npy", &[0.0, f64::NAN]);
    insta::assert_snapshot!(folder.refusals(&[
        "echo 8k.wav 16k.wav -o clean.wav",
        "echo 96k.wav 96k.wav -o clean.wav",
        "echo x.npy x.npy -o clean.wav",
        "echo 8k.wav nan.npy -o clean.wav",
        "echo 8k.wav x.npy --taps 9000 -o clean.wav",
        "echo 8k.wav x.npy -o 8k.wav",
    ]));
}
