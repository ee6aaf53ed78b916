//! How loud an echo to expect, which sets the scale of the filters' prior.

use adaptive::Real;
use core_linalg::state;

/// The share of the sums that fades with each frame of a far end at its usual level.
const FADING: f64 = 0.002;
/// A frame counts in full from this far under that level.
const ACTIVE: f64 = 10.0;
/// A prior that is too wide costs far less than one that is too narrow.
const MARGIN: f64 = 3.0;
/// The prior is taken back when the gain falls by this factor.
const FALL: f64 = 10.0;

/// Regresses the microphone's energy on the far end's. The loudest frames have the most say, and pauses none.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathGain {
    /// Sums over frames of the far end's energy, and of that times its own, the microphone's and the error's.
    weight: f64,
    far: f64,
    microphone: f64,
    error: f64,
    /// The variance of the response that the filters have been given.
    granted: f64,
}

state!([] PathGain { weight, far, microphone, error, granted });

/// What the filters are to do in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Prior {
    /// The expected energy of a band's response.
    pub gain: f64,
    /// Variance to add to it, and the factor on what has been learned.
    pub grant: f64,
    pub kept: f64,
    /// The far end's usual energy, and from 0 to 1 how near this frame comes to it.
    pub level: f64,
    pub activity: f64,
}

impl PathGain {
    /// Takes the energies of one frame.
    pub fn update(&mut self, far: f64, microphone: f64) -> Prior {
        let activity = (ACTIVE * far * self.weight / self.far).min(1.0);
        let kept = 1.0 - FADING * activity;
        self.weight = kept * self.weight + far;
        self.far = kept * self.far + far * far;
        self.microphone = kept * self.microphone + far * microphone;
        self.error *= kept;

        let gain = MARGIN * self.microphone * self.far.recip_or_zero();
        let (mut grant, level) =
            ((gain - self.granted).max(0.0), self.far * self.weight.recip_or_zero());
        let mut kept = 1.0;
        if FALL * gain < self.granted {
            // The far end was faint until now, and unless it was of use, what was learned from it is noise.
            if self.error > 0.5 * (self.microphone - far * microphone) {
                kept = gain / self.granted;
            }
            (self.granted, grant) = (gain, 0.0);
        }
        self.granted += grant;
        Prior { gain, grant, kept, level, activity }
    }

    pub fn record_error(&mut self, far: f64, error: f64) {
        self.error += far * error;
    }
}
