//! What every filter promises, whatever its method.

use adaptive::{Error, Filter, Isa, Method, Real, Scalar, Shape};
use num_traits::Float;
use simulate::{Random, convolve, misalignment_db, speech_like};

use crate::{distance, observe, peak, run, scaled};

for_each_filter!(every method:
    any_chunking_gives_the_same_result,
    streaming_never_allocates,
    a_reset_filter_is_a_new_one,
    a_clone_carries_on_alike,
    freezing_keeps_the_taps_until_unfrozen,
    given_taps_are_the_start,
    every_instruction_set_learns_the_plant,
);
for_each_filter!(every shape: each_channel_gets_its_own_taps, the_callers_regressors_need_no_structure);

/// `None` if the method works only on a delay line, and the shape is not one.
fn built<T: Scalar, M: Method<T>>(shape: impl Into<Shape>, method: M) -> Option<Filter<T, M>> {
    let shape = shape.into();
    match Filter::new(shape, method) {
        Err(Error::NeedsDelayLine { .. }) if shape.taps == 1 || shape.channels > 1 => None,
        filter => Some(filter.unwrap()),
    }
}

/// Silence, a quiet start, signal, a lull, silence and signal again: every path of the guard.
fn eventful<T: Scalar>(taps: usize) -> (Vec<T>, Vec<T>) {
    let random = &mut Random::new(taps as u64);
    let levels = [(70, 0.0), (300, 1e-4), (1500, 1.0), (900, 1e-3), (200, 0.0), (1500, 1.0)];
    let mut input: Vec<T> = levels.iter().flat_map(|&(len, rms)| random.white(len, rms)).collect();
    input.extend(speech_like::<T>(random, 5000));
    let plant = random.plant(taps);
    let desired = observe(random, &input, &plant, 0.03);
    (input, desired)
}

fn any_chunking_gives_the_same_result<T: Scalar, M: Method<T> + Copy>(method: M) {
    for taps in [1, 3, 16, 37] {
        let (input, desired) = eventful::<T>(taps);
        let Some(unused) = built(taps, method) else { continue };
        let new = || unused.clone();
        let whole = run(&mut new(), &input, &desired);
        let tolerance = 300.0 * T::Real::epsilon().wide() * peak(&desired);

        let mut filter = new();
        let stepped: Vec<T> =
            input.iter().zip(&desired).map(|(&x, &d)| filter.step(x, d).unwrap()).collect();
        assert!(distance(&whole, &stepped) <= tolerance, "{taps} taps, sample by sample");

        for size in [1, 7, 13, 160, 4096] {
            let mut filter = new();
            let chunks = input.chunks(size).zip(desired.chunks(size));
            let chunked: Vec<T> = chunks.flat_map(|(x, d)| run(&mut filter, x, d)).collect();
            assert!(distance(&whole, &chunked) <= tolerance, "{taps} taps, chunks of {size}");
        }
    }
}

fn streaming_never_allocates<T: Scalar, M: Method<T> + Copy>(method: M) {
    for (taps, channels) in [(40, 1), (20, 2), (1, 6)] {
        let (input, desired) = eventful::<T>(taps);
        let input: Vec<T> = input.iter().flat_map(|&x| vec![x; channels]).collect();
        let Some(mut filter) = built(Shape { taps, channels }, method) else { continue };
        let (mut error, start) = (desired.clone(), vec![T::one(); taps * channels]);
        let not_a_number = T::from_real(Float::nan());
        let counted = allocation_counter::measure(|| {
            filter.process(&input, &desired, &mut error).unwrap();
            filter.freeze();
            filter.process(&input, &desired, &mut error).unwrap();
            filter.reset();
            filter.start_from(&start).unwrap();
            for (frame, &d) in input.chunks(channels).zip(&desired) {
                filter.step_frame(frame, d).unwrap();
            }
            filter.step_frame(&input[..channels], not_a_number).unwrap_err();
        });
        assert_eq!(counted.count_total, 0);
        filter.freeze();
        filter.step_frame(&input[..channels], desired[0]).unwrap();
        assert_eq!(allocation_counter::measure(|| assert!(filter.taps().len() > 1)).count_total, 1);
    }
}

fn a_reset_filter_is_a_new_one<T: Scalar, M: Method<T> + Copy>(method: M) {
    for taps in [2, 20, 40] {
        let (input, desired) = eventful::<T>(taps);
        let mut used = Filter::new(taps, method).unwrap();
        run(&mut used, &scaled(&input[..2345], 1e4), &scaled(&desired[..2345], 1e4));
        used.freeze();
        used.reset();
        let mut new = Filter::new(taps, method).unwrap();
        assert!(run(&mut used, &input, &desired) == run(&mut new, &input, &desired));
    }
}

fn a_clone_carries_on_alike<T: Scalar, M: Method<T> + Copy>(method: M) {
    let (input, desired) = eventful::<T>(20);
    let mut filter = Filter::new(20, method).unwrap();
    run(&mut filter, &input[..1001], &desired[..1001]);
    let (input, desired) = (&input[1001..], &desired[1001..]);
    assert!(run(&mut filter.clone(), input, desired) == run(&mut filter, input, desired));
}

fn freezing_keeps_the_taps_until_unfrozen<T: Scalar, M: Method<T>>(method: M) {
    const TAPS: usize = 36;
    let random = &mut Random::new(1);
    let input = random.white::<T>(14_000, 1.0);
    let plants = [random.plant::<T>(TAPS), random.plant(TAPS)];
    let [first, second] = plants.each_ref().map(|plant| convolve(&input, plant));
    let mut filter = Filter::new(TAPS, method).unwrap();
    run(&mut filter, &input[..2000], &first[..2000]);
    let taps = filter.taps();

    filter.freeze();
    run(&mut filter, &input[2000..3005], &second[2000..3005]);
    assert_eq!(filter.taps(), taps);

    filter.unfreeze();
    run(&mut filter, &input[3005..], &second[3005..]);
    assert!(misalignment_db(&filter.taps(), &plants[1]) < -90.0);
}

fn given_taps_are_the_start<T: Scalar, M: Method<T>>(method: M) {
    let random = &mut Random::new(2);
    let (input, plant) = (random.white::<T>(3000, 1.0), random.plant::<T>(12));
    let desired = convolve(&input, &plant);
    let mut filter = Filter::new(12, method).unwrap();

    filter.start_from(&plant).unwrap();
    assert_eq!(filter.taps(), plant);
    assert!(peak(&run(&mut filter, &input, &desired)) < 1e-5);

    for wrong in [1e-3, 1.0, 30.0] {
        filter.start_from(&scaled(&random.plant::<T>(12), wrong)).unwrap();
        run(&mut filter, &input, &desired);
        assert!(misalignment_db(&filter.taps(), &plant) < -60.0, "from a gain of {wrong}");
    }
}

fn each_channel_gets_its_own_taps<T: Scalar, M: Method<T> + Copy>(method: M) {
    for taps in [2, 5, 14] {
        let random = &mut Random::new(3);
        let inputs = [(); 3].map(|()| random.white::<T>(8000, 1.0));
        let plants = [(); 3].map(|()| random.plant::<T>(taps));
        let parts = [0, 1, 2].map(|c| convolve(&inputs[c], &plants[c]));
        let desired: Vec<T> = (0..8000).map(|n| parts.iter().map(|part| part[n]).sum()).collect();
        let interleave = |columns: &[Vec<T>; 3]| -> Vec<T> {
            (0..columns[0].len()).flat_map(|n| columns.iter().map(move |c| c[n])).collect()
        };
        let input = interleave(&inputs);

        // A pause makes the shifted store catch up across all channels.
        let mut filter = Filter::new(Shape { taps, channels: 3 }, method).unwrap();
        run(&mut filter, &input[..30], &desired[..10]);
        filter.freeze();
        run(&mut filter, &input[30..90], &desired[10..30]);
        filter.unfreeze();
        run(&mut filter, &input[90..], &desired[30..]);
        assert!(misalignment_db(&filter.taps(), &interleave(&plants)) < -80.0, "{taps} taps");
    }
}

fn the_callers_regressors_need_no_structure<T: Scalar, M: Method<T>>(method: M) {
    let random = &mut Random::new(4);
    let plant = random.plant::<T>(35);
    let mut filter = Filter::new(Shape::regressors(35), method).unwrap();
    for _ in 0..5000 {
        let x = random.white::<T>(35, 1.0);
        filter.step_frame(&x, x.iter().zip(&plant).map(|(&x, &tap)| tap * x).sum()).unwrap();
    }
    assert!(misalignment_db(&filter.taps(), &plant) < -80.0);
}

fn every_instruction_set_learns_the_plant<T: Scalar, M: Method<T> + Copy>(method: M) {
    let random = &mut Random::new(5);
    let (input, plant) = (random.white::<T>(8000, 1.0), random.plant::<T>(45));
    for isa in Isa::available() {
        let mut filter = Filter::new(45, method).unwrap();
        filter.set_isa(isa);
        run(&mut filter, &input, &convolve(&input, &plant));
        assert!(misalignment_db(&filter.taps(), &plant) < -80.0, "{}", isa.name());
    }
}
