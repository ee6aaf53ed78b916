//! Simulated calls.

use std::assert_matches;

use echo::{Canceller, Error, Survey};
use simulate::{Random, convolve, power, reduction_db, speech_like};

const RATE: usize = 16_000;

/// A strong first path and a decaying tail, 60 ms in all.
fn room(random: &mut Random, delay: usize) -> Vec<f32> {
    let tail = (0..960).map(|k| 0.04 * random.gaussian::<f32>() * 0.995f32.powi(k));
    [vec![0.0; delay], vec![0.5], tail.collect()].concat()
}

/// The far end, and its echo with noise 45 dB down.
fn call(seed: u64, seconds: usize, delay: usize) -> (Vec<f32>, Vec<f32>) {
    let random = &mut Random::new(seed);
    let far = speech_like::<f32>(random, seconds * RATE);
    let mut microphone = convolve(&far, &room(random, 0));
    microphone.splice(..0, vec![0.0; delay]);
    microphone.truncate(far.len());
    let noise = (power(&microphone) * 10f64.powf(-4.5)).sqrt();
    random.add_noise(&mut microphone, noise);
    (far, microphone)
}

/// Aligned with the microphone.
fn clean(canceller: &mut Canceller, far: &[f32], microphone: &[f32]) -> Vec<f32> {
    let [far, microphone] =
        [far, microphone].map(|signal| [signal, &vec![0.0; canceller.latency()]].concat());
    let mut clean = microphone.clone();
    let counted =
        allocation_counter::measure(|| canceller.process(&far, &microphone, &mut clean).unwrap());
    assert_eq!(counted.count_total, 0);
    clean.split_off(canceller.latency())
}

fn streamed(far: &[f32], microphone: &[f32]) -> Vec<f32> {
    clean(&mut Canceller::new(RATE as u32).unwrap(), far, microphone)
}

fn surveyed(far: &[f32], microphone: &[f32]) -> Survey {
    let mut survey = Survey::new(RATE as u32).unwrap();
    survey.push(far, microphone).unwrap();
    survey
}

fn cleaned(survey: &Survey, far: &[f32], microphone: &[f32], chunk: usize) -> Vec<f32> {
    let mut cleaner = survey.cleaner(Canceller::TAIL).unwrap();
    let chunks = || far.chunks(chunk).zip(microphone.chunks(chunk));
    chunks().for_each(|(far, heard)| cleaner.rehearse(far, heard).unwrap());
    let early: Vec<_> =
        chunks().flat_map(|(far, heard)| cleaner.push(far, heard).unwrap()).collect();
    [early, cleaner.finish().unwrap()].concat()
}

/// Over the last two seconds.
fn final_reduction(microphone: &[f32], clean: &[f32]) -> f64 {
    let last = microphone.len() - 2 * RATE;
    reduction_db(&microphone[last..], &clean[last..])
}

/// `signal` played `ppm` faster, by a windowed sinc.
fn sped_up(signal: &[f32], ppm: f64) -> Vec<f32> {
    let sample = |n: usize| {
        let time = n as f64 * (1.0 + ppm * 1e-6);
        let term = |k: usize| {
            let x = std::f64::consts::PI * (time - k as f64) + 1e-12;
            f64::from(signal.get(k).copied().unwrap_or(0.0)) * x.sin() / x
                * (x / 50.0).cos().powi(2)
        };
        ((time as usize).saturating_sub(23)..time as usize + 25).map(term).sum::<f64>() as f32
    };
    (0..signal.len()).map(sample).collect()
}

#[test]
fn with_a_silent_far_end_the_microphone_comes_back_exactly_within_32_ms() {
    for rate in [8000, 11_025, 16_000, 44_100, 48_000] {
        let (mut canceller, microphone) =
            (Canceller::new(rate).unwrap(), Random::new(1).white(rate as usize, 0.3));
        assert!(canceller.latency() as f64 <= 0.032 * f64::from(rate));
        assert!(clean(&mut canceller, &vec![0.0; microphone.len()], &microphone) == microphone);
    }
}

#[test]
fn each_rate_finds_its_echo_and_cancels_it() {
    let (far, microphone) = call(2, 14, 1500);
    for rate in [8000, 22_050, 44_100, 48_000] {
        let mut canceller = Canceller::new(rate).unwrap();
        assert!(
            final_reduction(&microphone, &clean(&mut canceller, &far, &microphone)) > 25.0,
            "{rate}"
        );
        assert!((canceller.alignment().unwrap().delay - 1500.0).abs() < 1.0, "{rate}");
    }
}

#[test]
fn the_frame_size_and_the_scale_do_not_matter() {
    let (far, microphone) = call(3, 3, 3000);
    let whole = streamed(&far, &microphone);
    for size in [1, 160, 441, 5000] {
        let (mut canceller, mut output) = (Canceller::new(RATE as u32).unwrap(), far.clone());
        for ((far, microphone), output) in
            far.chunks(size).zip(microphone.chunks(size)).zip(output.chunks_mut(size))
        {
            canceller.process(far, microphone, output).unwrap();
        }
        assert!(
            output[canceller.latency()..] == whole[..far.len() - canceller.latency()],
            "{size}"
        );
    }
    for (x, d) in [(32768.0, 32768.0), (1e-6, 1.0), (1.0, 1e-6)] {
        let [far, loud] = [(&far, x), (&microphone, d)]
            .map(|(signal, gain)| signal.iter().map(|s| s * gain).collect::<Vec<_>>());
        let gap =
            final_reduction(&loud, &streamed(&far, &loud)) - final_reduction(&microphone, &whole);
        assert!(gap.abs() < 0.5, "{x}, {d}: {gap}");
    }
}

#[test]
fn drift_of_either_sign_is_followed_while_streaming() {
    for ppm in [-300.0, 120.0] {
        let (far, microphone) = call(4, 12, 4000);
        let (microphone, mut canceller) =
            (sped_up(&microphone, ppm), Canceller::new(RATE as u32).unwrap());
        assert!(
            final_reduction(&microphone, &clean(&mut canceller, &far, &microphone)) > 25.0,
            "{ppm}"
        );
        assert!(
            (canceller.alignment().unwrap().drift_ppm - ppm).abs() < 5.0,
            "{:?}",
            canceller.alignment()
        );
    }
}

#[test]
fn a_survey_finds_an_echo_that_leads_or_lags_and_none_where_there_is_none() {
    let (far, microphone) = call(5, 8, 0);
    for delay in [-6000, 0, 14_000] {
        let mut moved = sped_up(&microphone, 80.0);
        moved.rotate_right((delay + far.len() as i32) as usize % far.len());
        let survey = surveyed(&far, &moved);
        let found = survey.alignment().unwrap();
        assert!(
            (found.delay - f64::from(delay)).abs() < 3.0 && (found.drift_ppm - 80.0).abs() < 5.0,
            "{found:?}"
        );
        let output = cleaned(&survey, &far, &moved, far.len());
        assert!(
            reduction_db(&moved[3 * RATE..7 * RATE], &output[3 * RATE..7 * RATE]) > 25.0,
            "{delay}"
        );
    }
    for seed in 6..26 {
        let random = &mut Random::new(seed);
        let [far, near] = [(); 2].map(|()| speech_like::<f32>(random, 10 * RATE));
        assert_eq!(surveyed(&far, &near).alignment(), None, "{seed}");
    }
}

#[test]
fn a_new_room_and_a_new_delay_are_learned() {
    for delay in [800, 9000] {
        let ((mut far, mut microphone), (later_far, later)) = (call(6, 5, 800), call(7, 8, delay));
        far.extend(later_far);
        microphone.extend(later);
        assert!(final_reduction(&microphone, &streamed(&far, &microphone)) > 25.0, "{delay}");
    }
}

#[test]
fn a_talker_comes_through_while_the_echo_stays_down() {
    let (far, echo) = call(8, 10, 800);
    let mut talker = speech_like::<f32>(&mut Random::new(9), far.len());
    let gain = power(&echo).sqrt() as f32;
    talker.iter_mut().enumerate().for_each(|(n, x)| *x *= if n < 4 * RATE { 0.0 } else { gain });
    let microphone: Vec<f32> = echo.iter().zip(&talker).map(|(a, b)| a + b).collect();
    let left: Vec<f32> =
        streamed(&far, &microphone).iter().zip(&talker).map(|(a, b)| a - b).collect();
    assert!(reduction_db(&echo[4 * RATE..], &left[4 * RATE..]) > 12.0);
}

#[test]
fn a_long_pause_with_a_talker_loses_nothing() {
    let (mut far, _) = call(10, 5, 0);
    let random = &mut Random::new(11);
    far.extend(random.white::<f32>(60 * RATE, 1e-4));
    far.extend(speech_like::<f32>(random, RATE));
    let mut microphone = convolve(&far, &room(random, 300));
    microphone[6 * RATE..]
        .iter_mut()
        .zip(speech_like::<f32>(random, 58 * RATE))
        .for_each(|(d, near)| *d += near);
    assert!(
        reduction_db(&microphone[65 * RATE..], &streamed(&far, &microphone)[65 * RATE..]) > 20.0
    );
}

#[test]
fn an_unrelated_talker_is_never_made_louder() {
    let random = &mut Random::new(12);
    let [far, near] = [(); 2].map(|()| speech_like::<f32>(random, 10 * RATE));
    for (near, output) in near.chunks(RATE).zip(streamed(&far, &near).chunks(RATE)) {
        assert!(reduction_db(near, output) > -0.1);
    }
}

#[test]
fn a_recording_is_clean_from_its_first_second_however_short_it_is_or_is_cut_up() {
    for seconds in [1, 2, 6] {
        let (far, microphone) = call(14, seconds, 700);
        let survey = surveyed(&far, &microphone);
        let output = cleaned(&survey, &far, &microphone, far.len());
        assert_eq!(output.len(), microphone.len());
        let reduction = reduction_db(&microphone[..RATE], &output[..RATE]);
        assert!(reduction > 20.0, "{seconds} s: {reduction}");
        assert!(output == cleaned(&survey, &far, &microphone, 77));
    }
}

#[test]
fn bad_arguments_are_refused_and_change_nothing() {
    assert!(
        Canceller::new(96_000).is_err()
            && Survey::new(0).is_err()
            && Canceller::with_tail(8000, f64::NAN).is_err()
    );
    let ((far, microphone), mut canceller) =
        (call(13, 1, 100), Canceller::new(RATE as u32).unwrap());
    assert!(matches!(
        canceller.process(&[0.1, 0.2], &[0.1, f32::NAN], &mut [0.0; 2]),
        Err(Error::NonFinite { sample: 1, .. })
    ));
    assert_matches!(canceller.process(&[0.1], &[0.1, 0.2], &mut [0.0]), Err(Error::Length { .. }));
    assert!(clean(&mut canceller, &far, &microphone) == streamed(&far, &microphone));
}
