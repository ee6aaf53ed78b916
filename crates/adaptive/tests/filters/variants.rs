//! The LMS variants, affine projection and the sliding window, against their definitions.

use adaptive::{AffineProjection, Complex64 as C, Filter, Lms, Nlms, Scalar, Sign, SlidingWindow};
use core_linalg::Matrix;
use core_linalg::kernels::dot;
use simulate::{Random, autoregressive, convolve, misalignment_db};

use crate::{distance, observe, run};

fn regressor(input: &[C], n: usize, taps: usize) -> Vec<C> {
    (0..taps).map(|k| n.checked_sub(k).map_or(C::ZERO, |n| input[n])).collect()
}

#[test]
fn leaks_and_signs_give_the_values_worked_by_hand() {
    let lms = Lms::default().step_size(0.5);
    for (method, taps) in [
        (lms.leakage(0.5), [1.5 - 13.5, -9.0]),
        (lms.sign(Sign::Error), [-0.5, -1.0]),
        (lms.sign(Sign::Data), [1.5 - 2.25, -2.25]),
        (lms.sign(Sign::Both), [0.0, -0.5]),
    ] {
        let mut filter = Filter::new(2, method).unwrap();
        run(&mut filter, &[2.0, 3.0], &[3.0, 0.0]);
        assert_eq!(filter.taps(), taps, "{method:?}");
    }
}

#[test]
fn sign_error_lms_shrugs_off_impulses() {
    let random = &mut Random::new(1);
    let (input, plant) = (random.white::<f32>(10_000, 1.0), random.plant(16));
    let mut desired = observe(random, &input, &plant, 0.01);
    desired.iter_mut().step_by(97).skip(1).for_each(|d| *d += 3.0);
    let mut signed = Filter::new(16, Lms::default().sign(Sign::Error)).unwrap();
    let mut plain = Filter::new(16, Lms::default()).unwrap();
    run(&mut signed, &input, &desired);
    run(&mut plain, &input, &desired);
    assert!(
        misalignment_db(&signed.taps(), &plant) < misalignment_db(&plain.taps(), &plant) - 20.0
    );
}

#[test]
fn affine_projection_is_its_equation() {
    let random = &mut Random::new(2);
    let (input, desired) = (random.white::<C>(50, 1.0), random.white::<C>(50, 1.0));
    let mut filter =
        Filter::new(6, AffineProjection::default().order(3).step_size(0.7).regularization(0.1))
            .unwrap();
    let mut w = vec![C::ZERO; 6];
    for n in 0..50 {
        let x: Vec<Vec<C>> = (0..3.min(n + 1)).map(|k| regressor(&input, n - k, 6)).collect();
        let errors: Vec<C> =
            (0..x.len()).map(|k| (desired[n - k] - dot(&w, &x[k])).conj()).collect();
        let gram =
            Matrix::from_fn(x.len(), |i, j| dot(&x[i], &x[j]) + if i == j { 0.1 } else { 0.0 });
        for (x, a) in x.iter().zip(gram.solve_positive_definite(&errors).unwrap()) {
            w.iter_mut().zip(x).for_each(|(w, x)| *w += 0.7 * a * x);
        }
        filter.step(input[n], desired[n]).unwrap();
        assert!(distance(&filter.weights(), &w) < 1e-12, "{n}");
    }
}

#[test]
fn affine_projection_leads_nlms_on_coloured_input() {
    let random = &mut Random::new(3);
    let (input, plant) =
        (autoregressive(&random.white::<f32>(3000, 1.0), &[-0.95]), random.plant(64));
    let desired = observe(random, &input, &plant, 1e-3);
    let mut projection = Filter::new(64, AffineProjection::default()).unwrap();
    let mut nlms = Filter::new(64, Nlms::default()).unwrap();
    run(&mut projection, &input, &desired);
    run(&mut nlms, &input, &desired);
    assert!(
        misalignment_db(&projection.taps(), &plant) < misalignment_db(&nlms.taps(), &plant) - 30.0
    );
}

#[test]
fn the_sliding_window_holds_the_least_squares_weights_of_its_samples() {
    let random = &mut Random::new(4);
    let (input, desired) = (random.white::<C>(300, 1.0), random.white::<C>(300, 1.0));
    let mut filter =
        Filter::new(4, SlidingWindow::default().length(25).regularization(0.5)).unwrap();
    for n in 0..300usize {
        filter.step(input[n], desired[n]).unwrap();
        let rows: Vec<(Vec<C>, C)> =
            (n.saturating_sub(24)..=n).map(|k| (regressor(&input, k, 4), desired[k])).collect();
        let r = Matrix::from_fn(4, |i, j| {
            rows.iter().map(|(x, _)| x[i] * x[j].conj()).sum::<C>() + if i == j { 0.5 } else { 0.0 }
        });
        let b: Vec<C> =
            (0..4).map(|i| rows.iter().map(|(x, d)| x[i] * Scalar::conj(*d)).sum()).collect();
        assert!(
            distance(&filter.weights(), &r.solve_positive_definite(&b).unwrap()) < 1e-10,
            "{n}"
        );
    }
}

#[test]
fn the_sliding_window_forgets_a_change_after_its_length_however_long_it_has_run() {
    let random = &mut Random::new(5);
    let (input, plants) = (random.white::<f32>(1_000_230, 1.0), [random.plant(8), random.plant(8)]);
    let [mut desired, later] = plants.each_ref().map(|plant| convolve(&input, plant));
    desired[1_000_030..].copy_from_slice(&later[1_000_030..]);
    let mut filter = Filter::new(8, SlidingWindow::default().length(200)).unwrap();
    run(&mut filter, &input, &desired);
    assert!(misalignment_db(&filter.taps(), &plants[1]) < -60.0);
}
