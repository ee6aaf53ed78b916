//! Channels in different units, and changes of level that must not be taken for that.

use adaptive::{Filter, Method, Scalar, Shape};
use simulate::{Random, convolve, misalignment_db, reduction_db};

use crate::{peak, run, scaled};

for_each_filter!([block_cg, leaky_lms, affine_projection, sliding_window]:
    a_channel_in_other_units_is_learned_from, a_click_a_pause_and_a_late_start_cost_little);

const SHAPE: Shape = Shape { taps: 16, channels: 2 };
const LEN: usize = 24_000;

fn interleaved<T: Scalar>([a, b]: &[Vec<T>; 2]) -> Vec<T> {
    a.iter().zip(b).flat_map(|(&a, &b)| [a, b]).collect()
}

fn mixed<T: Scalar>(random: &mut Random, inputs: &[Vec<T>; 2], plants: &[Vec<T>; 2]) -> Vec<T> {
    let [a, b] = [0, 1].map(|k| convolve(&inputs[k], &plants[k]));
    let mut desired: Vec<T> = a.iter().zip(b).map(|(&a, b)| a + b).collect();
    random.add_noise(&mut desired, 0.01);
    desired
}

fn a_channel_in_other_units_is_learned_from<T: Scalar, M: Method<T> + Copy>(method: M) {
    for unit in [1e-2, 1e-6, 1e3] {
        let random = &mut Random::new(1);
        let inputs = [1.0, unit].map(|rms| random.white::<T>(6000, rms));
        let plants = [1.0, unit].map(|rms| scaled(&random.plant::<T>(SHAPE.taps), 1.0 / rms));
        let (desired, mut filter) =
            (mixed(random, &inputs, &plants), Filter::new(SHAPE, method).unwrap());
        let error = run(&mut filter, &interleaved(&inputs), &desired);
        assert!(reduction_db(&desired[5000..], &error[5000..]) > 35.0, "{unit}");
        for (k, plant) in plants.iter().enumerate() {
            let taps: Vec<T> = filter.taps().into_iter().skip(k).step_by(2).collect();
            assert!(misalignment_db(&taps, plant) < -30.0, "{unit}, channel {k}");
        }
    }
}

fn a_click_a_pause_and_a_late_start_cost_little<T: Scalar, M: Method<T> + Copy>(method: M) {
    // The second channel falls to its noise over these samples. The error may then reach this share of the signal:
    // all of it, where the channel has never been heard.
    for (pause, share) in [(0..0, 0.1), (3000..20_000, 0.1), (0..20_000, 1.0)] {
        let random = &mut Random::new(2);
        let mut inputs = [(); 2].map(|()| random.white::<T>(LEN, 1.0));
        let plants = [(); 2].map(|()| random.plant::<T>(SHAPE.taps));
        inputs[1][pause.clone()].iter_mut().for_each(|x| *x *= 1e-5.convert());
        if pause.is_empty() {
            inputs[0][5000] = 1e3.convert();
        }
        let desired = mixed(random, &inputs, &plants);
        let filter = Filter::new(SHAPE, method).unwrap();
        let [error, plain] = [filter.clone(), filter.unbalanced()]
            .map(|mut filter| run(&mut filter, &interleaved(&inputs), &desired));
        let [burst, plain, signal] =
            [&error, &plain, &desired].map(|signal| peak(&signal[20_000..]));
        assert!(burst < (1.5 * plain).max(share * signal), "{pause:?}: {burst} against {plain}");
        assert!(reduction_db(&desired[23_000..], &error[23_000..]) > 35.0, "{pause:?}");
    }
}
