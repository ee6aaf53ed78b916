//! `liapunov echo` on real calls.

use std::fs;

use simulate::{power, reduction_db};

use crate::support::Folder;
use crate::{audio, recording};

const SECOND: usize = 16_000;

/// The summary, the microphone and the output, with `talker` added to the microphone.
fn cancel(pair: &str, talker: &[f32]) -> (serde_json::Value, Vec<f32>, Vec<f32>) {
    let (folder, mut microphone) =
        (Folder::new(), audio(&recording(&format!("echo/{pair}_mic.wav"))));
    microphone.iter_mut().zip(talker).for_each(|(d, near)| *d += near);
    fs::copy(recording(&format!("echo/{pair}_far.wav")), folder.path("far.wav")).unwrap();
    folder.save_npy("mic.npy", &microphone);
    (folder.json("echo far.wav mic.npy -o clean.npy"), microphone, folder.load_npy("clean.npy"))
}

#[test]
fn each_delay_is_found_and_no_second_is_made_louder() {
    for (pair, delay) in [
        ("device_short", Some(13)),
        ("double_late", Some(1857)),
        ("double_plain", Some(427)),
        ("nearend_only", None),
        ("single_clipped", Some(462)),
        ("single_drift", Some(566)),
        ("single_late", Some(1430)),
        ("single_plain", Some(601)),
    ] {
        let (summary, microphone, clean) = cancel(pair, &[]);
        let seconds = microphone.windows(SECOND).zip(clean.windows(SECOND)).step_by(SECOND / 8);
        let worst = seconds.map(|(d, e)| reduction_db(d, e)).fold(f64::INFINITY, f64::min);
        println!("{pair}: {summary}; the worst second gains {worst:.2} dB");
        let found = summary["delay_samples"].as_i64();
        assert!(worst > -1.0 && found.is_some() == delay.is_some());
        assert!(
            found.zip(delay).is_none_or(|(found, delay): (i64, i64)| (found - delay).abs() <= 8)
        );
        if pair == "single_drift" {
            assert!((summary["drift_ppm"].as_f64().unwrap() - 120.0).abs() < 15.0);
            assert!(summary["reduction_db"].as_f64().unwrap() > 18.0);
        }
    }
}

#[test]
fn a_talker_as_loud_as_the_echo_does_not_let_it_back() {
    let echo = audio(&recording("echo/single_plain_mic.wav"));
    let half = echo.len() / 2;
    let speech =
        (1..=3).flat_map(|clip| audio(&recording(&format!("speech/arctic_aew_{clip}.wav"))));
    let mut talker: Vec<f32> =
        std::iter::repeat_n(0.0, half).chain(speech).take(echo.len()).collect();
    let gain = (power(&echo[half..]) / power(&talker[half..])).sqrt() as f32;
    talker.iter_mut().for_each(|x| *x *= gain);
    let left: Vec<f32> =
        cancel("single_plain", &talker).2.iter().zip(&talker).map(|(a, b)| a - b).collect();
    let reduction = reduction_db(&echo[half..], &left[half..]);
    println!("double talk: {reduction:.1} dB");
    assert!(reduction >= 15.0);
}
