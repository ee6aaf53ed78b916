//! Clock, carrier, training and the verdict.

use adaptive::{Complex32, Complex64, Scalar};
use blind_cma::{Constellation, Lock, Receiver};
use simulate::{Ensemble, Link, Random, autoregressive, decibels};

use crate::{median, transmit};

fn receive(mut receiver: Receiver, samples: &[Complex32]) -> (Vec<Complex32>, Option<Lock>) {
    let mut symbols = Vec::new();
    samples.chunks(1000).for_each(|piece| receiver.process(piece, &mut symbols).unwrap());
    let lock = receiver.finish(&mut symbols);
    (symbols, lock)
}

fn blind(
    constellation: &Constellation,
    samples_per_symbol: f64,
    samples: &[Complex32],
) -> (Vec<Complex32>, Option<Lock>) {
    receive(Receiver::new(constellation.clone(), samples_per_symbol).unwrap(), samples)
}

/// The wrong decisions on `sent`, at the best of these delays and of the turns by an eighth.
fn mistakes(
    constellation: &Constellation,
    sent: &[Complex64],
    symbols: &[Complex32],
    delays: std::ops::Range<usize>,
) -> usize {
    let count = |delay: usize, turn: i32| {
        let turn = Complex64::cis(f64::from(turn) * std::f64::consts::FRAC_PI_4);
        assert!(symbols.len() >= delay + sent.len(), "symbols are missing");
        sent.iter()
            .zip(&symbols[delay..])
            .filter(|&(s, y)| constellation.nearest(y.convert::<Complex64>() * turn) != *s)
            .count()
    };
    delays.flat_map(|delay| (0..8).map(move |turn| count(delay, turn))).min().unwrap()
}

#[test]
fn every_constellation_is_received_from_its_first_symbols_despite_clock_and_carrier_offsets() {
    let ring = |count: u32, radius: f64| {
        (0..count).map(move |k| {
            Complex64::from_polar(
                radius,
                (f64::from(k) + 0.5) * std::f64::consts::TAU / f64::from(count),
            )
        })
    };
    let own = Constellation::new(
        &ring(4, 1.0)
            .chain(ring(4, 2.5).map(|p| p * Complex64::cis(std::f64::consts::FRAC_PI_4)))
            .collect::<Vec<_>>(),
    );
    for (name, constellation, nominal, ppm) in [
        ("BPSK", Constellation::bpsk(), 2.0, -3100.0),
        ("QPSK", Constellation::qpsk(), 1.0, 0.0),
        ("QPSK", Constellation::qpsk(), 4.7, 8000.0),
        ("8PSK", Constellation::psk8(), 2.0, 500.0),
        ("16QAM", Constellation::qam16(), 2.0, -200.0),
        ("64QAM", Constellation::qam64(), 3.0, 100.0),
        ("8QAM", own.unwrap(), 2.0, 0.0),
    ] {
        let paths = vec![(0.0, Complex64::cis(1.0)), (1.0, Complex64::new(0.2, 0.3))];
        let link =
            Link { paths, carrier_offset: 0.02, ..Link::clear(nominal / (1.0 + ppm * 1e-6), 33.0) };
        let (sent, samples) = transmit(&mut Random::new(1), &link, &constellation, 12_000, 1e-3);
        let (symbols, lock) = blind(&constellation, nominal, &samples);
        let lock = lock.unwrap_or_else(|| panic!("{name}: no lock"));
        println!("{name}: {lock:?}");
        assert_eq!(mistakes(&constellation, &sent[20..11_970], &symbols, 15..26), 0, "{name}");
        assert!(decibels(lock.error_power) < -27.0 && symbols.len().abs_diff(12_000) < 3, "{name}");
        assert!(
            (lock.carrier_offset - 0.02).abs() < 1e-3
                && (lock.clock_offset * 1e6 - ppm).abs() < 50.0,
            "{name}"
        );
    }
}

#[test]
fn on_multipath_the_receiver_is_as_good_as_an_equaliser_with_a_perfect_clock() {
    for (constellation, spacing, evm_db) in [
        (Constellation::qpsk(), 1.0, -20.6),
        (Constellation::qam16(), 1.0, -19.8),
        (Constellation::bpsk(), 2.0, -23.0),
        (Constellation::psk8(), 2.0, -23.0),
        (Constellation::qam16(), 2.0, -21.7),
    ] {
        let evms = Ensemble { trials: 20, seed: 2 }.run(|random| {
            let link = Link::multipath(random, spacing);
            let (_, samples) = transmit(random, &link, &constellation, 6000, 1e3);
            blind(&constellation, spacing, &samples)
                .1
                .map_or(0.0, |lock| decibels(lock.error_power))
        });
        let evms: Vec<f64> = evms.collect();
        let (locked, evm) = (evms.iter().filter(|&&evm| evm < 0.0).count(), median(evms));
        println!(
            "{} points at {spacing}: {locked} locked, {evm:.1} dB",
            constellation.points().len()
        );
        assert!(locked >= 17 && evm < evm_db + 1.0);
    }
}

#[test]
fn training_is_found_where_it_lies_and_no_symbol_after_it_is_wrong() {
    let qam = Constellation::qam16();
    let link = Link {
        paths: vec![(0.0, Complex64::ONE), (1.0, Complex64::new(0.3, 0.2))],
        carrier_offset: 0.01,
        ..Link::clear(2.0, 30.0)
    };
    for (offset, len, gain) in
        [(0, 500, 0.01), (137, 500, 100.0), (5000, 500, 1.0), (1900, 64, 1.0)]
    {
        let (sent, samples) = transmit(&mut Random::new(3), &link, &qam, 9000, gain);
        let training: Vec<Complex32> =
            sent[offset..][..len].iter().map(|s| (3.0 * s).convert()).collect();
        let (symbols, lock) = receive(
            Receiver::new(qam.clone(), 2.0).unwrap().training(&training).unwrap(),
            &samples,
        );
        assert_eq!(lock.unwrap().training_start, Some(offset as u64));
        assert!(
            (offset + len..8990).all(|n| qam.nearest(symbols[n].convert()) == sent[n]),
            "from {offset}"
        );
    }
    let (_, samples) = transmit(&mut Random::new(4), &link, &qam, 5000, 1.0);
    let absent: Vec<Complex32> =
        Random::new(5).choose(qam.points(), 500).iter().map(|s| s.convert()).collect();
    assert_eq!(
        receive(Receiver::new(qam, 2.0).unwrap().training(&absent).unwrap(), &samples).1,
        None
    );
}

#[test]
fn each_of_two_bursts_in_noise_is_received() {
    let (qpsk, random) = (Constellation::qpsk(), &mut Random::new(6));
    let (mut samples, mut bursts) = (Vec::new(), Vec::new());
    for (gap, gain, carrier_offset) in [(3333, 1.0, 0.01), (2001, 0.3, -0.03)] {
        samples.extend(random.white::<Complex32>(2 * gap + 1, 0.02));
        let (sent, burst) =
            transmit(random, &Link { carrier_offset, ..Link::clear(2.0, 25.0) }, &qpsk, 1500, gain);
        bursts.push((samples.len() / 2, sent));
        samples.extend(burst);
    }
    samples.extend(random.white::<Complex32>(3000, 0.02));
    let (symbols, lock) = blind(&qpsk, 2.0, &samples);
    assert!(
        lock.unwrap().symbols.abs_diff(3000) < 600 && decibels(lock.unwrap().error_power) < -18.0,
        "{lock:?}"
    );
    for (start, sent) in bursts {
        assert_eq!(mistakes(&qpsk, &sent[10..1490], &symbols, start..start + 20), 0);
    }
}

#[test]
fn the_clock_is_held_over_a_long_run() {
    let qpsk = Constellation::qpsk();
    // The rate changes by 150 ppm once it has been measured, which would slip 9 symbols by the end.
    let (mut sent, mut samples) =
        transmit(&mut Random::new(7), &Link::clear(2.0, 20.0), &qpsk, 6000, 1.0);
    let (more, later) =
        transmit(&mut Random::new(8), &Link::clear(2.0003, 20.0), &qpsk, 60_000, 1.0);
    sent.extend(more);
    samples.extend(later);
    assert_eq!(mistakes(&qpsk, &sent[6020..65_980], &blind(&qpsk, 2.0, &samples).0, 6016..6025), 0);
}

#[test]
fn nothing_but_the_signal_asked_for_gives_a_lock() {
    let all = [
        Constellation::bpsk(),
        Constellation::qpsk(),
        Constellation::psk8(),
        Constellation::qam16(),
        Constellation::qam64(),
    ];
    let locks = Ensemble { trials: 10, seed: 9 }.run(|random| {
        let len = 300 + (12_000.0 * random.uniform()) as usize;
        let white = random.white::<Complex32>(len, 1.0);
        let tone = |turn: f32| {
            (0..len).map(|n| Complex32::cis(turn * n as f32) + 0.01 * white[n]).collect()
        };
        let impostors = [
            white.clone(),
            autoregressive(&white, &[-0.98]),
            white.iter().map(|x| x.re.into()).collect(),
            white.iter().map(|x| x / x.norm()).collect(),
            white.iter().map(|x| x * x.norm_sqr().powi(3)).collect(),
            tone(0.0),
            tone(random.uniform() as f32),
            vec![Complex32::ZERO; len],
        ];
        let tried = impostors
            .iter()
            .enumerate()
            .flat_map(|x| all.iter().flat_map(move |c| [(x, c, 1.0), (x, c, 2.0)]));
        let locked = tried.filter(|((_, samples), constellation, spacing)| {
            blind(constellation, *spacing, samples).1.is_some()
        });
        locked
            .map(|((kind, _), constellation, spacing)| {
                (kind, constellation.points().len(), spacing)
            })
            .collect::<Vec<_>>()
    });
    assert_eq!(locks.flatten().collect::<Vec<_>>(), []);

    let (_, bpsk) = transmit(&mut Random::new(10), &Link::clear(2.0, 25.0), &all[0], 3000, 1.0);
    assert_eq!(blind(&all[2], 2.0, &bpsk).1, None);
}
