//! The methods for long filters, against the short ones that they stand for.

use adaptive::{
    Complex32, Complex64, ConjugateGradient, Filter, Lattice, Method, Nlms, Partitioned, Rls,
    Scalar, Store,
};
use simulate::{Random, autoregressive, misalignment_db, power, reduction_db, speech_like};

use crate::{distance, observe, run};

fn lattice_is_rls<T: Scalar>(tolerance: f64) {
    let random = &mut Random::new(1);
    let (input, plant) = (autoregressive(&random.white::<T>(6000, 1.0), &[-0.8]), random.plant(24));
    let desired = observe(random, &input, &plant, 0.1);
    // With no forgetting the two start alike. With it, their starts differ, and fade.
    for (lambda, first) in [(1.0, 0), (0.99, 3000)] {
        let mut lattice =
            Filter::new(24, Lattice::default().forgetting_factor(lambda).regularization(1.0))
                .unwrap();
        let mut rls =
            Filter::new(24, Rls::default().forgetting_factor(lambda).regularization(1.0)).unwrap();
        let errors = [run(&mut lattice, &input, &desired), run(&mut rls, &input, &desired)];
        let gaps = [
            distance(&errors[0][first..], &errors[1][first..]),
            distance(&lattice.taps(), &rls.taps()),
        ];
        println!("{} at {lambda}: {gaps:?}", T::NAME);
        assert!(gaps[0] < tolerance && gaps[1] < tolerance);
    }
}

#[test]
fn the_lattice_gives_the_errors_and_taps_of_rls() {
    lattice_is_rls::<f64>(1e-11);
    lattice_is_rls::<Complex64>(1e-11);
    lattice_is_rls::<f32>(1e-4);
    lattice_is_rls::<Complex32>(1e-4);
}

#[test]
fn the_lattice_stays_sound_for_ten_million_samples_of_speech_and_silence() {
    let random = &mut Random::new(2);
    let (plant, mut filter) =
        (random.plant::<f32>(64), Filter::new(64, Lattice::default()).unwrap());
    for round in 0..100 {
        let mut input = speech_like::<f32>(random, 100_000);
        input[100_000 - 64 - 200 * round..].fill(0.0);
        let desired = observe(random, &input, &plant, if round % 2 == 0 { 1e-3 } else { 0.0 });
        let (error, taps) = (run(&mut filter, &input, &desired), filter.taps());
        let figures = [reduction_db(&desired, &error), -misalignment_db(&taps, &plant)];
        assert!(figures[0] > 40.0 && figures[1] > 20.0, "round {round}: {figures:?}");
    }
}

#[test]
fn the_spectral_store_takes_the_steps_of_the_matrix() {
    let random = &mut Random::new(3);
    let (input, desired) = (random.white::<Complex64>(60, 1.0), random.white(60, 1.0));
    for taps in [9, 17, 40, 100] {
        let [matrix, spectral] = [Store::Matrix, Store::Spectral].map(|store| {
            let mut filter =
                Filter::new(taps, ConjugateGradient::default().regularization(50.0).store(store))
                    .unwrap();
            run(&mut filter, &input[..30], &desired[..30]);
            filter.freeze();
            run(&mut filter, &input[30..40], &desired[30..40]);
            filter.unfreeze();
            run(&mut filter, &input[40..], &desired[40..])
        });
        assert!(distance(&matrix, &spectral) < 1e-8, "{taps} taps");
    }
}

#[test]
fn a_long_cg_filter_takes_memory_in_proportion_to_its_taps() {
    let bytes = |taps| {
        allocation_counter::measure(|| {
            drop(Filter::<f32, _>::new(taps, ConjugateGradient::default()))
        })
        .bytes_max
    };
    assert!(bytes(4096) <= 4 * bytes(1024) + 4096 && bytes(4096) < 1 << 20, "{}", bytes(4096));
}

#[test]
fn the_partitioned_filter_leads_nlms_on_coloured_noise_and_its_kalman_gain_bears_a_talker() {
    fn misalignment(method: impl Method<f32>, talker: f32) -> f64 {
        let random = &mut Random::new(5);
        let (input, plant) =
            (autoregressive(&random.white::<f32>(60_000, 1.0), &[-0.95]), random.plant(500));
        let mut desired = observe(random, &input, &plant, 1e-2);
        desired[58_000..].iter_mut().for_each(|d| *d += talker * random.gaussian::<f32>());
        let mut filter = Filter::new(500, method).unwrap();
        run(&mut filter, &input, &desired);
        misalignment_db(&filter.taps(), &plant)
    }
    let (kalman, fixed) =
        (Partitioned::default(), Partitioned::default().update_every(40).step_size(0.5));
    let figures =
        [misalignment(Nlms::default(), 0.0), misalignment(kalman, 0.0), misalignment(fixed, 0.0)];
    assert!(figures[1].max(figures[2]) < figures[0] - 10.0, "{figures:?}");
    assert!(misalignment(kalman, 1.0) < misalignment(fixed, 1.0) - 6.0);
}

#[test]
fn long_filters_lead_nlms_on_speech() {
    fn left(method: impl Method<f32>) -> f64 {
        let random = &mut Random::new(4);
        let (input, mut room) = (speech_like::<f32>(random, 40_000), random.plant::<f32>(500));
        room.iter_mut().zip(0..).for_each(|(tap, k)| *tap *= 0.99f32.powi(k));
        let desired = observe(random, &input, &room, 1e-3);
        power(&run(&mut Filter::new(500, method).unwrap(), &input, &desired)[10_000..])
    }
    let (cg, nlms) = (ConjugateGradient::default(), left(Nlms::default()));
    let errors = [left(cg), left(cg.update_every(64)), left(Lattice::default())];
    assert!(
        errors.iter().all(|&error| error < nlms / 4.0) && errors[1] < 2.0 * errors[0],
        "{errors:?}, {nlms}"
    );
}
