//! Experiments with adaptive filters: seeded signals, the standard scenarios, Monte Carlo
//! ensembles and plots.
//!
//! ```
//! use adaptive::{ConjugateGradient, Filter};
//! use simulate::{Ensemble, Identification, decibels};
//!
//! let scenario = Identification { taps: 8, noise_variance: 1e-3 };
//! let filter = Filter::<f64, _>::new(8, ConjugateGradient::default())?;
//! let curve = Ensemble { trials: 100, seed: 1 }.learning_curve(&filter, &scenario, 200)?;
//! assert!(decibels(curve[199]) < -27.0);
//! # Ok::<(), adaptive::Error>(())
//! ```

mod ensemble;
mod link;
mod metrics;
mod mixture;
pub mod plot;
mod random;
mod scenario;
mod signals;

pub use ensemble::{Ensemble, mean_curve};
pub use link::Link;
pub use metrics::{decibels, misalignment_db, power, reduction_db};
pub use mixture::Mixture;
pub use random::Random;
pub use scenario::{Equalization, Identification, Prediction, Scenario, Trial};
pub use signals::{autoregressive, convolve, speech_like};
