use adaptive::{Complex32, Complex64 as C, Filter, Nlms, Scalar};
use simulate::{Random, Trial, misalignment_db};
use sparse_l1::Lasso;

use crate::{echo, misalignment, run, trial};

#[test]
fn a_sparse_path_is_found_long_before_nlms_finds_it() {
    let mut random = Random::new(1);
    let path = echo::<Complex32>(&mut random, 128, 40);
    let trial = trial(&mut random, &path, 0.8, 750);
    let nlms = misalignment(Nlms::default(), &path, &trial);
    for lasso in [Lasso::default(), Lasso::sparse()] {
        let distance = misalignment(lasso, &path, &trial);
        assert!(distance < -20.0 && distance < nlms - 10.0, "{distance} against {nlms}");
    }
}

#[test]
fn the_default_is_safe_on_a_dense_path() {
    let mut random = Random::new(2);
    let path = random.plant::<f32>(512);
    for (pole, len) in [(0.8, 3000), (0.8, 16_000), (0.0, 16_000)] {
        let trial = trial(&mut random, &path, pole, len);
        let (lasso, nlms) = (
            misalignment(Lasso::default(), &path, &trial),
            misalignment(Nlms::default(), &path, &trial),
        );
        println!("dense, pole {pole}, {len} samples: lasso {lasso:.1} dB, NLMS {nlms:.1} dB");
        assert!(lasso < nlms + 2.0);
    }
}

/// The batch lasso by proximal gradient steps on the data, which shares nothing with the filter.
fn batch<T: Scalar>(trial: &Trial<T>, taps: usize, gamma: f64, non_negative: bool) -> Vec<C> {
    let [x, d] = [&trial.input, &trial.desired]
        .map(|signal| signal.iter().map(|x| x.convert()).collect::<Vec<C>>());
    let step = 1.0 / (8.0 * x.iter().map(C::norm_sqr).sum::<f64>());
    let mut w = vec![C::ZERO; taps];
    for _ in 0..1000 {
        let y = simulate::convolve(&x, &w);
        for (i, w) in w.iter_mut().enumerate() {
            let z = *w + (i..x.len()).map(|n| (d[n] - y[n]) * x[n - i].conj()).sum::<C>() * step;
            *w = if non_negative && z.re < 0.0 {
                C::ZERO
            } else {
                z * (1.0 - step * gamma / z.norm()).max(0.0)
            };
        }
    }
    w
}

fn agrees_with_the_batch_solution<T: Scalar>(non_negative: bool) {
    let mut random = Random::new(3);
    let path = echo::<T>(&mut random, 24, 9);
    let trial = trial(&mut random, &path, 0.5, 200);
    let lasso = Lasso::default().penalty(10.0).forgetting_factor(1.0).steps(100);
    let mut filter =
        Filter::new(24, if non_negative { lasso.non_negative() } else { lasso }).unwrap();
    run(&mut filter, &trial);
    let (taps, expected): (Vec<C>, _) = (
        filter.taps().iter().map(|w| w.convert()).collect(),
        batch(&trial, 24, 10.0, non_negative),
    );
    let distance = misalignment_db(&taps, &expected);
    println!("{}, non-negative {non_negative}: {distance:.0} dB", T::NAME);
    assert!(distance < -70.0);
    assert!(taps.contains(&C::ZERO));
}

#[test]
fn a_fixed_penalty_gives_the_batch_solution() {
    agrees_with_the_batch_solution::<f32>(false);
    agrees_with_the_batch_solution::<f64>(false);
    agrees_with_the_batch_solution::<f64>(true);
    agrees_with_the_batch_solution::<C>(false);
}
