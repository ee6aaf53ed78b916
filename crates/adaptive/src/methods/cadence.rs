//! When a CLF method steps, and how it keeps `R`.

use crate::{Error, Store, require};
use core_linalg::state;

/// The first updates come after this share of the samples so far, so that a start is not slow.
const UPDATES_PER_AGE: usize = 8;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Cadence {
    pub store: Store,
    pub interval: usize,
    pub steps: Option<usize>,
    #[cfg_attr(feature = "serde", serde(skip))]
    age: usize,
    #[cfg_attr(feature = "serde", serde(skip))]
    next: usize,
}

state!([] Cadence { age, next } if |cadence| cadence.age <= UPDATES_PER_AGE * cadence.interval);

impl Default for Cadence {
    fn default() -> Self {
        Self { store: Store::Automatic, interval: 1, steps: None, age: 0, next: 0 }
    }
}

impl Cadence {
    pub fn check(self) -> Result<Self, Error> {
        let (interval, steps) = (self.interval, self.steps());
        require(
            "update_every",
            interval as f64,
            (1..=1 << 20).contains(&interval),
            "from 1 to 1048576",
        )?;
        require("steps", steps as f64, (1..=1000).contains(&steps), "from 1 to 1000")?;
        Ok(self)
    }

    /// Whether it is not the thesis's one step for each sample.
    #[inline(always)]
    pub fn is_in_blocks(self) -> bool {
        self.interval > 1 || self.steps.is_some()
    }

    pub fn steps(self) -> usize {
        self.steps.unwrap_or(4)
    }

    /// Counts a sample, and says whether an update is due.
    #[inline(always)]
    pub fn tick(&mut self) -> bool {
        self.age = (self.age + 1).min(UPDATES_PER_AGE * self.interval);
        self.next =
            self.next.checked_sub(1).unwrap_or((self.age / UPDATES_PER_AGE).saturating_sub(1));
        self.next == 0
    }

    pub fn reset(&mut self) {
        (self.age, self.next) = (0, 0);
    }
}

/// Gives a method with a `cadence` field its setters.
macro_rules! cadence_setters {
    () => {
        /// Moves the weights only once in this many samples, by several preconditioned steps on the cost.
        /// The output still comes sample by sample, with no delay. An eighth of the taps suits a long filter.
        #[must_use]
        pub fn update_every(mut self, samples: usize) -> Self {
            self.cadence.interval = samples;
            self
        }

        /// The steps at each such update; by default 4.
        #[must_use]
        pub fn steps(mut self, steps: usize) -> Self {
            self.cadence.steps = Some(steps);
            self
        }

        /// Overrides the choice of how `R` is kept.
        #[must_use]
        pub fn store(mut self, store: crate::Store) -> Self {
            self.cadence.store = store;
            self
        }
    };
}
pub(super) use cadence_setters;
