//! Seeds, scenarios and plots.

use std::assert_matches;

use adaptive::{Complex32, ConjugateGradient, Error, Filter, Lms};
use simulate::plot::{Chart, Curve, svg};
use simulate::{Ensemble, Equalization, Identification, Prediction, Random, Scenario};
use simulate::{decibels, misalignment_db, power};

fn settled_db(taps: usize, scenario: &impl Scenario<f64>) -> f64 {
    let filter = Filter::new(taps, ConjugateGradient::default()).unwrap();
    let curve = Ensemble { trials: 100, seed: 3 }.learning_curve(&filter, scenario, 600).unwrap();
    decibels(curve[400..].iter().sum::<f64>() / 200.0)
}

#[test]
fn an_ensemble_does_not_depend_on_the_thread_count() {
    let curve_with = |threads| {
        let filter = Filter::<Complex32, _>::new(8, ConjugateGradient::default()).unwrap();
        let scenario = Identification { taps: 8, noise_variance: 0.01 };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Ensemble { trials: 150, seed: 9 }.learning_curve(&filter, &scenario, 100))
    };
    let alone = curve_with(1).unwrap();
    for threads in [2, 5, 20] {
        assert_eq!(curve_with(threads).unwrap(), alone);
    }
}

#[test]
fn trials_and_seeds_draw_different_numbers() {
    let draws = |seed| Ensemble { trials: 100, seed }.run(Random::uniform);
    let mut all: Vec<f64> = draws(1).chain(draws(2)).collect();
    all.sort_by(f64::total_cmp);
    all.dedup();
    assert_eq!(all.len(), 200);
}

#[test]
fn a_diverging_trial_fails_the_curve() {
    let filter = Filter::<f64, _>::new(8, Lms::default().step_size(1.0)).unwrap();
    let scenario = Identification { taps: 8, noise_variance: 0.01 };
    let curve = Ensemble { trials: 4, seed: 1 }.learning_curve(&filter, &scenario, 200);
    assert_matches!(curve, Err(Error::UnstableStep { .. }));
}

#[test]
fn noise_has_the_power_asked_for() {
    assert!((power(&Random::new(1).white::<f64>(100_000, 2.0)) - 4.0).abs() < 0.08);
    assert!((power(&Random::new(1).white::<Complex32>(100_000, 2.0)) - 4.0).abs() < 0.08);
}

#[test]
fn each_scenario_settles_on_its_noise() {
    let identification = Identification { taps: 10, noise_variance: 0.01 };
    assert!((settled_db(10, &identification) + 20.0).abs() < 0.5);
    let prediction = Prediction { coefficients: vec![-0.975, 0.95], drive_variance: 0.1 };
    assert!((settled_db(2, &prediction) + 10.0).abs() < 0.5);
    let equalization = Equalization { channel: vec![0.0, 0.5], noise_variance: 1e-4, delay: 3 };
    assert!((settled_db(4, &equalization) - decibels(4e-4)).abs() < 0.5);
}

#[test]
fn misalignment_counts_taps_beyond_the_plant() {
    assert!((misalignment_db(&[2.0, 0.0, 0.2], &[2.0]) + 20.0).abs() < 1e-9);
}

#[test]
fn text_in_a_plot_stays_text() {
    let curves = vec![Curve::indexed("<script>&", [1.0, 2.0])];
    let document = svg(&[Chart { title: "</text>".into(), curves, ..Chart::default() }]);
    assert!(document.contains("&lt;script&gt;&amp;") && document.contains("&lt;/text&gt;"));
    assert!(!document.contains("<script>"));
}

#[test]
fn empty_flat_and_broken_curves_can_be_drawn() {
    for values in [vec![], vec![0.0], vec![1e-30; 3], vec![f64::NAN, f64::INFINITY, 1.0]] {
        let curves = vec![Curve::indexed("curve", values)];
        let document = svg(&[Chart { curves, ..Chart::default() }]);
        assert!(document.ends_with("</svg>\n") && !document.contains("NaN"));
    }
}
