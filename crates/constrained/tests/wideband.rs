//! The sub-band frame and the microphone array.

#![cfg(feature = "fft")]

use adaptive::{Complex64, Subbands};
use constrained::{Array, Fault, Medium, WidebandBeamformer, WidebandSurvey};
use simulate::{Random, decibels, power, speech_like};

const RATE: f64 = 8000.0;
const SENSORS: usize = 5;
const LEN: usize = 48_000;

/// Along the x axis and two samples apart, so that waves from 0°, 60°, 90°, 120° and 180° are delayed
/// by whole samples.
fn array() -> Array {
    Array::new(&[0.0, 1.0, 2.0, 3.0, 4.0].map(|k| [k * 2.0 * 343.0 / RATE, 0.0])).unwrap()
}

/// A talker at 60°, another at 120° and sensor noise; and the first as the middle sensor hears it.
fn room(interferer: f32) -> (Vec<f32>, Vec<f32>) {
    let random = &mut Random::new(1);
    let [talker, other] = [(); 2].map(|()| speech_like::<f32>(random, LEN + SENSORS));
    let heard = |i: usize| {
        talker[i / SENSORS + i % SENSORS] + interferer * other[i / SENSORS + SENSORS - i % SENSORS]
    };
    let mut channels: Vec<f32> = (0..LEN * SENSORS).map(heard).collect();
    random.add_noise(&mut channels, 0.02);
    (channels, talker[2..LEN + 2].to_vec())
}

/// The power of what is not the talker in the second half, over the talker's.
fn distortion_db(channels: &[f32], talker: &[f32], faults: &[Fault]) -> f64 {
    let mut beamformer =
        WidebandBeamformer::new(&array(), Medium::air(RATE), 60.0, faults).unwrap();
    let mut output = vec![0.0; LEN];
    let counted =
        allocation_counter::measure(|| beamformer.process(channels, &mut output).unwrap());
    assert_eq!(counted.count_total, 0);
    for wavelength in [0.1, 0.3, 1.0] {
        assert!((beamformer.gain(60.0, wavelength) - 1.0).abs() < 1e-6);
    }
    let rest: Vec<f32> =
        output[beamformer.latency()..].iter().zip(talker).map(|(y, s)| y - s).collect();
    decibels(power(&rest[LEN / 2..]) / power(&talker[LEN / 2..]))
}

#[test]
fn bands_passed_on_give_the_signal_back_in_any_chunks() {
    let input = Random::new(2).white::<f64>(2000, 1.0);
    for size in [1, 7, 160, 1000] {
        let (mut subbands, mut output) = (Subbands::new(64, 2).unwrap(), vec![0.0; 1000]);
        for (input, output) in input.chunks(2 * size).zip(output.chunks_mut(size)) {
            let second = |bands: &[Complex64], joined: &mut [Complex64]| {
                joined
                    .iter_mut()
                    .zip(bands.chunks(2))
                    .for_each(|(out, channels)| *out = channels[1]);
                Ok::<_, adaptive::Error>(())
            };
            subbands.process(input, output, second).unwrap();
        }
        let second = input.iter().skip(1).step_by(2);
        assert!(
            output[subbands.latency()..].iter().zip(second).all(|(y, x)| (y - x).abs() < 1e-12)
        );
    }
}

#[test]
fn a_second_talker_is_nulled_and_the_first_is_kept() {
    let (channels, talker) = room(1.0);
    let summed: Vec<f32> = (SENSORS..LEN - SENSORS)
        .map(|n| {
            (0..SENSORS).map(|k| channels[(n + 2 - k) * SENSORS + k]).sum::<f32>() / SENSORS as f32
                - talker[n]
        })
        .collect();
    let delay_and_sum = decibels(power(&summed[LEN / 2..]) / power(&talker[LEN / 2..]));
    let adaptive = distortion_db(&channels, &talker, &[]);
    assert!(adaptive < delay_and_sum - 10.0, "{adaptive:.1} dB against {delay_and_sum:.1} dB");
}

#[test]
fn silence_and_bad_microphones_leave_the_bearing_and_the_talker() {
    type Spoil = fn(&mut [f32]);
    let cases: [(Spoil, &[Fault]); 3] = [
        (|_| (), &[]),
        (|x| x[1] = 0.0, &[Fault::Dead(1)]),
        (|x| x[4] = x[0], &[Fault::Copy(4, 0)]),
    ];
    for (spoil, faults) in cases {
        let (mut channels, talker) = room(0.0);
        channels[..8000 * SENSORS].fill(0.0);
        channels.chunks_mut(SENSORS).for_each(spoil);
        let mut survey = WidebandSurvey::new(&array(), Medium::air(RATE)).unwrap();
        survey.add(&channels).unwrap();
        assert_eq!(survey.faults(), faults);
        assert!((survey.bearing().unwrap() - 60.0).abs() < 1.0);
        assert!(distortion_db(&channels, &talker, faults) < -25.0, "{faults:?}");
        assert!(distortion_db(&channels, &talker, &[]).is_finite());
    }
}

#[test]
fn a_microphone_that_dies_unannounced_does_not_take_the_talker_with_it() {
    for (death, hiss) in [(0, 0.0), (12_000, 0.0), (12_000, 1e-4)] {
        let ((mut channels, talker), random) = (room(0.0), &mut Random::new(2));
        channels
            .chunks_mut(SENSORS)
            .skip(death)
            .for_each(|x| x[1] = hiss * random.gaussian::<f32>());
        let distortion = distortion_db(&channels, &talker, &[]);
        assert!(distortion < -20.0, "{death}, {hiss}: {distortion:.1} dB");
    }
}
