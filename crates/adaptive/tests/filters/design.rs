//! Theory against simulation.

use adaptive::{Complex64, Design, Filter, Lms, Method, Nlms, Predictable, Rls, Scalar};
use simulate::{Ensemble, Random, autoregressive, decibels, mean_curve, misalignment_db, power};

use crate::{observe, run};

const TAPS: usize = 16;

fn signals<T: Scalar>(random: &mut Random, len: usize, pole: f64) -> (Vec<T>, Vec<T>) {
    let input = autoregressive(&random.white::<T>(len, 1.0), &[-pole]);
    let desired = observe(random, &input, &Random::new(0).plant(TAPS), 0.03);
    (input, desired)
}

fn check<T: Scalar, M: Method<T> + Predictable + Copy + std::fmt::Debug>(
    methods: impl Fn(&Design<T>) -> [M; 2],
) {
    for pole in [0.0, 0.7] {
        let (input, desired) = signals::<T>(&mut Random::new(1), 200_000, pole);
        let design = Design::from_signals(&input, &desired, TAPS).unwrap();
        assert!(misalignment_db(design.taps(), &Random::new(0).plant(TAPS)) < -55.0);
        for method in methods(&design) {
            let forecast = design.forecast(&method).unwrap();
            let error = run(&mut Filter::new(TAPS, method).unwrap(), &input, &desired);
            let gap = decibels(forecast.steady_error() / power(&error[20_000..]));
            println!("{method:?}, {}, pole {pole}: {gap:.2} dB", T::NAME);
            assert!(gap.abs() < 0.5);
        }
        assert!(design.forecast(&Lms::default().step_size(1.1 * design.safe_step())).is_err());
    }
}

#[test]
fn the_steady_error_is_as_forecast() {
    fn all<T: Scalar>() {
        check::<T, _>(|design| [Lms::default(), Lms::default().step_size(design.safe_step())]);
        check::<T, _>(|_| [Nlms::default(), Nlms::default().step_size(1.0)]);
        check::<T, _>(|_| [Rls::default(), Rls::default().forgetting_factor(0.97)]);
    }
    all::<f64>();
    all::<Complex64>();
}

#[test]
fn the_learning_curve_is_as_forecast() {
    fn check(method: impl Method<f64> + Predictable + Copy, first: usize) {
        let (input, desired) = signals::<f64>(&mut Random::new(2), 200_000, 0.5);
        let design = Design::from_signals(&input, &desired, TAPS).unwrap();
        let measured = mean_curve(Ensemble { trials: 200, seed: 3 }.run(|random| {
            let ((input, desired), mut filter) =
                (signals::<f64>(random, 2020, 0.5), Filter::new(TAPS, method).unwrap());
            filter.freeze();
            run(&mut filter, &input[..20], &desired[..20]);
            filter.unfreeze();
            run(&mut filter, &input[20..], &desired[20..]).iter().map(|e| e * e).collect::<Vec<_>>()
        }));
        let forecast: Vec<f64> =
            design.forecast(&method).unwrap().learning_curve().take(2000).collect();
        for (a, b) in forecast[first..].chunks(20).zip(measured[first..].chunks(20)) {
            let gap = decibels(a.iter().sum::<f64>() / b.iter().sum::<f64>());
            assert!(gap.abs() < 1.5, "{gap} from {first}");
        }
    }
    check(Lms::default().step_size(0.003), 0);
    check(Nlms::default().step_size(0.1).regularization(0.0), 0);
    check(Rls::default().regularization(1e-3), 40);
}

#[test]
fn lms_converges_under_the_largest_step_and_not_over_it() {
    let (input, desired) = signals::<f64>(&mut Random::new(4), 50_000, 0.0);
    let largest = Design::from_signals(&input, &desired, TAPS).unwrap().largest_step();
    let fails = |share: f64| {
        let mut filter = Filter::new(TAPS, Lms::default().step_size(share * largest)).unwrap();
        filter.process(&input, &desired, &mut desired.clone()).is_err()
    };
    assert!(!fails(0.7) && fails(1.3));
}
