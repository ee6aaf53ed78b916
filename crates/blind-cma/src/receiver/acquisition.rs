//! Locking on to one stretch of signal, which can be gone over as often as needed.

use alloc::{vec, vec::Vec};
use core::f64::consts::PI;
use core::ops::Range;

use adaptive::{ConjugateGradient, Shape};
use core_linalg::{Complex32, Complex64, Scalar};
use num_traits::Float;

use super::clock::{self, Regressors};
use super::line::{Line, LineFinder};
use super::quality::Quality;
use crate::{Blind, BlindFilter, Carrier, Constellation, Criterion, Error};

pub(super) type Demodulator = BlindFilter<Complex32, ConjugateGradient>;

/// The prominence at which a carrier or a training sequence is believed. The chance of it in noise is
/// about `exp(−prominence)` for each frequency and offset tried.
const CARRIER_LINE: f64 = 22.0;
const TRAINING_LINE: f64 = 24.0;

pub(super) struct Found {
    /// Ready for the symbol after the stretch.
    pub demodulator: Demodulator,
    /// From the first regressor to the end of the stretch.
    pub symbols: Vec<Complex32>,
    pub quality: Quality,
    pub training_start: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Acquirer {
    pub constellation: Constellation,
    /// The symbols in a stretch, and in the equaliser's memory.
    pub stretch: usize,
    pub memory: f64,
    /// Fresh equalisers, with their one tap at the centre and then to either side of it.
    starts: Vec<Demodulator>,
    /// The lowest power of the symbols that has a mean, which removes the modulation, and that mean.
    order: u32,
    moment: Complex64,
    /// Half the error power of points that fall anywhere between the constellation's. For BPSK it is less,
    /// because real Gaussian noise comes within 0.36 of ±1.
    lock_limit: f64,
    training: Vec<Complex32>,
    /// Whether the training has been found. Until then a blind lock would have the wrong phase.
    trained: bool,
    finder: LineFinder,
}

impl Acquirer {
    pub fn new(constellation: Constellation, spacing: usize) -> Result<Self, Error> {
        let (taps, settings) =
            (clock::taps(spacing), Blind::<Complex32>::new(constellation.clone()));
        let start = |symbols: isize| {
            let mut w = vec![Complex32::ZERO; taps];
            w[(taps / 2).saturating_add_signed(symbols * spacing as isize)] = Complex32::ONE;
            settings.clone().start(&w).filter(Shape::regressors(taps), ConjugateGradient::default())
        };
        let moment = |order: u32| constellation.mean(|point| point.powu(order));
        let spread =
            |order: u32| constellation.mean(|point| point.powu(order).norm_sqr().into()).re;
        let order = (1..=16).find(|&order| moment(order).norm_sqr() > 0.05 * spread(order));
        let order = order
            .ok_or(Error::Settings("no power of this constellation up to 16 shows its carrier"))?;
        let stretch = match constellation.points().len() {
            _ if constellation.is_one_ring() => 512,
            ..=16 => 2048,
            _ => 4096,
        };
        Ok(Self {
            stretch,
            memory: settings.memory(taps),
            starts: [0, -3, 3].into_iter().map(start).collect::<Result<_, _>>()?,
            order,
            moment: moment(order),
            lock_limit: (Float::powi(constellation.spacing(), 2) / 12.0).min(0.2),
            training: Vec::new(),
            trained: false,
            finder: LineFinder::new(stretch),
            constellation,
        })
    }

    /// Keeps as much of the sequence as is sure to lie whole within one of the overlapping stretches.
    pub fn train_on(&mut self, symbols: &[Complex32], power: f64) {
        // Symbols that are the constellation's own keep their size, whichever of them were drawn.
        let exact = Quality::of(&self.constellation, symbols).error_power() < 1e-4;
        let scale = if exact { 1.0 } else { Float::sqrt(power).recip() as f32 };
        self.training =
            symbols.iter().take(self.stretch.min(1024) / 2).map(|s| s * scale).collect();
    }

    /// A restart of the level guard also ends the lock.
    pub fn holds_lock(&self, demodulator: &Demodulator, block: Quality) -> bool {
        demodulator.criterion() == Criterion::DecisionDirected
            && block.error_power() < 1.5 * self.lock_limit
    }

    pub fn acquire(
        &mut self,
        x: &Regressors,
        stretch: Range<usize>,
    ) -> Result<Option<Found>, Error> {
        let mut candidates = Vec::new();
        let training_start = self.find_training(x, stretch.clone());
        if let Some((start, line)) = training_start {
            candidates.push(self.start_trained(x, start, line, stretch.end)?);
        } else if self.training.is_empty() || self.trained {
            // On an easy channel decisions work at once. For BPSK that matters: the constant-modulus
            // criterion is as content with two symbols in quadrature as with one.
            for (start, passes) in [(0, 0), (0, 3), (1, 3), (2, 3)] {
                candidates.extend(self.start_blind(x, stretch.clone(), start, passes)?);
            }
        }

        let judged = training_start.map_or(stretch.clone(), |(start, _)| start..stretch.end);
        let mut best: Option<(Demodulator, Vec<Complex32>, Quality)> = None;
        for mut demodulator in candidates {
            backward(&mut demodulator, x, judged.clone())?;
            let symbols = forward(&mut demodulator, x, judged.clone())?;
            let quality = Quality::of(&self.constellation, &symbols);
            // A later start must be clearly better to be worth its offset in time.
            let limit =
                best.as_ref().map_or(self.lock_limit, |(.., best)| 0.9 * best.error_power());
            if quality.error_power() < limit
                && self.holds_lock(&demodulator, quality)
                && self.is_modulated(&symbols)
            {
                best = Some((demodulator, symbols, quality));
            }
        }
        let Some((demodulator, later, quality)) = best else { return Ok(None) };
        self.trained |= training_start.is_some();

        let mut symbols = backward(&mut demodulator.clone(), x, 0..stretch.end)?;
        symbols[judged].copy_from_slice(&later);
        Ok(Some(Found {
            demodulator,
            symbols,
            quality,
            training_start: training_start.map(|found| found.0),
        }))
    }

    /// A tone sits still on the constellation, or steps round it, and a smaller constellation leaves
    /// points unused. Neither is the signal that was asked for.
    fn is_modulated(&self, symbols: &[Complex32]) -> bool {
        let decisions: Vec<Complex64> =
            symbols.iter().map(|y| self.constellation.nearest(y.convert())).collect();
        let points = self.constellation.points();
        let often = |point| {
            8 * points.len() * decisions.iter().filter(|&d| d == point).count() > decisions.len()
        };
        let repeated: Complex64 =
            decisions.array_windows().map(|[earlier, later]| later * earlier.conj()).sum();
        4 * points.iter().filter(|&point| often(point)).count()
            > 3 * points.len().min(decisions.len() / 2)
            && repeated.norm() < 0.8 * decisions.len() as f64
    }

    /// Opens the eye with `passes` of the constant-modulus criterion, then looks for the carrier.
    fn start_blind(
        &mut self,
        x: &Regressors,
        stretch: Range<usize>,
        start: usize,
        passes: usize,
    ) -> Result<Option<Demodulator>, Error> {
        let mut demodulator = self.starts[start].clone();
        // The level is taken where a signal that starts within the stretch is sure to be.
        demodulator.step_frame(x.get(stretch.end - 1))?;
        if passes == 0 {
            demodulator.freeze();
        }
        for _ in 1..passes {
            backward(&mut demodulator, x, stretch.clone())?;
        }
        let outputs = forward(&mut demodulator, x, stretch)?;
        demodulator.unfreeze();

        // The later half, over which a drifting carrier moves less.
        let recent = &outputs[outputs.len().saturating_sub(self.stretch / 2)..];
        let stripped =
            recent.iter().map(|y| y.convert::<Complex64>().powu(self.order) * self.moment.conj());
        let line = self.finder.find(&stripped.collect::<Vec<_>>(), PI);
        let order = f64::from(self.order);
        let phase = (line.phase + line.frequency * recent.len() as f64) / order;
        demodulator.set_criterion(Criterion::DecisionDirected);
        demodulator.set_carrier(Carrier { phase, frequency: line.frequency / order })?;
        Ok((line.prominence > CARRIER_LINE).then_some(demodulator))
    }

    /// Where the training lies, and the carrier there: the input times its conjugate is then a tone.
    fn find_training(&self, x: &Regressors, stretch: Range<usize>) -> Option<(usize, Line)> {
        let (len, taps) = (self.training.len(), x.get(0).len());
        let last = stretch.end.checked_sub(len).filter(|_| len > 0)?;
        let (mut finder, mut products) = (LineFinder::new(len), Vec::new());
        let line_at = |start: usize| {
            products.clear();
            let received = (start..).map(|n| x.get(n)[taps / 2].convert::<Complex64>());
            products.extend(
                self.training
                    .iter()
                    .zip(received)
                    .map(|(s, x)| x * s.convert::<Complex64>().conj()),
            );
            (start, finder.find(&products, PI))
        };
        let best = (stretch.start..=last)
            .map(line_at)
            .max_by(|a, b| a.1.prominence.total_cmp(&b.1.prominence));
        best.filter(|(_, line)| line.prominence > TRAINING_LINE)
    }

    fn start_trained(
        &self,
        x: &Regressors,
        start: usize,
        line: Line,
        end: usize,
    ) -> Result<Demodulator, Error> {
        let mut demodulator = self.starts[0].clone();
        demodulator.step_frame(x.get(start))?;
        demodulator.set_criterion(Criterion::DecisionDirected);
        for _ in 0..(1024 / self.training.len()).min(4) {
            demodulator.set_carrier(Carrier { phase: line.phase, frequency: line.frequency })?;
            for (n, &symbol) in (start..).zip(&self.training) {
                demodulator.train(x.get(n), symbol)?;
            }
        }
        forward(&mut demodulator, x, start + self.training.len()..end)?;
        Ok(demodulator)
    }
}

fn forward(
    demodulator: &mut Demodulator,
    x: &Regressors,
    symbols: Range<usize>,
) -> Result<Vec<Complex32>, Error> {
    symbols.map(|n| demodulator.step_frame(x.get(n))).collect()
}

/// Runs from the last symbol to the first, and leaves the phase loop ready to go forward from there.
fn backward(
    demodulator: &mut Demodulator,
    x: &Regressors,
    symbols: Range<usize>,
) -> Result<Vec<Complex32>, Error> {
    turn_round(demodulator)?;
    let mut outputs: Vec<_> =
        symbols.rev().map(|n| demodulator.step_frame(x.get(n))).collect::<Result<_, _>>()?;
    turn_round(demodulator)?;
    outputs.reverse();
    Ok(outputs)
}

fn turn_round(demodulator: &mut Demodulator) -> Result<(), Error> {
    let Carrier { phase, frequency } = demodulator.carrier();
    demodulator.set_carrier(Carrier { phase: phase - frequency, frequency: -frequency })
}
