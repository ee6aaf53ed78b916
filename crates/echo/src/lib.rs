//! Acoustic echo cancellation that needs only the sample rate.
//!
#![doc = concat!("```\n", include_str!("../examples/call.rs"), "```")]
//!
//! A [`Canceller`] follows the delay and the drift as it goes. For a recording, a [`Survey`] finds them first, and
//! gives a [`Cleaner`].

mod bands;
mod blend;
mod canceller;
mod cleaner;
mod clock;
mod history;
mod path_gain;
mod playback;
mod review;
mod survey;
mod tracker;

pub use adaptive::Error;
pub use canceller::Canceller;
pub use cleaner::Cleaner;
pub use survey::Survey;
pub use tracker::Alignment;
