//! The delay and drift of a whole recording.

use adaptive::{Error, Real};

use crate::canceller::{check_rate, check_signals};
use crate::clock::Clock;
use crate::history::History;
use crate::tracker::Tracker;
use crate::{Alignment, Canceller, Cleaner};

/// Goes through a recording once, in constant memory, and finds an echo from 0.5 s early to 1 s late.
#[derive(Clone, Debug)]
pub struct Survey {
    rate: u32,
    far: History<f32>,
    microphone: History<f64>,
    tracker: Tracker,
    /// The latest stretch with one delay, and the one that the recording is taken to open with.
    latest: Option<Stretch>,
    first: Option<Stretch>,
}

#[derive(Clone, Copy, Debug)]
struct Stretch {
    /// When it was found, and its delay then.
    time: f64,
    delay: f64,
    /// How far its strongest path is from that, and the blocks that bore it out.
    offset: f64,
    matches: usize,
}

/// A stretch with this many matches is real, however long a later one is.
const SURE: usize = 12;

impl Survey {
    /// For a sample `rate` from 8 to 48 kHz.
    pub fn new(rate: u32) -> Result<Self, Error> {
        let tracker = Tracker::new(check_rate(rate)?);
        Ok(Self {
            rate,
            far: History::new(tracker.window()),
            microphone: History::new(tracker.window()),
            tracker,
            latest: None,
            first: None,
        })
    }

    /// How long the microphone is held back, so that an early echo can be seen.
    fn look_ahead(&self) -> usize {
        2 * self.tracker.block()
    }

    /// Takes the next stretch of both signals.
    pub fn push<R: Real>(&mut self, mut far: &[R], mut microphone: &[R]) -> Result<(), Error> {
        check_signals(far, microphone, self.far.len)?;
        let block = self.tracker.block();
        while !far.is_empty() {
            let count = far.len().min(block - self.far.len as usize % block);
            self.far.push(&far[..count]);
            self.microphone.push(&microphone[..count]);
            (far, microphone) = (&far[count..], &microphone[count..]);
            if (self.far.len as usize).is_multiple_of(block) {
                self.tracker.update(&self.far, &self.microphone, self.look_ahead());
                self.note_stretch();
            }
        }
        Ok(())
    }

    fn note_stretch(&mut self) {
        let Some(matches @ 1..) = self.tracker.matches else { return self.latest = None };
        let (time, delay, offset) =
            (self.far.len as f64, self.tracker.clock.delay, self.tracker.strongest_offset());
        let stretch = Stretch {
            matches,
            offset,
            ..self.latest.unwrap_or(Stretch { time, delay, offset, matches })
        };
        if self
            .first
            .is_none_or(|first| first.time == stretch.time || first.matches < matches.min(SURE))
        {
            self.first = Some(stretch);
        }
        self.latest = Some(stretch);
    }

    /// The clock at the first sample, once the microphone that is held back has been seen too.
    fn clock(&self) -> Option<Clock> {
        let mut ended = self.clone();
        let silence = vec![0f32; self.look_ahead() + self.tracker.block()];
        ended.push(&silence, &silence).ok()?;
        let (Stretch { time, delay, offset, .. }, mut clock) = (ended.first?, ended.tracker.clock);
        clock.jump(delay + offset - clock.slope * time - self.look_ahead() as f64);
        Some(clock)
    }

    /// The delay at the first sample, and the drift, if there is an echo in what has been pushed.
    pub fn alignment(&self) -> Option<Alignment> {
        self.clock().map(|clock| clock.alignment(0.0))
    }

    /// What takes the echo out of this recording, with a `tail` as in [`Canceller::with_tail`].
    pub fn cleaner(&self, tail: f64) -> Result<Cleaner, Error> {
        let Some(clock) = self.clock() else {
            return Canceller::with_tail(self.rate, tail).map(|_| Cleaner::new(None, 0));
        };
        let last = clock.delay + clock.slope * self.far.len as f64;
        let look_ahead = self.look_ahead() + (-clock.delay.min(last)).max(0.0) as usize;
        let longest = look_ahead + clock.delay.max(last).max(0.0) as usize;
        let canceller = Canceller::build(self.rate, tail, look_ahead, longest)?.knowing(clock);
        // An echo that was found only at the very end needs all of the recording.
        let found = self.first.map_or(self.far.len as usize, |stretch| stretch.time as usize);
        Ok(Cleaner::new(Some(canceller), found + 2 * self.rate as usize))
    }
}
