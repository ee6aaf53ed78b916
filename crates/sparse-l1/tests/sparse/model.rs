use sparse_l1::{Model, Recursion};

fn model() -> Model {
    Model {
        autocorrelation: vec![1.0, 0.5],
        noise_variance: 0.01,
        jitter_variance: 0.0,
        step_size: 0.005,
        penalty: 0.06,
        start: 0.1,
    }
}

#[test]
fn the_mean_settles_on_the_lasso_solution() {
    // Both taps are active, so R·(plant − w) = λ·sign(w).
    for recursion in [Recursion::Covariance, Recursion::Paper] {
        let forecast = model().forecast(recursion, 20_000, |_| vec![0.5, -0.4]).unwrap();
        let w = &forecast.mean_weights[19_999];
        assert!((w[0] - 0.38).abs() < 1e-3 && (w[1] + 0.28).abs() < 1e-3, "{w:?}");
    }
}

#[test]
fn refusals_name_their_cause() {
    let refusal = |model: Model, plant: &[f64]| {
        model.forecast(Recursion::default(), 100, |_| plant.to_vec()).unwrap_err().to_string()
    };
    let messages = [
        refusal(model(), &[1.0]),
        refusal(model(), &[1.0, f64::NAN]),
        refusal(Model { start: 0.0, ..model() }, &[1.0, 0.0]),
        refusal(Model { autocorrelation: vec![1.0, 2.0], ..model() }, &[1.0, 0.0]),
        refusal(Model { step_size: 50.0, ..model() }, &[1.0, 0.0]),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}
