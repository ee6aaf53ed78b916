//! The two parameters of an exponentially weighted least-squares cost.

use core_linalg::{Real, Scalar};

use crate::error::{require, require_forgetting_factor};
use crate::{Defaults, Error, Protection, Shape};

/// The cost is `Σ λᵏ·|d − wᴴx|²` over the past, plus a ridge on `w` that fades with it.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Window {
    pub forgetting_factor: Option<f64>,
    pub regularization: Option<f64>,
}

impl Window {
    pub fn lambda<R: Real>(self, shape: Shape) -> Result<R, Error> {
        let lambda = self.forgetting_factor.unwrap_or(1.0 - 1.0 / shape.memory());
        require_forgetting_factor(lambda).map(R::of)
    }

    pub fn or(self, defaults: Defaults) -> Self {
        Self {
            forgetting_factor: self.forgetting_factor.or(Some(1.0 - 1.0 / defaults.memory)),
            regularization: self.regularization.or(Some(defaults.prior)),
        }
    }

    pub fn protection(self) -> Protection {
        protection_with(self.regularization)
    }
}

/// A user who gives the regularisation has chosen how the filter starts.
pub(super) fn protection_with(regularization: Option<f64>) -> Protection {
    if regularization.is_some() { Protection::Lulls } else { Protection::Full }
}

pub(super) fn check_regularization<T: Scalar>(value: f64) -> Result<f64, Error> {
    let limit = T::Real::SAMPLE_LIMIT.wide();
    let valid = (0.0..=limit * limit).contains(&value);
    require("regularization", value, valid, "at least 0, and within the range of the precision")
}

/// Gives a method with a `window` field its setters.
macro_rules! window_setters {
    () => {
        /// The weight `λ` of each sample against the next, from 0.5 to 1. The filter remembers
        /// about `1 / (1 − λ)` samples: by default ten for each weight, and at least 320.
        #[must_use]
        pub fn forgetting_factor(mut self, lambda: f64) -> Self {
            self.window.forgetting_factor = Some(lambda);
            self
        }

        /// Starts from `R = regularization·I`, in units of input power, with the textbook's
        /// start-up in place of the level guard's.
        #[must_use]
        pub fn regularization(mut self, regularization: f64) -> Self {
            self.window.regularization = Some(regularization);
            self
        }
    };
}
pub(super) use window_setters;
