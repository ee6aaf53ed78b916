//! Tap order, conjugation and the meaning of the error: where libraries surprise their users.

use adaptive::{Complex32, Complex64, Filter, Lms, Method, Real, Scalar};
use num_traits::Float;
use simulate::{Random, convolve};

use crate::{distance, run, scaled};

for_each_method!([f64], [cg, sd, rls, nlms, lms]: real_data_gives_the_same_taps_in_complex_types);
for_each_filter!([lattice, partitioned, block_cg, spectral_cg, affine_projection, sliding_window]: taps_come_in_convolution_order);

fn taps_come_in_convolution_order<T: Scalar, M: Method<T>>(method: M) {
    let plant =
        [(1.0, 0.0), (0.5, 0.3), (-0.25, -0.2)].map(|(re, im)| Complex64::new(re, im).convert());
    let input = Random::new(1).white::<T>(10_000, 1.0);
    let rounding = 100.0 * T::Real::epsilon().wide();
    let mut filter = Filter::new(3, method).unwrap();
    run(&mut filter, &input[..9000], &convolve(&input, &plant)[..9000]);
    assert!(distance(&filter.taps(), &plant) < rounding.max(1e-12));
    assert_eq!(filter.weights()[1], filter.taps()[1].conj());

    filter.freeze();
    let output = scaled(&run(&mut filter, &input[9000..], &[T::zero(); 1000]), -1.0);
    assert!(distance(&output, &convolve(&input, &filter.taps())[9000..]) < rounding);
}

fn real_data_gives_the_same_taps_in_complex_types<T, M>(method: M)
where
    T: Scalar,
    M: Method<T> + Method<Complex64> + Method<Complex32> + Copy,
{
    fn learn<T: Scalar>(method: impl Method<T>) -> Vec<Complex64> {
        let random = &mut Random::new(2);
        let (input, plant) = (random.white::<f64>(1000, 1.0), random.plant(6));
        let desired = crate::observe(random, &input, &plant, 0.01);
        let cast = |signal: &[f64]| signal.iter().map(|x| x.convert()).collect::<Vec<T>>();
        let mut filter = Filter::new(6, method).unwrap();
        run(&mut filter, &cast(&input), &cast(&desired));
        filter.taps().iter().map(|tap| tap.convert()).collect()
    }
    // The paths of the CLF methods are sensitive to rounding, though their errors are not.
    assert!(distance(&learn::<T>(method), &learn::<Complex64>(method)) < 1e-4);
    assert!(distance(&learn::<T>(method), &learn::<Complex32>(method)) < 1e-3);
}

#[test]
fn complex_lms_finds_the_unconjugated_channel() {
    let channel = [Complex64::ONE, Complex64::new(0.4, 0.3), Complex64::new(0.0, -0.2)];
    let mut random = Random::new(3);
    let symbols: Vec<Complex64> = (0..3000).map(|_| random.symbol()).collect();
    let mut filter = Filter::new(3, Lms::default().step_size(0.05)).unwrap();
    run(&mut filter, &symbols, &convolve(&symbols, &channel));
    assert!(distance(&filter.taps(), &channel) < 1e-9);
}

#[test]
fn lms_gives_the_values_worked_by_hand() {
    let mut filter = Filter::new(2, Lms::default().step_size(0.5)).unwrap();
    assert_eq!(run(&mut filter, &[1.0, 2.0, 3.0], &[1.0, 0.0, 1.0]), [1.0, -1.0, 3.5]);
    assert_eq!(filter.taps(), [4.75, 3.0]);
}
