use adaptive::{Filter, Nlms};
use simulate::{Random, misalignment_db};
use sparse_l1::{Form, Nnlms, Proportionate};

use crate::{echo, misalignment, run, trial};

/// The samples needed to come within 20 dB of a new path, after `age` samples of an old one.
fn recovery(age: usize) -> usize {
    let (mut random, mut filter) =
        (Random::new(4), Filter::<f32, _>::new(64, Nnlms::default()).unwrap());
    let (old, new) = (echo(&mut random, 64, 5), echo(&mut random, 64, 40));
    let after = trial(&mut random, &new, 0.0, 20_000);
    run(&mut filter, &trial(&mut random, &old, 0.0, age));
    let recovered = |(&x, &d)| {
        filter.step(x, d).unwrap();
        misalignment_db(&filter.weights(), &new) < -20.0
    };
    after.input.iter().zip(&after.desired).position(recovered).unwrap()
}

#[test]
fn idle_taps_stay_alive() {
    let (young, old) = (recovery(10_000), recovery(1_000_000));
    println!("recovery: {young} samples after 1e4, {old} after 1e6");
    assert!(old <= 2 * young);
}

#[test]
fn the_printed_form_is_the_papers_update() {
    let mut random = Random::new(5);
    let path = echo::<f64>(&mut random, 11, 2);
    let trial = trial(&mut random, &path, 0.5, 500);
    let errors = run(&mut Filter::new(11, Nnlms::default().form(Form::Printed)).unwrap(), &trial);
    let (mut p, mut q, mut x) = ([0.1; 11], [0.1; 11], [0.0; 11]);
    for (n, error) in errors.iter().enumerate() {
        x.rotate_right(1);
        x[0] = trial.input[n];
        let e = trial.desired[n] - (0..11).map(|i| (p[i] - q[i]) * x[i]).sum::<f64>();
        assert!((e - error).abs() < 1e-12, "sample {n}");
        for i in 0..11 {
            p[i] += 0.005 * p[i] * (e * x[i] - 0.06);
            q[i] += 0.005 * q[i] * (-e * x[i] - 0.06);
        }
    }
}

#[test]
fn steps_in_proportion_find_a_sparse_path_before_nlms() {
    let mut random = Random::new(6);
    let path = echo::<f32>(&mut random, 512, 100);
    let trial = trial(&mut random, &path, 0.8, 3000);
    let limit = misalignment(Nlms::default(), &path, &trial) - 10.0;
    assert!(misalignment(Nnlms::default(), &path, &trial) < limit);
    assert!(misalignment(Proportionate::default(), &path, &trial) < limit);
    assert!(misalignment(Proportionate::pnlms(0.01), &path, &trial) < limit);
}
