//! Every method, saved and loaded.

mod damage;
mod fuzz;
mod others;

use std::fs;

use adaptive::{Complex32, Complex64, Shape};
use catalog::{AnyFilter, Error, MethodName, Parameters, Sample, SignName};
use clap::ValueEnum;
use simulate::{Random, convolve, speech_like};

fn every_method() -> Vec<Parameters> {
    let named = |method| Parameters { method, ..Default::default() };
    let variants = [
        Parameters { update_every: Some(8), ..named(MethodName::Cg) },
        Parameters { step_size: Some(0.5), ..named(MethodName::Partitioned) },
        Parameters { sign: Some(SignName::Both), leakage: Some(1e-4), ..named(MethodName::Lms) },
        Parameters { window: Some(45), ..named(MethodName::Sliding) },
    ];
    MethodName::value_variants().iter().copied().map(named).chain(variants).collect()
}

fn run<T: Sample>(filter: &mut dyn AnyFilter<T>, input: &[T], desired: &[T]) -> Vec<T> {
    let mut error = desired.to_vec();
    filter.process(input, desired, &mut error).unwrap();
    error
}

/// Speech with a long lull, so that some cuts fall in a hold.
fn signals<T: Sample>(len: usize) -> (Vec<T>, Vec<T>) {
    let random = &mut Random::new(1);
    let mut input = speech_like::<T>(random, len);
    input[len / 2..len * 3 / 4].fill(T::zero());
    let mut desired = convolve(&input, &random.plant(3));
    random.add_noise(&mut desired, 0.01);
    (input, desired)
}

fn resumes_to_the_bit<T: Sample>() {
    let (input, desired) = signals::<T>(4000);
    for (parameters, taps) in every_method().into_iter().flat_map(|p| [(p.clone(), 3), (p, 40)]) {
        let new = || T::filter(taps.into(), &parameters);
        let Ok(mut whole) = new() else {
            assert!(T::IS_COMPLEX && parameters.method > MethodName::SparseLasso, "{parameters:?}");
            continue;
        };
        let mut saved = whole.save().unwrap();
        for (x, d) in input.chunks(333).zip(desired.chunks(333)) {
            let mut resumed = new().unwrap();
            resumed.load(&saved).unwrap();
            assert!(resumed.taps() == whole.taps(), "{parameters:?}");
            assert!(
                run(&mut *resumed, x, d) == run(&mut *whole, x, d),
                "{parameters:?}, {taps} taps"
            );
            saved = resumed.save().unwrap();
        }
    }
}

#[test]
fn a_loaded_filter_goes_on_exactly_as_the_saved_one() {
    resumes_to_the_bit::<f32>();
    resumes_to_the_bit::<f64>();
    resumes_to_the_bit::<Complex32>();
    resumes_to_the_bit::<Complex64>();
}

/// The fixture has a line for each method, saved after 1000 samples. It is never to be written again.
#[test]
fn states_of_version_1_open_and_go_on() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saved/version-1.jsonl");
    let (input, desired) = signals::<f32>(4000);
    let fixture = fs::read_to_string(path).unwrap();
    assert_eq!(fixture.lines().count(), 23);
    for line in fixture.lines() {
        let (parameters, saved): (Parameters, serde_json::Value) =
            serde_json::from_str(line).unwrap();
        let [mut old, mut new] = [(); 2].map(|()| f32::filter(4.into(), &parameters).unwrap());
        let ordered = &line[line.find("{\"version\"").unwrap()..line.len() - 1];
        old.load(ordered).unwrap();
        assert_eq!((old.position(), saved["version"].as_u64()), (1000, Some(1)));
        run(&mut *new, &input[..1000], &desired[..1000]);
        let [old, new] = [&mut old, &mut new]
            .map(|filter| simulate::power(&run(&mut **filter, &input[1000..], &desired[1000..])));
        assert!((old / new - 1.0).abs() < 0.2, "{parameters:?}: {old} against {new}");
    }
}

#[test]
fn a_state_that_is_damaged_or_does_not_fit_is_refused_and_changes_nothing() {
    let (nlms, (input, desired)) =
        (Parameters { method: MethodName::Nlms, ..Default::default() }, signals(400));
    let mut filter = f32::filter(4.into(), &nlms).unwrap();
    run(&mut *filter, &input, &desired);
    let saved = filter.save().unwrap();
    let other = |shape: Shape, parameters: &Parameters| {
        f32::filter(shape, parameters).unwrap().save().unwrap()
    };
    for (text, cause) in [
        (saved.replace("\"version\":1", "\"version\":2"), "format version 2"),
        (saved.replacen("AAAA", "AAAB", 1), "checksum"),
        (saved.replace("\"taps\":4", "\"taps\":5"), "saved with taps 5"),
        (saved.replace("\"taps\":4", "\"taps\":4000000000"), "saved with taps 4000000000"),
        (saved.replace("\"step_size\":null", "\"step_size\":9.0"), "saved with step_size 9"),
        (saved[..saved.len() / 2].into(), "EOF"),
        (other(4.into(), &Parameters::default()), "\"filter, cg, f32\""),
        (other(5.into(), &nlms), "saved with taps 5, but the filter has taps 4"),
        (
            other(4.into(), &Parameters { step_size: Some(1.0), ..nlms.clone() }),
            "the default step_size",
        ),
    ] {
        let error: Error = filter.load(&text).unwrap_err();
        assert!(error.to_string().contains(cause) && filter.save().unwrap() == saved, "{error}");
    }
}
