//! Constrained filters and narrowband arrays.

use adaptive::{
    ChangWillson, Complex32, Complex64, ConjugateGradient, Lms, Method, Nlms, Rls, Scalar, Shape,
    SteepestDescent,
};
use constrained::{Array, Beamformer, ConstrainedFilter, Constraints, Error, Fault, Survey, sinr};
use simulate::{Mixture, Random, convolve, decibels, misalignment_db, power};

fn dot<T: Scalar>(a: &[T], b: &[T]) -> Complex64 {
    a.iter().zip(b).map(|(a, b)| a.convert::<Complex64>().conj() * b.convert::<Complex64>()).sum()
}

fn holds_for_a_million_samples<T: Scalar>(method: impl Method<T>) {
    let random = &mut Random::new(1);
    let equations = [(); 3].map(|()| (random.plant::<T>(10), random.symbol::<T>()));
    let constraints = equations.iter().fold(Constraints::new(10), |all, (c, f)| all.with(c, *f));
    let mut filter = ConstrainedFilter::new(10, &constraints, method).unwrap();
    let start = filter.weights();
    let (input, desired) = (random.white::<T>(100_000, 1.0), random.white::<T>(100_000, 1.0));
    let input = convolve(&input, &[1f64.convert(), 0.8.convert()]);
    for _ in 0..10 {
        filter.process(&input, &desired, &mut desired.clone()).unwrap();
    }
    let w = filter.weights();
    assert!(misalignment_db(&w, &start) > -20.0, "the weights have not moved");
    for (column, response) in &equations {
        let gap = (dot(column, &w) - response.convert::<Complex64>()).norm();
        assert!(
            gap < 4.0 * f64::from(f32::EPSILON) * dot(&w, &w).re.sqrt(),
            "{}: {gap:e}",
            T::NAME
        );
    }
}

#[test]
fn the_constraints_hold_after_a_million_single_precision_samples() {
    fn every_solver<T: Scalar>() {
        holds_for_a_million_samples::<T>(ConjugateGradient::default());
        holds_for_a_million_samples::<T>(SteepestDescent::default());
        holds_for_a_million_samples::<T>(Rls::default());
        holds_for_a_million_samples::<T>(ChangWillson::default());
        holds_for_a_million_samples::<T>(Nlms::default());
        holds_for_a_million_samples::<T>(Lms::default());
    }
    every_solver::<f32>();
    every_solver::<Complex32>();
}

#[test]
fn a_plant_that_keeps_the_constraints_is_identified() {
    // Linear phase: the taps are symmetric.
    let plant = [0.1f32, -0.4, 1.0, -0.4, 0.1];
    let symmetric =
        Constraints::new(5).null(&[1.0, 0.0, 0.0, 0.0, -1.0]).null(&[0.0, 1.0, 0.0, -1.0, 0.0]);
    let mut filter = ConstrainedFilter::new(5, &symmetric, ConjugateGradient::default()).unwrap();
    let input = Random::new(2).white(2000, 1.0);
    let mut error = input.clone();
    filter.process(&input, &convolve(&input, &plant), &mut error).unwrap();
    assert!(misalignment_db(&filter.taps(), &plant) < -90.0 && power(&error[1000..]) < 1e-9);

    filter.start_from(&[1.0, 2.0, 3.0, 0.0, 0.0]).unwrap();
    assert!(misalignment_db(&filter.taps(), &[0.5, 1.0, 3.0, 1.0, 0.5]) < -120.0);
}

fn array() -> Array {
    Array::linear(10, 0.5).unwrap()
}

/// A source at 15° with 0 dB SNR at each sensor, and two 20 dB stronger.
fn scene() -> Mixture<Complex32> {
    let source = |bearing, size: f32| {
        array().steering::<Complex32>(bearing, 1.0).iter().map(|a| a * size).collect()
    };
    Mixture {
        signatures: vec![source(15.0, 1.0), source(-20.0, 10.0), source(50.0, 10.0)],
        noise_variance: 1.0,
    }
}

#[test]
fn the_beamformer_nulls_interferers_at_any_level_and_forgives_a_wrong_bearing() {
    for (bearing, level, least_db) in
        [(15.0, 1.0, 9.0), (15.0, 1e-6, 9.0), (15.0, 1e6, 9.0), (16.0, 1.0, 8.0)]
    {
        let (scene, random) = (scene(), &mut Random::new(3));
        let mut beamformer = Beamformer::new(&array(), bearing, 1.0, &[]).unwrap();
        for n in 0..5000 {
            let level = if n < 500 { 0.0 } else { level };
            let snapshot: Vec<Complex32> =
                scene.snapshot(random).0.iter().map(|x| x * level).collect();
            assert!(beamformer.step(&snapshot).unwrap().norm() <= 30.0 * level);
        }
        let w = beamformer.weights();
        assert!((array().gain(&w, bearing, 1.0) - 1.0).abs() < 1e-5);
        let reached = decibels(sinr(&w, &scene.signatures, 0, 1.0));
        assert!(reached > least_db, "{bearing}°, {level}: {reached:.1} dB");
    }
}

#[test]
fn the_beamformer_still_passes_its_bearing_after_an_antenna_dies() {
    let (steering, random) = (array().steering::<Complex32>(15.0, 1.0), &mut Random::new(5));
    let mut beamformer = Beamformer::new(&array(), 15.0, 1.0, &[]).unwrap();
    for n in 0..20_000 {
        let symbol: Complex32 = random.symbol();
        let mut snapshot: Vec<_> = steering.iter().map(|a| a * symbol).collect();
        random.add_noise(&mut snapshot, 0.03);
        if n > 1000 {
            snapshot[3] = Complex32::ZERO;
        }
        let error = (beamformer.step(&snapshot).unwrap() - symbol).norm();
        assert!(n < 10_000 || error < 0.1, "{n}: {error}");
    }
}

#[test]
fn a_null_is_exact_and_streaming_allocates_nothing() {
    let steering = |bearing| array().steering::<Complex32>(bearing, 1.0);
    let constraints = Constraints::new(10).look(&steering(15.0)).null(&steering(-60.0));
    let filter = ConstrainedFilter::new(Shape::regressors(10), &constraints, Rls::default());
    let (mut filter, random) = (filter.unwrap().loading(0.01).unwrap(), &mut Random::new(4));
    let snapshots: Vec<_> = (0..500).map(|_| scene().snapshot(random).0).collect();
    let fresh = filter.clone();
    let counted = allocation_counter::measure(|| {
        snapshots.iter().for_each(|x| _ = filter.output(x).unwrap())
    });
    assert_eq!(counted.count_total, 0);
    assert!(array().gain(&filter.weights(), -60.0, 1.0) < 1e-12);

    filter.reset();
    let outputs = |mut filter: ConstrainedFilter<_, Rls>| {
        snapshots.iter().map(|x| filter.output(x)).collect::<Vec<_>>()
    };
    assert_eq!(outputs(filter), outputs(fresh));
}

#[test]
fn a_survey_finds_the_strongest_source_and_the_bad_channels() {
    let ring: Vec<[f64; 2]> =
        (0..8).map(|k| f64::from(k) * 0.785).map(|a| [0.6 * a.cos(), 0.6 * a.sin()]).collect();
    for (array, bearing) in [(array(), -37.3), (Array::new(&ring).unwrap(), 141.6)] {
        let scene = Mixture::<Complex32> {
            signatures: vec![array.steering(bearing, 1.0)],
            noise_variance: 0.1,
        };
        let (mut survey, random) = (Survey::new(&array), &mut Random::new(5));
        assert_eq!(survey.bearing(1.0), None);
        for _ in 0..2000 {
            let mut x = scene.snapshot(random).0;
            (x[2], x[5]) = (Complex32::new(0.3, 0.0), x[4]);
            survey.add(&x).unwrap();
        }
        assert_eq!(survey.faults(), [Fault::Dead(2), Fault::Copy(5, 4)]);
        assert!((survey.bearing(1.0).unwrap() - bearing).abs() < 0.3);
    }
}

#[test]
fn messages_name_the_cause() {
    let build =
        |constraints: Constraints<f32>| ConstrainedFilter::new(3, &constraints, Nlms::default());
    let refusal = |constraints| build(constraints).map(|_| ()).unwrap_err();
    let one = || Constraints::new(3).look(&[1.0, 2.0, 3.0]);
    let mut filter = build(one()).unwrap();
    let two = Array::linear(2, 0.5).unwrap();
    let errors: [Error; 12] = [
        refusal(one().null(&[2.0, 4.0, 6.0])),
        refusal(Constraints::new(3).look(&[0.0; 3])),
        refusal(one().mute(0).mute(1)),
        refusal(one().null(&[1.0])),
        refusal(one().null(&[1.0, f32::NAN, 0.0])),
        refusal(Constraints::new(2).look(&[1.0, 1.0])),
        filter.clone().loading(-1.0).map(|_| ()).unwrap_err(),
        filter.output(&[f32::NAN]).unwrap_err(),
        Array::new(&[[0.0, 0.0], [f64::NAN, 1.0]]).unwrap_err(),
        Array::linear(usize::MAX, 0.5).unwrap_err(),
        Beamformer::<Complex32>::new(&two, 0.0, 1.0, &[])
            .unwrap()
            .step(&[Complex32::ONE; 3])
            .unwrap_err(),
        Beamformer::<Complex32>::new(&two, 0.0, 1.0, &[Fault::Dead(0)]).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}
