//! From a capture to symbols: clock, equaliser, carrier and a verdict.

mod acquisition;
mod clock;
mod line;
mod quality;

use alloc::vec::Vec;

use adaptive::{Signal, check_samples, require};
use core_linalg::kernels::wide_energy;
use core_linalg::{Complex32, Scalar};

use crate::{Constellation, Error};
use acquisition::{Acquirer, Demodulator};
use clock::Clock;
use quality::Quality;

/// The symbols that are gathered before a search, because the clock's rate is measured over them.
const LOOK_AHEAD: usize = 4096;
/// Lock is judged on blocks of this many symbols, and lost after two bad ones in a row.
const BLOCK: usize = 64;
const FEWEST_SYMBOLS: usize = 128;

/// A receiver for a linearly modulated signal that is within a small part of the symbol rate of
/// baseband. It needs only the constellation and the nominal samples per symbol.
///
/// It searches stretch after stretch for a signal. On finding one it equalises backwards to where
/// the signal began and then follows it, so no symbols are lost to convergence. One symbol comes out
/// for each symbol period of the input; those of a stretch with no signal are zero.
///
/// Without training, the symbols may be turned by any angle that maps the constellation onto itself.
/// While it searches, the receiver allocates and holds back up to 8192 symbols.
#[derive(Clone, Debug)]
pub struct Receiver {
    acquirer: Acquirer,
    clock: Clock,
    /// `None` while searching.
    tracker: Option<Tracker>,
    /// The symbols at the start of the clock's buffer that a search has passed over.
    searched: usize,
    emitted: u64,
    samples: u64,
    /// Over all that was received in lock.
    quality: Quality,
    lock: Option<Lock>,
}

/// What was received.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lock {
    /// How many symbols were judged to be in lock.
    pub symbols: usize,
    /// The power of their distance from the nearest points, over the constellation's.
    pub error_power: f64,
    /// The carrier's offset when the signal was first found, in cycles a symbol.
    pub carrier_offset: f64,
    /// How much faster than nominal the symbols then came, as a share of the rate.
    pub clock_offset: f64,
    /// Where the training sequence first starts among the symbols.
    pub training_start: Option<u64>,
}

#[derive(Clone, Debug)]
struct Tracker {
    demodulator: Demodulator,
    /// The last symbol, as received and as decided.
    previous: [Complex32; 2],
    block: Quality,
    bad_blocks: usize,
}

impl Receiver {
    /// `samples_per_symbol` is 1, for samples that are already on the symbol clock, or any number from
    /// 2 to 64. The true rate may be 1% off.
    pub fn new(constellation: Constellation, samples_per_symbol: f64) -> Result<Self, Error> {
        let valid = samples_per_symbol == 1.0 || (2.0..=64.0).contains(&samples_per_symbol);
        require("samples_per_symbol", samples_per_symbol, valid, "1, or from 2 to 64")?;
        let clock = Clock::new(samples_per_symbol);
        Ok(Self {
            acquirer: Acquirer::new(constellation, clock.spacing())?,
            clock,
            tracker: None,
            searched: 0,
            emitted: 0,
            samples: 0,
            quality: Quality::default(),
            lock: None,
        })
    }

    /// Starts from these known symbols, at any scale, wherever they occur. That fixes the phase, and
    /// opens channels that a blind start cannot. Nothing locks until they have been found.
    pub fn training(mut self, symbols: &[Complex32]) -> Result<Self, Error> {
        let count = symbols.len();
        require("the number of training symbols", count as f64, count >= 48, "at least 48")?;
        symbols.iter().zip(0..).try_for_each(|(&s, n)| check_samples(&[s], Signal::Desired, n))?;
        let power = wide_energy(symbols) / count as f64;
        require("the training symbols' power", power, power > 0.0, "above 0")?;
        self.acquirer.train_on(symbols, power);
        Ok(self)
    }

    /// Takes samples, and appends the symbols that are ready.
    pub fn process(
        &mut self,
        samples: &[Complex32],
        symbols: &mut Vec<Complex32>,
    ) -> Result<(), Error> {
        for piece in samples.chunks(LOOK_AHEAD) {
            for &sample in piece {
                check_samples(&[sample], Signal::Input, self.samples)?;
                self.clock.push(sample);
                self.samples += 1;
            }
            while self.track(symbols) && self.clock.ready() >= self.searched + LOOK_AHEAD {
                self.search(symbols);
            }
        }
        Ok(())
    }

    /// Ends the stream, appends the rest of the symbols, and gives the verdict: `None` for no lock.
    pub fn finish(mut self, symbols: &mut Vec<Complex32>) -> Option<Lock> {
        self.clock.finish();
        while self.track(symbols) && self.clock.ready() >= self.searched + FEWEST_SYMBOLS {
            self.search(symbols);
        }
        self.skip(self.clock.ready(), symbols);
        self.lock()
    }

    /// What has been received so far.
    pub fn lock(&self) -> Option<Lock> {
        let (symbols, error_power) = (self.quality.symbols, self.quality.error_power());
        self.lock.map(|lock| Lock { symbols, error_power, ..lock })
    }

    /// Follows the signal through what is ready. Returns `true` if there is none to follow.
    fn track(&mut self, symbols: &mut Vec<Complex32>) -> bool {
        while let Some(tracker) = &mut self.tracker {
            if self.clock.ready() == 0 {
                return false;
            }
            // A demodulator that diverges has reset itself, and so loses the lock.
            let y = tracker.demodulator.step_frame(self.clock.next_regressor()).unwrap_or_default();
            let decision =
                tracker.block.add(&self.acquirer.constellation, y).convert::<Complex32>();
            symbols.push(y);
            self.emitted += 1;

            // Mueller and Müller's detector: positive when the samples are taken early.
            let [last_y, last_decision] = core::mem::replace(&mut tracker.previous, [y, decision]);
            let early = (last_decision.conj() * y - decision.conj() * last_y).re;
            self.clock.steer(f64::from(early).clamp(-1.0, 1.0), self.acquirer.memory);

            if tracker.block.symbols == BLOCK {
                let block = core::mem::take(&mut tracker.block);
                if self.acquirer.holds_lock(&tracker.demodulator, block) {
                    self.quality.merge(block);
                    tracker.bad_blocks = 0;
                } else if tracker.bad_blocks == 0 {
                    tracker.bad_blocks = 1;
                } else {
                    self.tracker = None;
                }
            }
        }
        true
    }

    /// Tries one stretch, and then either locks or moves on.
    fn search(&mut self, symbols: &mut Vec<Complex32>) {
        let ready = self.clock.ready();
        self.clock.measure(self.searched..ready.min(self.searched + LOOK_AHEAD));
        let stretch = self.searched..self.clock.ready().min(self.searched + self.acquirer.stretch);
        let regressors = self.clock.regressors(stretch.end);
        let Ok(Some(found)) = self.acquirer.acquire(&regressors, stretch.clone()) else {
            // Stretches overlap, and one stretch is kept before the next to equalise backwards into.
            self.searched += self.acquirer.stretch / 2;
            let dropped =
                self.searched.saturating_sub(self.acquirer.stretch).min(self.clock.ready());
            self.skip(dropped, symbols);
            self.searched -= dropped;
            return;
        };

        self.lock.get_or_insert(Lock {
            symbols: 0,
            error_power: 0.0,
            carrier_offset: found.demodulator.carrier().frequency / core::f64::consts::TAU,
            clock_offset: self.clock.offset(),
            training_start: found.training_start.map(|start| self.emitted + start as u64),
        });
        self.quality.merge(found.quality);
        self.emitted += stretch.end as u64;
        self.clock.advance(stretch.end);
        symbols.extend(found.symbols);
        let (demodulator, previous, block) =
            (found.demodulator, Default::default(), Quality::default());
        (self.tracker, self.searched) =
            (Some(Tracker { demodulator, previous, block, bad_blocks: 0 }), 0);
    }

    fn skip(&mut self, count: usize, symbols: &mut Vec<Complex32>) {
        symbols.extend(core::iter::repeat_n(Complex32::ZERO, count));
        self.emitted += count as u64;
        self.clock.advance(count);
    }
}
