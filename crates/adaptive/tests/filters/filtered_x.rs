//! Active noise control in a simulated duct.

use adaptive::{FilteredX, Method, Scalar};
use simulate::{Random, autoregressive, convolve, reduction_db};

for_each_method!([f32, adaptive::Complex64], [cg, rls, nlms, lms, lattice, partitioned, block_cg, affine_projection]:
    noise_is_cancelled_through_an_imperfect_model_without_allocating);

fn noise_is_cancelled_through_an_imperfect_model_without_allocating<T: Scalar, M: Method<T>>(
    method: M,
) {
    let random = &mut Random::new(1);
    let path = [0.0, 0.0, 0.0, -0.6, 0.3, 0.1].map(Scalar::convert::<T>);
    let reference = autoregressive(&random.white::<T>(20_000, 1.0), &[-0.5]);
    let mut noise = convolve(&convolve(&reference, &random.plant(12)), &path);
    random.add_noise(&mut noise, 1e-3);
    let mut model = path;
    random.add_noise(&mut model, 0.02);

    let (mut control, mut runs) =
        (FilteredX::new(16, &model, method).unwrap(), [noise.clone(), noise.clone()]);
    let counted = allocation_counter::measure(|| {
        for heard in &mut runs {
            let mut drives = [T::zero(); 6];
            for (&x, heard) in reference.iter().zip(heard) {
                drives.rotate_right(1);
                drives[0] = control.drive(x).unwrap();
                *heard += drives.iter().zip(path).map(|(&drive, tap)| drive * tap).sum();
                control.learn(*heard).unwrap();
            }
            control.reset();
        }
    });
    assert!(counted.count_total == 0 && runs[0] == runs[1]);
    assert!(reduction_db(&noise[15_000..], &runs[0][15_000..]) > 45.0);
}
