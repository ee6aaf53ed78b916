//! Bad input gives an error that names the cause, and loses nothing.

use std::assert_matches;

use adaptive::{
    AffineProjection, Bank, ConjugateGradient, Design, Error, Filter, FilteredX, Lattice, Lms,
    Method, Nlms, Partitioned, Rls, Scalar, Shape, Signal, SlidingWindow, Store,
};
use num_traits::Float;
use simulate::{Random, convolve, misalignment_db};

use crate::{distance, peak, run};

for_each_filter!(every method: a_sample_that_is_not_finite_never_enters_the_state);

fn a_sample_that_is_not_finite_never_enters_the_state<T: Scalar, M: Method<T> + Copy>(method: M) {
    let random = &mut Random::new(1);
    let input = random.white::<T>(400, 1.0);
    let desired = convolve(&input, &random.plant(8));
    let clean = run(&mut Filter::new(8, method).unwrap(), &input, &desired);

    for signal in [Signal::Input, Signal::Desired] {
        for bad in [Float::nan(), Float::infinity(), Float::neg_infinity()] {
            let (mut x, mut d, mut error) = (input.clone(), desired.clone(), input.clone());
            let spoiled = if signal == Signal::Input { &mut x[205] } else { &mut d[205] };
            *spoiled =
                if T::IS_COMPLEX { T::from_parts(spoiled.re(), bad) } else { T::from_real(bad) };
            let mut filter = Filter::new(8, method).unwrap();
            let refusal = Error::NonFinite { signal, sample: 205 };
            assert_eq!(filter.process(&x, &d, &mut error), Err(refusal.clone()));
            assert_eq!(filter.step(x[205], d[205]), Err(refusal));
            assert_eq!(peak(&error[205..]), 0.0);

            filter.process(&input[205..], &desired[205..], &mut error[205..]).unwrap();
            assert!(distance(&error, &clean) < 1e-4);
        }
    }
}

#[test]
fn an_unstable_step_is_answered_with_one_that_works() {
    let random = &mut Random::new(2);
    let (input, plant) = (random.white::<f32>(20_000, 3.0), random.plant(32));
    let (desired, mut error) = (convolve(&input, &plant), input.clone());
    for step_size in [0.01, 1.0, 1e30] {
        let mut filter = Filter::new(32, Lms::default().step_size(step_size)).unwrap();
        let failure = filter.process(&input, &desired, &mut error).unwrap_err();
        let Error::UnstableStep { sample, stable_step, .. } = failure else { panic!("{failure}") };
        assert_eq!(sample, filter.position());
        assert!(error.iter().all(|e| e.abs() < 1e3) && peak(&filter.taps()) == 0.0);

        if sample > 32 {
            let mut filter = Filter::new(32, Lms::default().step_size(stable_step)).unwrap();
            run(&mut filter, &input, &desired);
            assert!(misalignment_db(&filter.taps(), &plant) < -60.0);
        }
    }
}

#[test]
fn weights_beyond_the_precision_are_an_error_and_not_infinity() {
    let mut filter = Filter::<f32, _>::new(4, Nlms::default()).unwrap();
    let result = filter.process(&[1e-18], &[1e15], &mut [0.0]);
    assert_matches!(result, Err(Error::Diverged { .. }));
    assert_eq!(filter.taps(), [0.0; 4]);
}

#[test]
fn messages_name_the_cause() {
    fn refusal(shape: impl Into<Shape>, method: impl Method<f32>) -> Error {
        Filter::new(shape, method).map(|_| ()).unwrap_err()
    }
    let cg = ConjugateGradient::default();
    let mut filter = Filter::<f32, _>::new(2, Lms::default().step_size(50.0)).unwrap();
    let errors = [
        refusal(0, cg),
        refusal(usize::MAX, Nlms::default()),
        refusal(Shape { taps: 4, channels: 0 }, cg),
        refusal(Shape { taps: 1 << 20, channels: 1 << 20 }, Nlms::default()),
        refusal(Shape { taps: 50_000, channels: 2 }, cg),
        refusal(100_000, Lattice::default()),
        refusal(4096, SlidingWindow::default()),
        refusal(8, SlidingWindow::default().length(8)),
        refusal(Shape::regressors(4), Lattice::default()),
        refusal(Shape { taps: 4, channels: 2 }, Partitioned::default()),
        refusal(64, Lattice::default().forgetting_factor(0.9)),
        refusal(64, cg.store(Store::Spectral).forgetting_factor(0.9)),
        refusal(4, cg.update_every(0)),
        refusal(4, Partitioned::default().update_every(0)),
        refusal(4, AffineProjection::default().order(0)),
        refusal(4, Lms::default().leakage(f64::NAN)),
        Bank::<f32>::new(1000, 1000, Rls::default()).unwrap_err(),
        FilteredX::<f32, _>::new(4, &[0.0], cg).map(drop).unwrap_err(),
        Design::from_correlations(&[1.0, 2.0], &[0.0; 2], 1.0).unwrap_err(),
        refusal(100_000, Rls::default()),
        refusal(4, cg.forgetting_factor(f64::NAN)),
        refusal(4, cg.forgetting_factor(1.01)),
        refusal(4, cg.regularization(-1.0)),
        refusal(4, cg.regularization(f64::INFINITY)),
        refusal(4, Rls::default().regularization(0.0)),
        refusal(4, Nlms::default().step_size(2.0)),
        refusal(4, Nlms::default().step_size(f64::NAN)),
        refusal(4, Nlms::default().regularization(f64::NAN)),
        refusal(4, Lms::default().step_size(0.0)),
        refusal(4, Lms::default().step_size(1e300)),
        filter.start_from(&[1.0]).unwrap_err(),
        filter.start_from(&[1.0, f32::NAN]).unwrap_err(),
        filter.set_gain(f32::NAN).unwrap_err(),
        filter.step_frame(&[1.0, 2.0], 0.0).unwrap_err(),
        filter.process(&[1.0], &[1.0, 2.0], &mut [0.0; 2]).unwrap_err(),
        filter.process(&[1.0], &[1.0], &mut []).unwrap_err(),
        filter.step(f32::NAN, 0.0).unwrap_err(),
        filter.step(0.0, 1e30).unwrap_err(),
        filter.process(&[1.0; 9], &[1.0; 9], &mut [0.0; 9]).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}
