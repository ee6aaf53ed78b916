//! A damaged state is refused. One that is forged, checksum and all, may load, but what it becomes does not panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use adaptive::saved::{Resumable, Stored};
use base64::prelude::{BASE64_STANDARD, Engine};
use catalog::Sample;
use serde_json::Value;
use simulate::{Random, power};

use crate::damage::{Vandal, fuzz_runs};
use crate::{every_method, run, signals};

/// Gives `is_sound` damaged copies of a state. Most have a checksum that fits, so that they reach the fields.
fn fuzz(saved: &str, mut is_sound: impl FnMut(&str) -> bool) {
    let fields: Value = serde_json::from_str(saved).unwrap();
    let (state, head) =
        (fields["state"].as_str().unwrap(), &saved[..saved.find("\"state\"").unwrap()]);
    let state = BASE64_STANDARD.decode(state).unwrap();
    let fails = |&seed: &u64| {
        let (mut vandal, mut bytes) = (Vandal(Random::new(seed)), state.clone());
        let text = if seed % 4 == 0 {
            bytes = saved.into();
            vandal.damage(&mut bytes);
            String::from_utf8_lossy(&bytes).into()
        } else {
            // Long runs of zeros are unused room, and the fields lie between them.
            let used: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
            let at = vandal.0.choose(&used, 1)[0].saturating_sub(32);
            vandal.overwrite(&mut bytes[at..state.len().min(at + 64)]);
            let (state, checksum) = (BASE64_STANDARD.encode(&bytes), crc32fast::hash(&bytes));
            format!("{head}\"state\":\"{state}\",\"checksum\":{checksum}}}")
        };
        !catch_unwind(AssertUnwindSafe(|| is_sound(&text))).unwrap_or(false)
    };
    let failures: Vec<u64> = (0..fuzz_runs(200) as u64).filter(fails).collect();
    assert!(failures.is_empty(), "{}: seeds {failures:?}", fields["kind"]);
}

/// `run` is given each damaged copy that loads.
pub fn fuzz_kind<F: Resumable + Stored>(filter: &F, run: impl Fn(&mut F)) {
    fuzz(&serde_json::to_string(filter).unwrap(), |text| {
        serde_json::from_str(text).map(|mut loaded| run(&mut loaded)).ok();
        true
    });
}

#[test]
fn forged_filters_neither_panic_nor_hand_out_nan() {
    let (input, desired) = signals::<f32>(1000);
    let mut failed = false;
    for (parameters, taps) in every_method().into_iter().flat_map(|p| [(p.clone(), 3), (p, 40)]) {
        let mut filter = f32::filter(taps.into(), &parameters).unwrap();
        run(&mut *filter, &input[..333], &desired[..333]);
        let (saved, mut error) = (filter.save().unwrap(), [0.0; 100]);
        let is_sound = |text: &str| {
            let taken = filter
                .load(text)
                .and_then(|()| filter.process(&input[333..433], &desired[333..433], &mut error));
            taken.is_err() || power(&error).is_finite() && filter.taps().len() == taps
        };
        failed |= catch_unwind(AssertUnwindSafe(|| fuzz(&saved, is_sound))).is_err();
    }
    assert!(!failed);
}
