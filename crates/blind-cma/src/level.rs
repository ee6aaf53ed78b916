//! The level guard for blind filters, whose criteria only work on input of about unit power.

use core_linalg::{Real, state};

/// The power ratio, either way, beyond which a regressor is not learned from.
const RANGE: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Learn,
    Hold,
    /// Start again, at the level of this regressor.
    Restart,
}

/// Follows the mean power of the regressor's elements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LevelGuard<R> {
    /// Zero until the first regressor that is full of signal.
    level: R,
    /// The share that the next regressor has in the level, and the least that this falls to.
    share: R,
    least_share: R,
    /// The regressors in a row that were too loud, or too quiet.
    loud: usize,
    quiet: usize,
    taps: usize,
    max_loud: usize,
    max_quiet: usize,
}

state!([R: Real] LevelGuard<R> { level, share, loud, quiet });

impl<R: Real> LevelGuard<R> {
    pub fn new(taps: usize, memory: f64, max_quiet: usize) -> Self {
        Self {
            level: R::zero(),
            share: R::one(),
            least_share: R::of(memory.recip()),
            loud: 0,
            quiet: 0,
            taps,
            // One impulse is loud for as long as it is in the line.
            max_loud: (2 * taps).max(16),
            max_quiet,
        }
    }

    /// Forgets the level, or takes it to be `level`.
    pub fn reset(&mut self, level: R) {
        (self.level, self.share, self.loud, self.quiet) = (level, R::of(0.5), 0, 0);
    }

    /// The level, if it has crept out of the range about 1. It then counts as 1 again.
    pub fn take_drift(&mut self) -> Option<R> {
        let drifted = self.level > R::of(RANGE) || self.level * R::of(RANGE) < R::one();
        drifted.then(|| core::mem::replace(&mut self.level, R::one()))
    }

    pub fn knows_level(&self) -> bool {
        self.level > R::zero()
    }

    #[inline(always)]
    pub fn admit(&mut self, power: R) -> Action {
        let range = R::of(RANGE);
        if power <= range * self.level && range * power > self.level {
            self.level += (power - self.level) * self.share;
            if self.share > self.least_share {
                self.share /= R::one() + self.share;
            }
            (self.loud, self.quiet) = (0, 0);
            Action::Learn
        } else {
            self.out_of_range(power)
        }
    }

    #[cold]
    fn out_of_range(&mut self, power: R) -> Action {
        (self.loud, self.quiet) = if power < R::min_positive_value() {
            // There is nothing to acquire in true silence, so the taps are kept through it.
            (0, 0)
        } else if power < self.level {
            (0, self.quiet.saturating_add(1))
        } else {
            (self.loud + 1, 0)
        };
        let max_loud = if self.knows_level() { self.max_loud } else { self.taps - 1 };
        if self.loud > max_loud || self.quiet > self.max_quiet {
            Action::Restart
        } else {
            Action::Hold
        }
    }
}
