//! The four ways in which a solver is used, each reduced to the regressor and target that it sees.

use adaptive::{Complex64 as C, Filter, Method, Scalar, Store};
use blind_cma::{Blind, BlindFilter, Constellation};
use constrained::{Basis, ConstrainedFilter, Constraints};
use proptest::test_runner::TestCaseError;
use simulate::Random;

use crate::oracle::{dot, norm, wide};
use crate::stream::Case;

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub blind: bool,
    pub constrained: bool,
    pub store: Store,
}

impl Setting {
    pub const PLAIN: Self = Self { blind: false, constrained: false, store: Store::Automatic };
}

enum AnyFilter<T: Scalar, M: Method<T>> {
    Plain(Filter<T, M>),
    Constrained(ConstrainedFilter<T, M>),
    Blind(BlindFilter<T, M>),
}

pub struct Subject<T: Scalar, M: Method<T>> {
    filter: AnyFilter<T, M>,
    /// In double precision, for the same constraints.
    basis: Basis<C>,
}

/// What the solver should have been given, worked out from the data and the weights.
pub struct Sample {
    pub regressor: Vec<C>,
    pub target: C,
    /// The sizes that rounding is relative to: of the weights, and of the terms in `e` and `u·conj(e)`.
    pub size: f64,
    pub error_size: f64,
    pub gradient_size: f64,
}

impl Case {
    /// One or two, if the setting has any.
    pub fn constraint_columns<T: Scalar>(&self) -> Vec<(Vec<T>, T)> {
        let random = &mut Random::stream(self.seed, 1);
        let count = if self.setting.constrained { 1 + self.seed % 2 } else { 0 };
        let column = |k| {
            // A large element of its own keeps each column well apart from the other.
            let mut column = random.plant::<T>(self.shape.weights());
            column[k as usize] = 2f64.convert();
            (column, random.symbol())
        };
        (0..count).map(column).collect()
    }

    pub fn constraints<T: Scalar, U: Scalar>(&self) -> Constraints<U> {
        let add = |all: Constraints<U>, (column, response): (Vec<T>, T)| {
            all.with(&column.iter().map(|c| c.convert()).collect::<Vec<U>>(), response.convert())
        };
        self.constraint_columns().into_iter().fold(Constraints::new(self.shape.weights()), add)
    }
}

impl<T: Scalar, M: Method<T>> Subject<T, M> {
    pub fn new(case: &Case, method: M) -> Result<Self, TestCaseError> {
        let (Setting { blind, constrained, .. }, constraints) =
            (case.setting, case.constraints::<T, T>());
        let mut filter = if blind {
            let settings = Blind::new(Constellation::bpsk()).signal_power(1.0);
            let settings = if constrained { settings.constraints(constraints) } else { settings };
            AnyFilter::Blind(settings.filter(case.shape, method)?)
        } else if constrained {
            AnyFilter::Constrained(ConstrainedFilter::new(case.shape, &constraints, method)?)
        } else {
            AnyFilter::Plain(Filter::new(case.shape, method)?)
        };
        match &mut filter {
            AnyFilter::Plain(filter) => filter.set_gain(case.gain())?,
            AnyFilter::Constrained(filter) => filter.set_gain(case.gain())?,
            AnyFilter::Blind(filter) => filter.set_gain(case.gain())?,
        }
        Ok(Self { filter, basis: Basis::new(&case.constraints::<T, C>())? })
    }

    pub fn weights(&self) -> Vec<C> {
        match &self.filter {
            AnyFilter::Plain(filter) => wide(&filter.weights()),
            AnyFilter::Constrained(filter) => wide(&filter.weights()),
            AnyFilter::Blind(filter) => wide(&filter.weights()),
        }
    }

    /// In the solver's coordinates.
    pub fn free_weights(&self) -> Vec<C> {
        self.basis.nearest(&self.weights())
    }

    pub fn solver(&self) -> &M::Solver {
        match &self.filter {
            AnyFilter::Plain(filter) => filter.solver(),
            AnyFilter::Constrained(filter) => filter.solver(),
            AnyFilter::Blind(filter) => filter.solver(),
        }
    }

    /// `x` is the regressor that `frame` completes. There is no sample if a blind filter holds, as it
    /// does while its line fills and on regressors far from the mean level.
    pub fn step(&mut self, frame: &[T], x: &[C], d: T) -> Result<Option<Sample>, TestCaseError> {
        let (w, v) = (self.weights(), self.free_weights());
        let (y, reach, d_wide) = (dot(&w, x), norm(&w) * norm(x), d.convert::<C>());
        let (factor, error, factor_size, error_size) = match &mut self.filter {
            AnyFilter::Plain(filter) => {
                filter.step_frame(frame, d).map(|_| (C::ONE, d_wide - y, 1.0, d_wide.norm()))?
            }
            AnyFilter::Constrained(filter) => filter
                .step_frame(frame, d)
                .map(|_| (C::ONE, d_wide - y, 1.0, d_wide.norm() + reach))?,
            AnyFilter::Blind(filter) => {
                let age = filter.age();
                filter.step_frame(frame)?;
                if filter.age() == age {
                    return Ok(None);
                }
                (y.conj(), C::from(1.0 - y.norm_sqr()), reach, 1.0 + reach * y.norm())
            }
        };
        let regressor: Vec<C> = self.basis.nearest(x).iter().map(|x| x * factor).collect();
        let (target, gradient_size) =
            (error + dot(&v, &regressor), factor_size * norm(x) * error_size);
        Ok(Some(Sample { regressor, target, size: norm(&w), error_size, gradient_size }))
    }
}
