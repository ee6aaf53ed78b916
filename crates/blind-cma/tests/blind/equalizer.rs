//! Convergence, criteria, the level guard and the butterfly.

use adaptive::{
    Complex32, Complex64, ConjugateGradient, Lms, Method, Nlms, Rls, Scalar, SteepestDescent,
};
use blind_cma::{Blind, Constellation, Criterion, Equalizer};
use constrained::Constraints;
use simulate::{Ensemble, Link, Random, decibels, power};

use crate::{median, transmit};

fn qpsk() -> Blind<Complex32> {
    Blind::new(Constellation::qpsk())
}

fn cg(settings: Blind<Complex32>, spacing: usize) -> Equalizer<Complex32, ConjugateGradient> {
    settings.equalizer(spacing, ConjugateGradient::default()).unwrap()
}

/// Interference plus noise over the main tap's power, worked out from the weights, so that it is free
/// of gain and phase.
struct Meter {
    pulse: Vec<Complex64>,
    noise: Vec<f64>,
    spacing: usize,
}

impl Meter {
    fn new(link: &Link) -> Self {
        let time = |n: i32| f64::from(n) / link.samples_per_symbol;
        let (pulse, noise) = (
            (-24..48).map(|n| link.pulse(time(n))),
            (0..64).map(|n| link.noise_correlation(time(n))),
        );
        Self {
            pulse: pulse.collect(),
            noise: noise.collect(),
            spacing: link.samples_per_symbol as usize,
        }
    }

    fn evm_db(&self, weights: &[Complex32]) -> f64 {
        let w: Vec<Complex64> = weights.iter().map(|w| w.convert()).collect();
        let tap = |n: usize| -> Complex64 {
            w.iter()
                .enumerate()
                .filter_map(|(i, w)| Some(w.conj() * self.pulse.get(n.checked_sub(i)?)?))
                .sum()
        };
        let powers: Vec<f64> =
            (self.spacing - 1..100).step_by(self.spacing).map(|n| tap(n).norm_sqr()).collect();
        let pairs = (0..w.len()).flat_map(|i| (0..w.len()).map(move |j| (i, j)));
        let noise: f64 =
            pairs.map(|(i, j)| (w[i].conj() * w[j]).re * self.noise[i.abs_diff(j)]).sum();
        let main = powers.iter().fold(0.0, |main, &power| power.max(main));
        decibels((powers.iter().sum::<f64>() - main + noise) / main)
    }
}

/// The symbols until the EVM first reaches −15 dB, and its mean over the last quarter.
fn converge<M: Method<Complex32>>(
    mut equalizer: Equalizer<Complex32, M>,
    link: &Link,
    samples: &[Complex32],
) -> [f64; 2] {
    let meter = Meter::new(link);
    let evm_after = |samples: &[Complex32]| {
        equalizer.process(samples, &mut [Complex32::ZERO; 10]).unwrap();
        meter.evm_db(&equalizer.filter().weights())
    };
    let curve: Vec<f64> = samples.chunks_exact(10 * meter.spacing).map(evm_after).collect();
    let (reached, tail) = (curve.iter().position(|&db| db <= -15.0), &curve[3 * curve.len() / 4..]);
    [
        reached.map_or(f64::INFINITY, |k| 10.0 * (k + 1) as f64),
        tail.iter().sum::<f64>() / tail.len() as f64,
    ]
}

#[test]
fn the_default_equaliser_converges_on_multipath_at_any_gain() {
    let (qpsk, psk8, qam16) =
        (Constellation::qpsk(), Constellation::psk8(), Constellation::qam16());
    // What a plain double-precision CGCLF-CMA reaches on input of unit power.
    for (name, constellation, spacing, symbols, evm_db) in [
        ("QPSK", &qpsk, 1, 190.0, -20.6),
        ("8PSK", &psk8, 1, 200.0, -20.6),
        ("16QAM", &qam16, 1, 1210.0, -19.8),
        ("QPSK", &qpsk, 2, 150.0, -23.0),
        ("8PSK", &psk8, 2, 150.0, -23.0),
        ("16QAM", &qam16, 2, 810.0, -21.7),
    ] {
        let trials = Ensemble { trials: 40, seed: 1 }.run(|random| {
            let link = Link::multipath(random, spacing as f64);
            let (_, samples) = transmit(
                random,
                &link,
                constellation,
                if symbols > 500.0 { 8000 } else { 2000 },
                1.0,
            );
            [1e-3, 1e3].map(|gain: f32| {
                let samples: Vec<Complex32> = samples.iter().map(|x| x * gain).collect();
                converge(cg(Blind::new(constellation.clone()), spacing), &link, &samples)
            })
        });
        let trials: Vec<_> = trials.collect();
        for gain in 0..2 {
            let [took, reached] = [0, 1].map(|k| median(trials.iter().map(|trial| trial[gain][k])));
            println!("{name} at {spacing}: {took} symbols, {reached:.1} dB");
            assert!(took <= 1.5 * symbols && reached <= evm_db + 1.0);
        }
    }
}

#[test]
fn every_solver_opens_the_eye_in_single_precision() {
    fn check(method: impl Method<Complex32> + Copy, limit_db: f64) {
        let evms = Ensemble { trials: 9, seed: 2 }.run(|random| {
            let link = Link::multipath(random, 2.0);
            let (_, samples) = transmit(random, &link, &Constellation::qpsk(), 4000, 30.0);
            converge(qpsk().equalizer(2, method).unwrap(), &link, &samples)[1]
        });
        let evm = median(evms);
        assert!(evm < limit_db, "{}: {evm:.1} dB", std::any::type_name_of_val(&method));
    }
    check(SteepestDescent::default(), -21.0);
    check(Rls::default(), -21.0);
    check(Lms::default(), -19.0);
    check(Nlms::default(), -19.0);
}

fn run(
    equalizer: &mut Equalizer<Complex32, ConjugateGradient>,
    samples: &[Complex32],
) -> Vec<Complex32> {
    let mut symbols = samples.to_vec();
    equalizer.process(samples, &mut symbols).unwrap();
    symbols
}

fn distance_db(constellation: &Constellation, symbols: &[Complex32]) -> f64 {
    let errors: Vec<Complex64> = symbols
        .iter()
        .map(|y| constellation.nearest(y.convert()) - y.convert::<Complex64>())
        .collect();
    decibels(power(&errors))
}

fn echoing(echo: Complex64, snr_db: f64) -> Link {
    Link { paths: vec![(0.0, Complex64::cis(0.4)), (1.0, echo)], ..Link::clear(1.0, snr_db) }
}

#[test]
fn the_finer_criteria_improve_on_constant_modulus() {
    let (link, qam) = (echoing(Complex64::new(0.3, 0.2), 35.0), Constellation::qam16());
    let (_, samples) = transmit(&mut Random::new(3), &link, &qam, 14_000, 0.01);
    let mut opened = cg(Blind::new(qam.clone()), 1);
    run(&mut opened, &samples[..6000]);
    let coarse = Meter::new(&link).evm_db(&opened.filter().weights());
    for criterion in [Criterion::RadiusDirected, Criterion::DecisionDirected] {
        let mut equalizer = opened.clone();
        equalizer.filter_mut().set_criterion(criterion);
        let symbols = run(&mut equalizer, &samples[6000..]);
        assert!(
            Meter::new(&link).evm_db(&equalizer.filter().weights()) < coarse - 5.0,
            "{criterion:?}"
        );
        assert!(
            criterion == Criterion::RadiusDirected || distance_db(&qam, &symbols[7000..]) < -32.0
        );
    }
    // From a cold start, and upright with no phase loop.
    let symbols =
        run(&mut cg(Blind::new(qam.clone()).criterion(Criterion::MultiModulus), 1), &samples);
    assert!(distance_db(&qam, &symbols[12_000..]) < -22.0);
}

#[test]
fn decision_feedback_beats_a_linear_equaliser_on_a_deep_notch() {
    let (link, constellation) = (echoing(Complex64::new(0.95, 0.0), 22.0), Constellation::qpsk());
    let (sent, samples) = transmit(&mut Random::new(4), &link, &constellation, 4000, 100.0);
    let [linear, feedback] = [0, 10].map(|decisions| {
        let mut equalizer =
            cg(qpsk().criterion(Criterion::DecisionDirected).feedback(decisions), 1);
        for n in 0..1000usize {
            equalizer.train(&samples[n..=n], sent[n.saturating_sub(7)].convert()).unwrap();
        }
        let outputs = run(&mut equalizer, &samples[1000..]);
        decibels(power(
            &outputs
                .iter()
                .zip(&sent[993..])
                .map(|(y, s)| y - s.convert::<Complex32>())
                .collect::<Vec<_>>(),
        ))
    });
    assert!(feedback < -17.0 && feedback < linear - 4.0, "{feedback:.1} dB against {linear:.1} dB");
}

#[test]
fn the_level_guard_keeps_or_regains_the_eye() {
    let link = echoing(Complex64::new(0.4, 0.2), 30.0);
    let (_, samples) = transmit(&mut Random::new(5), &link, &Constellation::qpsk(), 3000, 1.0);
    let at = |range: std::ops::Range<usize>, gain: f32| {
        samples[range].iter().map(|x| x * gain).collect::<Vec<_>>()
    };
    let noise = Random::new(6).white(5000, 0.03);
    let after = |settings: Blind<Complex32>, events: &[&[Complex32]]| {
        let mut equalizer = cg(settings, 1);
        run(&mut equalizer, &samples[..1000]);
        events.iter().for_each(|event| _ = run(&mut equalizer, event));
        Meter::new(&link).evm_db(&equalizer.filter().weights())
    };
    let back = &at(1000..1040, 1.0);
    assert!(after(qpsk(), &[&[Complex32::ZERO; 25_000], back]) < -20.0, "silence");
    assert!(after(qpsk(), &[&[Complex32::new(100.0, 0.0)], back]) < -20.0, "an impulse");
    assert!(after(qpsk().max_hold(usize::MAX), &[&noise, back]) < -20.0, "a gap");
    assert!(after(qpsk(), &[&noise, &at(1000..1400, 1.0)]) < -18.0, "a new burst");
    for gain in [1e-9, 0.03, 30.0, 1e9] {
        let mut equalizer = cg(qpsk(), 1);
        run(&mut equalizer, &samples[..1000]);
        let symbols = run(&mut equalizer, &at(1000..1800, gain));
        assert!(
            symbols[700..].iter().all(|y| (y.norm() - 1.0).abs() < 0.2),
            "a lasting gain of {gain}"
        );
    }
}

#[test]
fn chunks_resets_and_powers_of_two_change_nothing_and_nothing_is_allocated() {
    let link = Link::multipath(&mut Random::new(7), 1.0);
    let (_, samples) = transmit(&mut Random::new(7), &link, &Constellation::qpsk(), 1000, 1.0);
    let mut equalizer = cg(qpsk(), 1);
    let (whole, mut stepped) = (run(&mut equalizer, &samples), Vec::with_capacity(1000));
    let counted = allocation_counter::measure(|| {
        equalizer.filter_mut().reset();
        stepped.extend(samples.iter().map(|x| equalizer.step(&[x * 1024.0]).unwrap()));
    });
    assert!(counted.count_total == 0 && stepped == whole);
}

#[test]
fn the_butterfly_finds_both_sources() {
    let separated = Ensemble { trials: 20, seed: 8 }.run(|random| {
        let sent = [(); 2].map(|()| random.choose(Constellation::qpsk().points(), 3000));
        let link = Link {
            paths: vec![(0.0, Complex64::ONE), (1.0, 0.3 * random.unit_modulus::<Complex64>())],
            ..Link::clear(2.0, 25.0)
        };
        let [a, b] = sent.each_ref().map(|symbols| link.receive(random, symbols));
        let angle = random.uniform() * std::f64::consts::FRAC_PI_2;
        let (c, s) = (
            angle.cos() * random.unit_modulus::<Complex64>(),
            angle.sin() * random.unit_modulus::<Complex64>(),
        );
        let mix = |p: Complex64, q: Complex64| {
            a.iter().zip(&b).map(|(a, b)| (p * a + q * b).convert()).collect::<Vec<Complex32>>()
        };
        let (x, y) = (mix(c, s), mix(-s.conj(), c.conj()));

        let mut butterfly = qpsk().butterfly(2, ConjugateGradient::default()).unwrap();
        let outputs: Vec<_> =
            x.chunks(2).zip(y.chunks(2)).map(|(x, y)| butterfly.step([x, y]).unwrap()).collect();
        let carries = |side: usize, source: usize| {
            let likeness = |delay: usize| {
                (2500..3000)
                    .map(|n| {
                        outputs[n][side].convert::<Complex64>() * sent[source][n - delay].conj()
                    })
                    .sum::<Complex64>()
            };
            (0..12).any(|delay| likeness(delay).norm() > 0.97 * 500.0)
        };
        carries(0, 0) && carries(1, 1) || carries(0, 1) && carries(1, 0)
    });
    assert_eq!(separated.filter(|&both| both).count(), 20);
}

#[test]
fn messages_name_the_cause() {
    let refusal =
        |settings: Blind<Complex32>| settings.equalizer(2, Lms::default()).map(|_| ()).unwrap_err();
    let mut unstable = qpsk().equalizer(1, Lms::default().step_size(5.0)).unwrap();
    let noise = Random::new(9).white(1000, 1.0);
    let errors = [
        refusal(qpsk().start(&[Complex32::ZERO; 22])),
        refusal(qpsk().constraints(Constraints::new(22).mute(0))),
        refusal(qpsk().constraints(Constraints::new(22).mute(0).mute(0))),
        refusal(qpsk().start(&[Complex32::ONE; 3])),
        refusal(qpsk().taps(0)),
        refusal(qpsk().taps(7)),
        refusal(qpsk().feedback(usize::MAX)),
        refusal(qpsk().signal_power(f64::NAN)),
        qpsk().equalizer(0, Lms::default()).map(|_| ()).unwrap_err(),
        Blind::<f32>::new(Constellation::qpsk()).filter(5, Lms::default()).map(|_| ()).unwrap_err(),
        Constellation::new(&[Complex64::ONE]).unwrap_err(),
        Constellation::new(&[Complex64::ONE; 2]).unwrap_err(),
        unstable.step(&[Complex32::new(f32::NAN, 0.0)]).unwrap_err(),
        unstable.process(&noise, &mut noise.clone()).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}
