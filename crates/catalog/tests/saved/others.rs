//! The filters that have no name in the catalog.

use adaptive::saved::{Resumable, Stored};
use adaptive::{Bank, Complex32, ConjugateGradient, FilteredX, Nlms, Notch, Rls, Scalar};
use blind_cma::{Blind, Constellation};
use constrained::{Array, Beamformer, ConstrainedFilter, Constraints, Medium, WidebandBeamformer};
use echo::Canceller;

use crate::fuzz::fuzz_kind;
use crate::signals;

const FIXTURE: &str = include_str!("others-version-1.jsonl");

/// Feeds `chunks` to the filter, and at each cut also to a saved and loaded copy. Damaged copies get the first again.
fn resumes<F: Resumable + Stored, X, Y: Scalar, E>(
    mut filter: F,
    chunks: impl Iterator<Item = X>,
    run: impl Fn(&mut F, &X) -> Result<Vec<Y>, E>,
) -> F {
    let resume = |chunk: X| {
        let mut loaded: F = serde_json::from_str(&serde_json::to_string(&filter).unwrap()).unwrap();
        let [a, b] = [&mut loaded, &mut filter].map(|filter| run(filter, &chunk).ok().unwrap());
        assert!(a == b, "{}", F::kind());
        chunk
    };
    let first = chunks.map(resume).collect::<Vec<_>>().swap_remove(0);
    fuzz_kind(&filter, |damaged| drop(run(damaged, &first)));
    filter
}

/// The fixture has a line for each kind, which must load with no bit lost. It is never to be written again.
fn version_1_opens<F: Resumable + Stored>(filter: F) {
    let line = FIXTURE.lines().find(|line| line.contains(&format!("\"{}\"", F::kind()))).unwrap();
    let loaded: F = serde_json::from_str(line).unwrap();
    assert_eq!(loaded.bytes().len(), filter.bytes().len());
    assert!(serde_json::to_string(&loaded).unwrap() == line);
}

#[test]
fn the_notch_the_bank_and_filtered_x_resume() {
    let (x, d) = signals::<f32>(4000);
    let chunks = || x.chunks(333).zip(d.chunks(333));
    version_1_opens(resumes(Notch::new(50.0, 1000.0).unwrap(), chunks(), |notch, (x, _)| {
        x.iter().map(|&x| notch.step(x)).collect()
    }));
    version_1_opens(resumes(Bank::new(1, 3, Rls::default()).unwrap(), chunks(), |bank, (x, d)| {
        let mut error = d.to_vec();
        bank.process(x, d, &mut error).map(|()| error)
    }));
    let control = FilteredX::new(4, &[0.0, 0.5], Nlms::default()).unwrap();
    version_1_opens(resumes(control, chunks(), |control, (x, d)| {
        let mut step =
            |(&x, &d)| control.drive(x).and_then(|drive| control.learn(d).map(|()| drive));
        x.iter().zip(*d).map(&mut step).collect()
    }));
}

#[test]
fn constrained_filters_and_beamformers_resume() {
    let (array, (real, _), (complex, _)) =
        (Array::linear(2, 0.05).unwrap(), signals::<f32>(4000), signals::<Complex32>(4000));
    let constraints = Constraints::new(3).look(&[1.0; 3]);
    let filter = ConstrainedFilter::new(3, &constraints, ConjugateGradient::default()).unwrap();
    version_1_opens(resumes(filter, real.chunks(333), |filter, x| {
        x.iter().map(|&x| filter.output(&[x])).collect()
    }));
    let narrow = Beamformer::new(&array, 20.0, 0.1, &[]).unwrap();
    version_1_opens(resumes(narrow, complex.chunks(334), |narrow, x| {
        x.chunks(2).map(|x| narrow.step(x)).collect()
    }));
    let wide = WidebandBeamformer::new(&array, Medium::air(1000.0), 20.0, &[]).unwrap();
    let wide = resumes(wide, real.chunks(334), |wide, x| {
        let mut output = vec![0.0; x.len() / 2];
        wide.process(x, &mut output).map(|()| output)
    });
    // Its state is too large for the fixture, so only the size of version 1 is kept.
    assert_eq!(wide.bytes().len(), 637_671);
}

#[test]
fn blind_filters_resume() {
    let (x, _) = signals::<Complex32>(4000);
    let (blind, method) = (Blind::new(Constellation::qpsk()).taps(4), ConjugateGradient::default());
    version_1_opens(resumes(
        blind.clone().filter(4, method).unwrap(),
        x.chunks(333),
        |filter, x| {
            let mut output = x.to_vec();
            filter.process(x, &mut output).map(|()| output)
        },
    ));
    let equalizer = blind.clone().feedback(1).equalizer(2, method).unwrap();
    version_1_opens(resumes(equalizer, x.chunks(334), |equalizer, x| {
        x.chunks(2).map(|x| equalizer.step(x)).collect()
    }));
    version_1_opens(resumes(blind.butterfly(1, method).unwrap(), x.chunks(334), |butterfly, x| {
        x.chunks(2)
            .map(|x| butterfly.step([&x[..1], &x[1..]]))
            .collect::<Result<Vec<_>, _>>()
            .map(|pairs| pairs.concat())
    }));
}

#[test]
fn the_echo_canceller_resumes_to_rounding() {
    let (far, mut microphone) = signals::<f32>(80_000);
    microphone.rotate_right(700);
    let mut canceller = Canceller::new(8000).unwrap();
    for (far, heard) in far.chunks(7777).zip(microphone.chunks(7777)) {
        let mut loaded: Canceller =
            serde_json::from_str(&serde_json::to_string(&canceller).unwrap()).unwrap();
        let [a, b] = [&mut loaded, &mut canceller].map(|canceller| {
            let mut clean = heard.to_vec();
            canceller.process(far, heard, &mut clean).map(|()| clean).unwrap()
        });
        let worst = a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(worst < 1e-5, "{worst}");
    }
    assert!(canceller.alignment().is_some());
    fuzz_kind(&canceller, |damaged| {
        drop(damaged.process(&far[..2500], &microphone[..2500], &mut [0.0; 2500]))
    });
    // Like the wideband beamformer's, its state is too large for the fixture.
    assert_eq!(canceller.bytes().len(), 479_322);
}
