//! The streaming methods, each given a job that the world's signals set.

use std::f64::consts::TAU;
use std::iter::zip;

use adaptive::{
    Bank, Complex32, Complex64, ConjugateGradient, FilteredX, Lms, Method, Nlms, Notch, Real, Rls,
    Scalar,
};
use anyhow::Result;
use blind_cma::{Blind, Constellation, Receiver};
use catalog::{AnyFilter, MethodName, Sample};
use constrained::{Array, Beamformer, Constraints, Medium, WidebandBeamformer};
use perceptron::Online;
use simulate::{Random, convolve};

use super::world::{Stretch, Weather};
use crate::methods::every_method;

/// What a method should remove, and what it left.
#[derive(Default)]
pub struct Heard {
    pub before: Vec<f64>,
    pub after: Vec<f64>,
}

type Feed = Box<dyn FnMut(&Stretch) -> Result<Heard> + Send>;

pub struct Subject {
    pub name: String,
    pub feed: Feed,
    /// Whether it needs a plant with no negative tap.
    pub non_negative: bool,
    /// It has recovered when it removes this much, which it must within `patience` calm samples.
    pub goal_db: f64,
    pub patience: usize,
}

pub fn all(taps: usize) -> Result<Vec<Subject>> {
    let mut subjects = of_precision::<f32, Complex32>(taps)?;
    subjects.extend(of_precision::<f64, Complex64>(taps)?);
    subjects.extend([
        subject("receiver c32", receiver()?, taps),
        subject("online f64", online()?, taps),
    ]);
    Ok(subjects)
}

fn subject(name: &str, feed: Feed, taps: usize) -> Subject {
    Subject {
        name: name.into(),
        feed,
        non_negative: false,
        goal_db: 20.0,
        patience: 2000 * taps.max(32),
    }
}

fn of_precision<R: Real + Sample, C: Scalar<Wide = Complex64>>(
    taps: usize,
) -> Result<Vec<Subject>> {
    let real = |name: &str, feed| subject(&format!("{name} {}", R::NAME), feed, taps);
    let complex = |name: &str, feed| subject(&format!("{name} {}", C::NAME), feed, taps);
    let mut subjects = Vec::new();
    for (name, parameters) in every_method(taps) {
        let non_negative = matches!(parameters.method, MethodName::Nnlms | MethodName::NnLasso);
        subjects.push(Subject {
            non_negative,
            ..real(&name, filter(R::filter(taps.into(), &parameters)?))
        });
        let constraints = Constraints::<R>::new(taps).mute(taps - 1);
        if let Ok(constrained) = catalog::constrained_filter(taps.into(), &constraints, &parameters)
        {
            subjects.push(real(&format!("constrained-{name}"), filter(constrained)));
        }
    }
    for (name, mut bank) in [
        ("bank-nlms", Bank::new(1, taps, Nlms::default())?),
        ("bank-rls", Bank::new(1, taps, Rls::default())?),
    ] {
        subjects.push(real(name, supervised(move |x: &[R], d, e| Ok(bank.process(x, d, e)?))));
    }
    subjects.extend([
        real("echo", canceller::<R>(taps)?),
        real("filtered-x", filtered_x::<R>(taps)?),
        real("notch", notch::<R>()?),
        real("wideband", wideband::<R>()?),
        complex("beamformer", beamformer::<C>()?),
        complex("cgclf-cma", equalizer::<C>(ConjugateGradient::default())?),
        complex("rls-cma", equalizer::<C>(Rls::default())?),
        complex("sgd-cma", equalizer::<C>(Lms::default())?),
    ]);
    Ok(subjects)
}

fn cast<T: Scalar, U: Scalar>(signal: &[T]) -> Vec<U> {
    signal.iter().map(|x| x.convert()).collect()
}

/// In calls of many lengths, as methods take other paths in short ones.
fn supervised<R: Real>(
    mut process: impl FnMut(&[R], &[R], &mut [R]) -> Result<()> + Send + 'static,
) -> Feed {
    let mut random = Random::new(0);
    Box::new(move |stretch| {
        let (x, d, size) = (
            cast(&stretch.input),
            cast(&stretch.desired),
            random.choose(&[1, 13, 160, 4096], 1)[0],
        );
        let mut e = d.clone();
        zip(zip(x.chunks(size), d.chunks(size)), e.chunks_mut(size))
            .try_for_each(|((x, d), e)| process(x, d, e))?;
        Ok(Heard { before: stretch.desired.clone(), after: cast(&e) })
    })
}

fn filter<R: Real>(mut filter: Box<dyn AnyFilter<R>>) -> Feed {
    supervised(move |x, d, e| Ok(filter.process(x, d, e)?))
}

/// The echo comes 10 ms late.
fn canceller<R: Real>(taps: usize) -> Result<Feed> {
    let mut canceller = echo::Canceller::with_tail(8000, (taps as f64 / 8000.0).max(0.032))?;
    let mut air = vec![R::zero(); 80];
    Ok(supervised(move |x: &[R], d, e| {
        let heard = [&air, d].concat();
        canceller.process(x, &heard[..x.len()], e)?;
        air = heard[x.len()..].into();
        Ok(())
    }))
}

/// The noise and the drive both take a sample to reach the microphone.
fn filtered_x<R: Real>(taps: usize) -> Result<Feed> {
    let (mut control, mut arriving) =
        (FilteredX::new(taps, &[R::zero(), R::one()], Nlms::default())?, R::zero());
    Ok(supervised(move |x: &[R], d, e| {
        for ((&x, &d), e) in zip(zip(x, d), e) {
            *e = std::mem::replace(&mut arriving, d + control.drive(x)?);
            control.learn(*e)?;
        }
        Ok(())
    }))
}

/// Hum 30 dB above the level of the input.
fn notch<R: Real>() -> Result<Feed> {
    let (mut notch, mut time) = (Notch::new(50.0, 1000.0)?, 0.0);
    Ok(Box::new(move |stretch| {
        let with_hum = |x: &f64| {
            time += 1e-3;
            x + 45.0 * stretch.level * (TAU * 50.1 * time).sin()
        };
        let before: Vec<f64> = stretch.input.iter().map(with_hum).collect();
        let mut clean = cast::<_, R>(&before);
        notch.process(&cast(&before), &mut clean)?;
        Ok(Heard { before, after: cast(&clean) })
    }))
}

const SENSORS: usize = 4;

/// The input jams four antennas from the side.
fn beamformer<C: Scalar<Wide = Complex64>>() -> Result<Feed> {
    let (array, mut random) = (Array::linear(SENSORS, 0.5)?, Random::new(0));
    let (mut beamformer, jammer) =
        (Beamformer::<C>::new(&array, 0.0, 1.0, &[])?, array.steering::<C>(40.0, 1.0));
    Ok(Box::new(move |stretch| {
        let output = |&x: &f64| {
            let mut snapshot: Vec<C> = jammer.iter().map(|&a| a * x.convert()).collect();
            random.add_noise(&mut snapshot, 0.01 * stretch.level);
            Ok(beamformer.step(&snapshot)?.convert::<Complex64>().norm())
        };
        Ok(Heard {
            before: stretch.input.clone(),
            after: stretch.input.iter().map(output).collect::<Result<_>>()?,
        })
    }))
}

/// The same for microphones that sound takes a sample to pass between. So small an array cannot tell
/// directions apart at low frequencies, so the jammer has little there.
fn wideband<R: Real>() -> Result<Feed> {
    let (medium, mut random, mut recent) =
        (Medium::air(8000.0), Random::new(0), vec![0.0; SENSORS + 4]);
    let array = Array::linear(SENSORS, 343.0 / 8000.0)?;
    let mut beamformer = WidebandBeamformer::<R>::new(&array, medium, 0.0, &[])?;
    Ok(Box::new(move |stretch| {
        let heard = [&recent, &stretch.input[..]].concat();
        let jammer = convolve(&heard, &[1.0, -2.0, 1.0]).split_off(5);
        let mut frames: Vec<f64> = jammer.windows(SENSORS).flatten().copied().collect();
        random.add_noise(&mut frames, 0.01 * stretch.level);
        let mut output = vec![R::zero(); stretch.input.len()];
        beamformer.process(&cast(&frames), &mut output)?;
        recent = heard[output.len()..].into();
        Ok(Heard { before: jammer, after: cast(&output) })
    }))
}

/// In calm weather QPSK through an echo, and otherwise the hazard itself.
fn radio<C: Scalar>(stretch: &Stretch, random: &mut Random) -> Vec<C> {
    if stretch.weather != Weather::Calm {
        return cast(&stretch.input);
    }
    let symbols: Vec<Complex64> = stretch.input.iter().map(|_| random.symbol()).collect();
    let mut received = convolve(&symbols, &[1.0.into(), Complex64::new(0.3, 0.2), (-0.1).into()]);
    random.add_noise(&mut received, 0.01);
    received.iter().map(|x| (x * stretch.level).convert()).collect()
}

/// How far the symbols are from a modulus of 1.
fn dispersion<C: Scalar>(symbols: &[C]) -> Heard {
    let after = symbols.iter().map(|y| y.convert::<Complex64>().norm() - 1.0).collect();
    Heard { before: vec![1.0; symbols.len()], after }
}

fn equalizer<C: Scalar>(method: impl Method<C, Solver: Send> + 'static) -> Result<Feed> {
    let (mut equalizer, mut random) =
        (Blind::new(Constellation::qpsk()).equalizer(1, method)?, Random::new(0));
    Ok(Box::new(move |stretch| {
        let mut symbols = vec![C::zero(); stretch.input.len()];
        equalizer.process(&radio(stretch, &mut random), &mut symbols)?;
        Ok(dispersion(&symbols))
    }))
}

fn receiver() -> Result<Feed> {
    let (mut receiver, mut random) = (Receiver::new(Constellation::qpsk(), 1.0)?, Random::new(0));
    Ok(Box::new(move |stretch| {
        let mut symbols = Vec::new();
        receiver.process(&radio(stretch, &mut random), &mut symbols)?;
        Ok(dispersion(&symbols))
    }))
}

/// The two signals are the features, and the sign of the first is the class. A mistake leaves its row's margin.
fn online() -> Result<Feed> {
    let mut trainer = Online::new(2, ConjugateGradient::default())?;
    Ok(Box::new(move |stretch| {
        let missed = |(&x, &d): (&f64, &f64)| {
            Ok(if x * trainer.learn(&[x, d], x > 0.0)? > 0.0 { 0.0 } else { x })
        };
        let after = zip(&stretch.input, &stretch.desired).map(missed).collect::<Result<_>>()?;
        Ok(Heard { before: stretch.input.clone(), after })
    }))
}
