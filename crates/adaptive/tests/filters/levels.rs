//! At their defaults the filters come through what real recordings do to a signal's level.

use adaptive::{Complex64, ConjugateGradient, Filter, Method, Nlms, Rls, Scalar};
use simulate::{Random, convolve, decibels, misalignment_db, power, reduction_db, speech_like};

use crate::{distance, observe, peak, run, scaled};

for_each_filter!(every method:
    silence_keeps_the_taps,
    a_lull_keeps_the_taps,
    a_slow_fade_ends_in_no_burst,
    a_quiet_start_is_forgotten,
    given_taps_outlast_a_quiet_start,
    level_changes_are_followed,
    scale_does_not_matter,
    speech_is_cancelled_through_its_pauses,
    an_unrelated_talker_is_never_made_louder,
    band_limited_input_still_tracks,
);

// The docs name the methods that lose their taps under a long tone, and the signs of the data say little of a pulse.
for_each_filter!([partitioned, block_cg, block_sd, spectral_cg, leaky_lms, sign_error, affine_projection, sliding_window]:
    narrowband_input_leaves_the_taps_sound);
for_each_filter!([lattice, partitioned, fixed_step_partitioned, block_cg, block_sd, spectral_cg, leaky_lms, sign_error,
    affine_projection, sliding_window]: pulses_are_learned_from);

const TAPS: usize = 32;
const NOISE: f64 = 0.03;
/// What every method reaches at that noise, 30 dB down.
const SETTLED_DB: f64 = -30.0;

/// A filter, a plant, and a stream that goes on from one stretch to the next.
struct Rig<T: Scalar, M: Method<T>> {
    filter: Filter<T, M>,
    plant: Vec<T>,
    random: Random,
    recent: Vec<T>,
}

/// The signals of one stretch.
struct Stretch<T> {
    desired: Vec<T>,
    error: Vec<T>,
}

impl<T: Scalar> Stretch<T> {
    fn burst(&self) -> f64 {
        peak(&self.error) / peak(&self.desired)
    }

    fn reduction_db(&self, samples: usize) -> f64 {
        reduction_db(&self.desired[..samples], &self.error[..samples])
    }
}

impl<T: Scalar, M: Method<T>> Rig<T, M> {
    fn new(method: M, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let (filter, plant) = (Filter::new(TAPS, method).unwrap(), random.plant(TAPS));
        Self { filter, plant, random, recent: vec![T::zero(); TAPS] }
    }

    fn settled(method: M, seed: u64) -> Self {
        let mut rig = Self::new(method, seed);
        rig.white(4000, 1.0, NOISE);
        rig
    }

    fn feed(&mut self, input: &[T], noise: f64) -> Stretch<T> {
        self.recent.extend(input);
        let desired = observe(&mut self.random, &self.recent, &self.plant, noise).split_off(TAPS);
        self.recent.drain(..input.len());
        Stretch { error: run(&mut self.filter, input, &desired), desired }
    }

    fn white(&mut self, len: usize, rms: f64, noise: f64) -> Stretch<T> {
        let input = self.random.white(len, rms);
        self.feed(&input, noise)
    }

    fn misalignment_db(&self) -> f64 {
        misalignment_db(&self.filter.taps(), &self.plant)
    }

    #[track_caller]
    fn assert_below(&self, limit_db: f64, case: impl std::fmt::Debug) {
        assert!(self.misalignment_db() < limit_db, "{case:?}: {:.1} dB", self.misalignment_db());
    }
}

fn tone<T: Scalar>(len: usize, radians: f64) -> Vec<T> {
    (0..len).map(|n| Complex64::from_polar(1.0, radians * n as f64).convert()).collect()
}

fn silence_keeps_the_taps<T: Scalar, M: Method<T> + Copy>(method: M) {
    for noise in [0.0, NOISE] {
        let mut rig = Rig::new(method, 1);
        rig.white(5000, 0.0, noise);
        rig.white(4000, 1.0, NOISE);
        rig.white(100_000, 0.0, noise);
        rig.assert_below(SETTLED_DB + 3.0, noise);
        assert!(rig.white(400, 1.0, NOISE).reduction_db(400) > 25.0);
    }
}

fn a_lull_keeps_the_taps<T: Scalar, M: Method<T> + Copy>(method: M) {
    // A hold begins a period into a lull. When the input is just below the noise, that period
    // costs NLMS the most.
    for (seed, rms, kept_db) in [(0, 1e-2, 15.0), (1, 1e-3, 20.0), (2, 1e-4, 20.0), (3, 1e-7, 20.0)]
    {
        let mut rig = Rig::settled(method, seed);
        rig.white(100_000, rms, NOISE);
        rig.assert_below(-kept_db, rms);
        assert!(rig.white(4000, 1.0, NOISE).reduction_db(400) > 20.0, "{rms}");
        rig.assert_below(SETTLED_DB, rms);
    }
}

fn a_slow_fade_ends_in_no_burst<T: Scalar, M: Method<T>>(method: M) {
    let mut rig = Rig::settled(method, 2);
    for step in 0..80 {
        rig.white(1000, 10f64.powf(-f64::from(step) / 20.0), NOISE);
    }
    assert!(rig.white(4000, 1.0, NOISE).burst() < 1.0);
    rig.assert_below(SETTLED_DB, "after the fade");
}

fn narrowband_input_leaves_the_taps_sound<T: Scalar, M: Method<T> + Copy>(method: M) {
    for radians in [0.0, 0.3] {
        let mut rig = Rig::settled(method, 3);
        assert!(rig.feed(&tone(100_000, radians), NOISE).error.iter().all(|e| peak(&[*e]) < 0.3));
        rig.assert_below(-20.0, radians);
        assert!(rig.white(4000, 1.0, NOISE).burst() < 0.5, "{radians}");
        rig.assert_below(SETTLED_DB, radians);

        let mut rig = Rig::new(method, 4);
        rig.feed(&tone(20_000, radians), NOISE);
        assert!(rig.white(4000, 1.0, NOISE).burst() < 1.5, "{radians} from the start");
        rig.assert_below(SETTLED_DB, radians);
    }
}

fn a_quiet_start_is_forgotten<T: Scalar, M: Method<T> + Copy>(method: M) {
    for seed in 0..8 {
        for (len, rms) in [(0, 1.0), (50, 1e-3), (3000, 1e-3), (3000, 1e-6)] {
            let mut rig = Rig::new(method, seed);
            rig.white(len, rms, NOISE);
            assert!(rig.white(1500, 1.0, NOISE).burst() < 1.5, "{len} at {rms}, seed {seed}");
            rig.assert_below(SETTLED_DB, (len, rms, seed));
        }
    }
}

fn given_taps_outlast_a_quiet_start<T: Scalar, M: Method<T>>(method: M) {
    let mut rig = Rig::new(method, 5);
    rig.filter.start_from(&rig.plant).unwrap();
    rig.white(5000, 1e-3, NOISE);
    assert!(rig.white(400, 1.0, NOISE).reduction_db(400) > 20.0);
}

fn level_changes_are_followed<T: Scalar, M: Method<T> + Copy>(method: M) {
    // The factors on the input and on the plant, which is replaced; the noise follows the output.
    let changes = [(1e-3, 1.0), (1e4, 1.0), (1.0, 30.0), (1.0, 1e-2), (1e-2, 1e2), (1e3, 1e-3)];
    for (input, gain) in changes {
        let mut rig = Rig::settled(method, 6);
        rig.plant = scaled(&rig.random.plant::<T>(TAPS), gain);
        let stretch = rig.white(15_000, input, NOISE * input * gain);
        assert!(peak(&stretch.error) < 3.0 * peak(&stretch.desired).max(4.0), "{input}, {gain}");
        rig.assert_below(SETTLED_DB, (input, gain));
    }
}

fn scale_does_not_matter<T: Scalar, M: Method<T> + Copy>(method: M) {
    let random = &mut Random::new(7);
    let (input, plant) = (random.white::<T>(3000, 1.0), random.plant(TAPS));
    let desired = observe(random, &input, &plant, NOISE);
    let at_scale = |x: f64, d: f64| {
        let mut filter = Filter::new(TAPS, method).unwrap();
        let error = run(&mut filter, &scaled(&input, x), &scaled(&desired, d));
        (scaled(&error, 1.0 / d), scaled(&filter.taps(), x / d))
    };
    for (x, d) in
        [(1e-15, 1e-15), (1e15, 1e15), (1e-15, 1.0), (1.0, 1e-15), (1e15, 1.0), (1e-9, 1e9)]
    {
        let (error, taps) = at_scale(x, d);
        assert!(misalignment_db(&taps, &plant) < SETTLED_DB, "{x}, {d}");
        assert!(peak(&error) < 1.5 * peak(&desired), "{x}, {d}");
    }
    // Powers of two change no rounding. (An even one: RLS takes a square root.)
    assert!(at_scale(2f64.powi(-20), 2f64.powi(15)) == at_scale(1.0, 1.0));
}

fn speech_is_cancelled_through_its_pauses<T: Scalar, M: Method<T> + Copy>(method: M) {
    for seed in 0..3 {
        let mut rig = Rig::new(method, seed);
        let speech = speech_like(&mut rig.random, 48_000);
        let Stretch { desired, error } = rig.feed(&speech, NOISE);
        let seconds = desired.chunks(8000).zip(error.chunks(8000));
        let reductions: Vec<f64> = seconds.map(|(d, e)| reduction_db(d, e)).collect();
        assert!(reductions.iter().all(|&db| db > 10.0), "seed {seed}: {reductions:?}");
    }
}

fn an_unrelated_talker_is_never_made_louder<T: Scalar, M: Method<T> + Copy>(method: M) {
    for seed in 0..3 {
        let random = &mut Random::new(seed);
        let (far, near) = (speech_like::<T>(random, 64_000), speech_like::<T>(random, 64_000));
        let error = run(&mut Filter::new(TAPS, method).unwrap(), &far, &near);
        for (d, e) in near.chunks(16_000).zip(error.chunks(16_000)) {
            assert!(reduction_db(d, e) > -1.0, "seed {seed}: {}", reduction_db(d, e));
        }
    }
}

/// Like a heartbeat: all that the input has to teach comes in moments shorter than a period.
fn pulses_are_learned_from<T: Scalar, M: Method<T>>(method: M) {
    let mut rig = Rig::new(method, 13);
    for _ in 0..60 {
        rig.white(6, 1.0, NOISE);
        rig.white(293, 1e-3, NOISE);
    }
    rig.assert_below(-20.0, "pulses");
}

fn band_limited_input_still_tracks<T: Scalar, M: Method<T>>(method: M) {
    let mut rig = Rig::new(method, 8);
    let mut input = rig.random.white::<T>(60_000, 1.0);
    for _ in 0..12 {
        input = convolve(&input, &[0.5.convert(); 2]);
    }
    rig.feed(&input[..50_000], 1e-3);
    rig.plant = rig.random.plant(TAPS);
    rig.feed(&input[50_000..58_000], 1e-3);
    assert!(rig.feed(&input[58_000..], 1e-3).reduction_db(2000) > 20.0);
}

fn rls_outlasts_a_long_silence<T: Scalar>() {
    let random = &mut Random::new(9);
    let (mut input, plant) = (vec![T::zero(); 400_000], random.plant(8));
    input.extend(random.white::<T>(500, 1.0));
    let mut filter = Filter::new(8, Rls::default().forgetting_factor(0.998)).unwrap();
    run(&mut filter, &input, &convolve(&input, &plant));
    assert!(distance(&filter.taps(), &plant) < 1e-3);
}

fn rls_outlasts_a_long_tone<T: Scalar>() {
    let input = tone::<T>(1_000_000, 0.2);
    let desired = convolve(&input, &Random::new(10).plant(16));
    let mut filter = Filter::new(16, Rls::default().forgetting_factor(0.9)).unwrap();
    let error = run(&mut filter, &input, &desired);
    assert!(peak(&error[1000..]) < 1e-3 * peak(&desired[1000..]));
}

#[test]
fn rls_outlasts_what_overflows_the_textbook_form() {
    rls_outlasts_a_long_silence::<f32>();
    rls_outlasts_a_long_silence::<f64>();
    rls_outlasts_a_long_tone::<f32>();
    rls_outlasts_a_long_tone::<f64>();
}

#[test]
fn conjugate_gradients_lead_nlms_from_the_first_word() {
    for seed in 0..4 {
        let random = &mut Random::new(seed);
        let mut input = random.white::<f32>(2000, 0.01);
        input.extend(speech_like::<f32>(random, 8000));
        let echo = convolve(&input, &random.plant(64));
        let noise = random.white::<f32>(input.len(), NOISE);
        let desired: Vec<f32> = echo.iter().zip(&noise).map(|(echo, noise)| echo + noise).collect();
        let echo_left = |error: Vec<f32>| {
            power(&error.iter().zip(&noise).map(|(e, noise)| e - noise).collect::<Vec<_>>()[2000..])
        };
        let cg = run(&mut Filter::new(64, ConjugateGradient::default()).unwrap(), &input, &desired);
        let nlms = run(&mut Filter::new(64, Nlms::default()).unwrap(), &input, &desired);
        let lead = decibels(echo_left(nlms) / echo_left(cg));
        assert!(lead > 10.0, "seed {seed}: {lead:.1} dB");
    }
}

#[test]
fn damping_leaves_a_clean_signal_with_no_bias() {
    let random = &mut Random::new(14);
    let (input, plant) = (random.white::<f64>(1000, 1.0), random.plant(128));
    let mut filter = Filter::new(128, ConjugateGradient::default()).unwrap();
    run(&mut filter, &input, &convolve(&input, &plant));
    assert!(misalignment_db(&filter.taps(), &plant) < -65.0);
}

#[test]
fn nlms_does_not_learn_the_noise_under_a_faint_far_end() {
    let random = &mut Random::new(11);
    let levels = [(16_000, 0.1), (32_000, 1e-4), (400, 0.1)];
    let input: Vec<f32> = levels.iter().flat_map(|&(len, rms)| random.white(len, rms)).collect();
    let plant = random.plant(64);
    let desired = observe(random, &input, &plant, 3e-3);
    let error = run(&mut Filter::new(128, Nlms::default()).unwrap(), &input, &desired);
    assert!(reduction_db(&desired[48_000..], &error[48_000..]) > 20.0);
}

#[test]
fn a_filter_that_works_again_is_heard_at_once_though_the_signals_are_now_quiet() {
    let mut rig = Rig::<f32, _>::settled(ConjugateGradient::default(), 15);
    rig.plant = scaled(&rig.plant, -1.0);
    rig.white(100, 1.0, NOISE);
    rig.white(12_000, 1e-3, 1e-3 * NOISE);
    assert!(rig.white(400, 1e-3, 1e-3 * NOISE).reduction_db(400) > 25.0);
}

#[test]
fn a_loud_lull_does_not_hide_a_later_change_of_level() {
    let mut rig = Rig::<f32, _>::settled(Nlms::default(), 16);
    rig.white(2000, 0.1, 1.0);
    rig.plant = scaled(&rig.random.plant::<f32>(TAPS), 100.0);
    rig.white(40_000, 1e-5, 1e-3 * NOISE);
    rig.assert_below(SETTLED_DB, "at the new level");
}

/// As a syllable ends, the regressor still holds sound that is far louder than the newest input.
#[test]
fn the_pauses_of_noisy_speech_keep_the_taps() {
    for (taps, seed) in
        [16, 128, 1024].into_iter().flat_map(|taps| (0..5).map(move |seed| (taps, seed)))
    {
        let random = &mut Random::new(seed);
        let (input, plant) = (speech_like::<f32>(random, 120_000), random.plant(taps));
        let desired = observe(random, &input, &plant, 0.3);
        let mut filter = Filter::new(taps, Nlms::default()).unwrap();
        for (part, (x, d)) in input.chunks(500).zip(desired.chunks(500)).enumerate() {
            run(&mut filter, x, d);
            let db = misalignment_db(&filter.taps(), &plant);
            assert!(part < 40 || db < 3.0, "{taps} taps, seed {seed}, part {part}: {db}");
        }
    }
}

#[test]
fn sliding_energy_does_not_go_stale_after_a_loud_passage() {
    let random = &mut Random::new(12);
    let mut input = speech_like::<f32>(random, 20_000);
    input.extend([0.0; 1000]);
    input.extend(random.white::<f32>(12_000, 1e-6));
    let plants = [random.plant(256), random.plant(256)];
    let mut desired = convolve(&input, &plants[0]);
    desired[21_000..].copy_from_slice(&convolve(&input[21_000..], &plants[1]));
    let mut filter = Filter::new(256, Nlms::default().step_size(1.0).regularization(0.0)).unwrap();
    let error = run(&mut filter, &input, &desired);
    assert_eq!(peak(&error[20_256..21_000]), 0.0);
    assert!(misalignment_db(&filter.taps(), &plants[1]) < -80.0);
}
