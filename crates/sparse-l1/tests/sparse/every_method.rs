//! What holds for each method at its defaults.

use adaptive::{Filter, Isa, Method};
use simulate::{Random, Trial, misalignment_db};
use sparse_l1::{Form, Lasso, Nnlms, Proportionate, ZeroAttracting};

use crate::{echo, misalignment, run, trial};

const TAPS: usize = 37;

macro_rules! methods {
    ($($name:ident: $method:expr,)+) => {$(
        mod $name {
            use super::*;
            methods!(@tests $method; learns_at_any_scale, outlives_silence_and_outliers, repeats_itself_and_never_allocates);
        }
    )+};
    (@tests $method:expr; $($test:ident),+) => {$(
        #[test]
        fn $test() {
            super::$test($method);
        }
    )+};
}

methods! {
    lasso: Lasso::default(),
    sparse_lasso: Lasso::sparse(),
    non_negative_lasso: Lasso::default().non_negative(),
    nnlms: Nnlms::non_negative(),
    l1_nnlms: Nnlms::default(),
    plain: Nnlms::default().form(Form::Plain),
    normalized: Nnlms::default().form(Form::Normalized),
    exponential: Nnlms::default().form(Form::Exponential),
    sign_sign: Nnlms::default().form(Form::SignSign),
    pnlms: Proportionate::pnlms(0.01),
    ipnlms: Proportionate::default(),
    za: ZeroAttracting::za(),
    rza: ZeroAttracting::rza(),
    l0: ZeroAttracting::l0(),
}

/// A path that the non-negative methods can match too.
fn scene(delay: usize, gain: f32) -> (Vec<f32>, Trial<f32>) {
    let mut random = Random::new(delay as u64);
    let path: Vec<f32> =
        echo::<f32>(&mut random, TAPS, delay).iter().map(|tap| gain * tap.abs()).collect();
    let trial = trial(&mut random, &path, 0.0, 6000);
    (path, trial)
}

fn learns_at_any_scale(method: impl Method<f32> + Copy) {
    for (level, gain) in [(1.0, 1.0), (1.0, 1e-3), (1.0, 1e3), (1e-9, 1e3), (1e9, 1e-3)] {
        let (path, mut trial) = scene(29, gain);
        trial.input.iter_mut().chain(&mut trial.desired).for_each(|x| *x *= level);
        let distance = misalignment(method, &path, &trial);
        assert!(distance < -20.0, "level {level}, gain {gain}: {distance}");
    }
}

fn outlives_silence_and_outliers(method: impl Method<f32>) {
    let mut filter = Filter::new(TAPS, method).unwrap();
    let silence = Trial { input: vec![0.0; 20_000], desired: vec![0.0; 20_000] };
    let (_, mut spiked) = scene(2, 1.0);
    let unanswered = Trial { input: spiked.input.clone(), desired: vec![0.0; 6000] };
    (spiked.input[2000], spiked.desired[4000]) = (1e4, -1e4);
    let (path, moved) = scene(20, 1.0);
    for part in [&silence, &spiked, &silence, &unanswered, &unanswered, &unanswered, &moved, &moved]
    {
        assert!(run(&mut filter, part).iter().all(|error| error.is_finite()));
        assert!(
            filter.weights().iter().all(|&w| w == 0.0 || w.is_normal()),
            "{:?}",
            filter.weights()
        );
    }
    let distance = misalignment_db(&filter.taps(), &path);
    assert!(distance < -20.0, "{distance}");
}

fn repeats_itself_and_never_allocates(method: impl Method<f32> + Copy) {
    let (path, trial) = scene(5, 1.0);
    for isa in Isa::available() {
        let mut filter = Filter::new(TAPS, method).unwrap();
        filter.set_isa(isa);
        let mut error = run(&mut filter, &trial);
        let (whole, learned) = (error.clone(), filter.taps());
        assert!(misalignment_db(&learned, &path) < -20.0, "{}", isa.name());

        filter.freeze();
        run(&mut filter, &scene(20, 1.0).1);
        assert_eq!(filter.taps(), learned);

        filter.unfreeze();
        let allocations = allocation_counter::measure(|| {
            filter.reset();
            for (n, error) in error.iter_mut().enumerate() {
                *error = filter.step(trial.input[n], trial.desired[n]).unwrap();
            }
        });
        assert_eq!(allocations.count_total, 0);
        assert!(error == whole, "{}", isa.name());
    }
}

#[test]
fn refusals_name_their_cause() {
    fn refusal<T: adaptive::Scalar>(taps: usize, method: impl Method<T>) -> String {
        Filter::new(taps, method).err().unwrap().to_string()
    }
    let messages = [
        refusal::<f32>(4, Nnlms::default().start(0.0)),
        refusal::<f32>(4, Nnlms::default().step_size(3.0)),
        refusal::<f32>(4, Nnlms::default().penalty(f64::NAN)),
        Filter::<f32, _>::new(2, Nnlms::non_negative())
            .unwrap()
            .start_from(&[1.0, -0.5])
            .unwrap_err()
            .to_string(),
        refusal::<adaptive::Complex32>(4, Lasso::default().non_negative()),
        refusal::<f32>(4, Lasso::default().steps(0)),
        refusal::<f32>(100_000, Lasso::default()),
        refusal::<f32>(4, Proportionate::ipnlms(1.0)),
        refusal::<f32>(4, ZeroAttracting::za().attraction(-1.0)),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}
