//! Noticing that what the bands know is out of date. They weigh frames by loudness, so they would take minutes to
//! forget a far end, or an echo, that has since been turned far down.

use core_linalg::state;

/// A far end whose activity stays under this passes for a pause.
const IDLE: f64 = 0.1;
/// A prediction that leaves this many times the microphone's energy is of a louder echo than there is.
const HARMFUL: f64 = 2.0;
/// The blocks in which the tracker must find the echo meanwhile.
const PROOFS: usize = 6;

/// What is out of date.
pub enum Stale {
    Level,
    Response,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Review {
    /// Over this block: the highest activity, and the energy of the microphone and of the error.
    activity: f64,
    microphone: f64,
    error: f64,
    /// The blocks with an echo since the last that was not idle, and since the last that was not harmful.
    idle: usize,
    harmful: usize,
}

state!([] Review { activity, microphone, error, idle, harmful });

impl Review {
    pub fn record(&mut self, activity: f64, microphone: f64, error: f64) {
        self.activity = self.activity.max(activity);
        (self.microphone, self.error) = (self.microphone + microphone, self.error + error);
    }

    /// Takes the tracker's verdict on the block.
    pub fn end_block(&mut self, has_echo: bool) -> Option<Stale> {
        let Self { activity, microphone, error, idle, harmful } = std::mem::take(self);
        let count =
            |holds: bool, blocks: usize| if holds { blocks + usize::from(has_echo) } else { 0 };
        match (count(activity < IDLE, idle), count(error > HARMFUL * microphone, harmful)) {
            (_, PROOFS..) => Some(Stale::Response),
            (PROOFS.., _) => Some(Stale::Level),
            counts => {
                (self.idle, self.harmful) = counts;
                None
            }
        }
    }
}
