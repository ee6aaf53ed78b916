//! The loop around every batch method.

use num_traits::One;

use crate::Scalar;

/// A residual that has grown by this factor will not come back.
const RUNAWAY: f64 = 1e30;

/// A method that improves an answer a step at a time.
pub trait Iteration {
    /// The type of the factor on a step.
    type Gain: Scalar;

    /// Takes `gain` times the step that the method calls for, or says why there is none.
    fn step(&mut self, gain: Self::Gain) -> Result<(), Stop>;

    /// How far the answer is from done. The tolerance applies to this.
    fn residual(&self) -> f64;

    /// Works the residual out afresh from the answer, as a carried one drifts.
    fn refresh(&mut self);
}

/// Why an iteration ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The residual, worked out afresh, is within the tolerance.
    #[error("it converged")]
    Converged,
    /// The steps ran out.
    #[error("it reached the step limit")]
    StepLimit,
    /// No step helps any more.
    #[error("it stalled")]
    Stalled,
    /// The residual ran away.
    #[error("it diverged")]
    Diverged,
    /// The method needs a positive definite matrix, and met a direction that shows it has none.
    #[error("the matrix is not positive definite")]
    Indefinite,
}

/// How an iteration ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    /// Why.
    pub stop: Stop,
    /// The steps taken.
    pub steps: usize,
    /// [`Iteration::residual`], worked out afresh.
    pub residual: f64,
}

/// When to stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Driver {
    /// The residual that is small enough.
    pub tolerance: f64,
    /// The most steps.
    pub max_steps: usize,
}

impl Driver {
    /// Steps `method` until it stops.
    pub fn run(self, method: &mut impl Iteration) -> Report {
        self.run_with(method, [], |_| {})
    }

    /// The same with a gain on each step, which is 1 once `gains` run out. `observe` sees the method
    /// at the start and after each step.
    pub fn run_with<M: Iteration>(
        self,
        method: &mut M,
        gains: impl IntoIterator<Item = M::Gain>,
        mut observe: impl FnMut(&M),
    ) -> Report {
        let (mut gains, mut steps) = (gains.into_iter(), 0);
        let (ceiling, mut last_checked) = (RUNAWAY * method.residual().max(1.0), f64::INFINITY);
        let stop = loop {
            observe(method);
            if method.residual() <= self.tolerance {
                method.refresh();
                let residual = method.residual();
                if residual <= self.tolerance {
                    return Report { stop: Stop::Converged, steps, residual };
                } else if residual >= last_checked {
                    break Stop::Stalled;
                }
                last_checked = residual;
            }
            if !(..ceiling).contains(&method.residual()) {
                break Stop::Diverged;
            } else if steps == self.max_steps {
                break Stop::StepLimit;
            } else if let Err(stop) = method.step(gains.next().unwrap_or(One::one())) {
                break stop;
            }
            steps += 1;
        };
        method.refresh();
        Report { stop, steps, residual: method.residual() }
    }
}
