//! The bank, against single filters and through the changes of level that they bear.

use adaptive::{Bank, BankMethod, Complex64, Error, Filter, Method, Nlms, Rls, Scalar, Signal};
use simulate::{Random, convolve, misalignment_db, speech_like};

use crate::{distance, observe, peak, run, scaled};

const FILTERS: usize = 21;
const TAPS: usize = 5;

for_each_method!([f32, f64, adaptive::Complex32, adaptive::Complex64], [nlms, rls]:
    chunks_threads_and_resets_change_nothing, each_lane_comes_through_its_own_levels,
    a_new_plant_is_learned_after_any_jump_in_level, a_signal_may_swell_from_nothing);

fn process<T: Scalar>(bank: &mut Bank<T>, input: &[T], desired: &[T]) -> Vec<T> {
    let mut error = desired.to_vec();
    let counted = allocation_counter::measure(|| bank.process(input, desired, &mut error).unwrap());
    assert_eq!(counted.count_total, 0);
    error
}

#[test]
fn with_a_regularization_each_lane_is_the_textbook_filter() {
    fn check<T: Scalar>(method: impl Method<T> + BankMethod + Copy) {
        let random = &mut Random::new(1);
        let [input, desired] = [(); 2].map(|()| random.white::<T>(FILTERS * 200, 1.0));
        let mut bank = Bank::new(FILTERS, TAPS, method).unwrap();
        let error = process(&mut bank, &input, &desired);
        for k in 0..FILTERS {
            let (mut filter, own) = (Filter::new(TAPS, method).unwrap(), k * 200..(k + 1) * 200);
            assert!(
                distance(
                    &run(&mut filter, &input[own.clone()], &desired[own.clone()]),
                    &error[own]
                ) < 1e-10
            );
            assert!(distance(&filter.taps(), &bank.taps(k)) < 1e-10);
        }
    }
    let (nlms, rls) = (Nlms::default().regularization(0.1), Rls::default().regularization(0.1));
    check::<f64>(nlms);
    check::<f64>(rls);
    check::<Complex64>(nlms);
    check::<Complex64>(rls);
}

fn chunks_threads_and_resets_change_nothing<T: Scalar, M: BankMethod>(method: M) {
    let random = &mut Random::new(2);
    let [input, desired] = [(); 2].map(|()| random.white::<T>(FILTERS * 100, 1.0));
    let mut bank = Bank::new(FILTERS, TAPS, method).unwrap();
    let whole = process(&mut bank, &input, &desired);

    bank.reset();
    let mut threaded = desired.clone();
    bank.process_in_parallel(&input, &desired, &mut threaded).unwrap();
    assert!(threaded == whole);

    bank.reset();
    let frame =
        |signal: &[T], n: usize| signal[n..].iter().step_by(100).copied().collect::<Vec<T>>();
    for n in 0..100 {
        let refusal = bank.process(
            &frame(&input, n),
            &[f64::NAN.convert(); FILTERS],
            &mut [T::zero(); FILTERS],
        );
        assert_eq!(refusal, Err(Error::NonFinite { signal: Signal::Desired, sample: n as u64 }));
        assert!(process(&mut bank, &frame(&input, n), &frame(&desired, n)) == frame(&whole, n));
    }
}

fn each_lane_comes_through_its_own_levels<T: Scalar, M: BankMethod>(method: M) {
    let random = &mut Random::new(3);
    // Each story is 3000 samples, 20,000, and 3000 at unit level. The noise stays 30 dB under that.
    let stories = [[1.0, 1.0], [1.0, 0.0], [1.0, 1e-4], [0.0, 0.0], [1e-4, 1e-4], [1.0, f64::NAN]];
    let scales = [(1.0, 1.0), (1e-12, 1e-12), (1e12, 1e12), (1e-6, 1e6)];
    let (mut input, mut desired, mut plants) = (Vec::new(), Vec::new(), Vec::new());
    for ([first, second], (x, d)) in
        stories.into_iter().flat_map(|story| scales.map(|scale| (story, scale)))
    {
        let mut own = random.white::<T>(3000, first);
        own.extend(if second.is_nan() {
            vec![T::one(); 20_000]
        } else {
            random.white(20_000, second)
        });
        own.extend(random.white::<T>(3000, 1.0));
        let plant = random.plant::<T>(TAPS);
        desired.extend(scaled(&observe(random, &own, &plant, 0.03), d));
        input.extend(scaled(&own, x));
        plants.push((scaled(&plant, d / x), first == 1.0));
    }
    let mut bank = Bank::new(plants.len(), TAPS, method).unwrap();
    let error = process(&mut bank, &input, &desired);
    for (k, (plant, learned)) in plants.iter().enumerate() {
        let last = k * 26_000 + 23_000..(k + 1) * 26_000;
        let burst = peak(&error[last.clone()]) / peak(&desired[last]);
        assert!(burst < if *learned { 0.25 } else { 1.5 }, "lane {k}: {burst}");
        assert!(misalignment_db(&bank.taps(k), plant) < -25.0, "lane {k}");
    }
}

fn a_new_plant_is_learned_after_any_jump_in_level<T: Scalar, M: BankMethod + Copy>(method: M) {
    let levels = [1e-12, 1e-7, 1e-4, 1e-2, 1.0, 1e3, 1e12];
    for (before, after) in levels.into_iter().flat_map(|before| levels.map(|after| (before, after)))
    {
        for gain in [0.1, 2.0, 10.0] {
            let (random, mut bank) = (&mut Random::new(5), Bank::new(1, TAPS, method).unwrap());
            for (len, level, gain) in [(3000, before, 1.0), (16_000, after, gain)] {
                let (input, plant) =
                    (random.white(len, level), scaled(&random.plant::<T>(TAPS), gain));
                process(&mut bank, &input, &observe(random, &input, &plant, 0.01 * level * gain));
                let db = misalignment_db(&bank.taps(0), &plant);
                assert!(db < -25.0, "from {before} to {after}, at gain {gain}: {db}");
            }
        }
    }
}

fn a_signal_may_swell_from_nothing<T: Scalar, M: BankMethod>(method: M) {
    let random = &mut Random::new(6);
    let mut input: Vec<T> =
        (-1700..0).flat_map(|n| random.white(1, 10f64.powf(f64::from(n) / 10.0))).collect();
    input.extend(random.white::<T>(3000, 1.0));
    let (plant, mut bank) = (random.plant(TAPS), Bank::new(1, TAPS, method).unwrap());
    process(&mut bank, &input, &convolve(&input, &plant));
    assert!(misalignment_db(&bank.taps(0), &plant) < -60.0);
}

#[test]
fn noise_that_was_learned_before_speech_swelled_is_dropped() {
    for seed in 0..10 {
        let random = &mut Random::new(seed);
        let (input, plant) = (speech_like::<f32>(random, 40_000), random.plant(16));
        let mut bank = Bank::new(1, 16, Nlms::default()).unwrap();
        process(&mut bank, &input, &observe(random, &input, &plant, 0.3));
        assert!(misalignment_db(&bank.taps(0), &plant) < 0.0, "seed {seed}");
    }
}

#[test]
fn a_long_lane_learns_as_fast_as_a_short_one() {
    for taps in [64, 1000, 4096] {
        let random = &mut Random::new(7);
        let (input, plant) = (random.white::<f32>(12 * taps, 1.0), random.plant(taps));
        let mut bank = Bank::new(1, taps, Nlms::default()).unwrap();
        process(&mut bank, &input, &observe(random, &input, &plant, 0.01));
        assert!(misalignment_db(&bank.taps(0), &plant) < -25.0, "{taps} taps");
    }
}

#[test]
fn rls_lanes_track_band_limited_input() {
    let random = &mut Random::new(4);
    let input: Vec<f32> = (0..30_000).map(|n| (0.3 * f64::from(n)).sin() as f32).collect();
    let mut desired = convolve(&input, &random.plant(8));
    desired[20_000..].iter_mut().for_each(|d| *d = -*d);
    let error = process(&mut Bank::new(1, 8, Rls::default()).unwrap(), &input, &desired);
    assert!(peak(&error[29_000..]) < 1e-2 * peak(&desired));
}
