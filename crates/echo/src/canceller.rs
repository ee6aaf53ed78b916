//! The streaming canceller.

use adaptive::{Analysis, Error, Real, Signal, Subbands, check_length, check_samples, require};
use core_linalg::{Archive, State};

use crate::bands::Bands;
use crate::blend::Blend;
use crate::clock::Clock;
use crate::history::History;
use crate::playback::Playback;
use crate::tracker::{Alignment, Tracker};

/// Takes the echo of a far end out of a microphone.
///
/// It subtracts a prediction made from the far end, and suppresses nothing: with a silent far end the microphone
/// comes back exactly, [`Self::latency`] samples late. It finds an echo up to 1.5 s late, and follows a clock drift of
/// several hundred parts per million. Once built, it never allocates.
#[derive(Debug)]
pub struct Canceller {
    /// The arguments of [`Self::build`].
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    recipe: (u32, f64, usize, usize),
    far: History<f32>,
    microphone: History<f64>,
    /// How long the microphone is held back, so that its echo comes after the far end.
    look_ahead: usize,
    tracker: Tracker,
    /// The delay at the start, if it was known then.
    start: Option<f64>,
    playback: Playback,
    far_bands: Analysis,
    frames: Subbands<f64>,
    bands: Bands,
    blend: Blend,
    /// Scratch for one hop of the microphone and of its echo.
    heard: Vec<f64>,
    echo: Vec<f64>,
}

#[cfg(feature = "serde")]
adaptive::resumable!([] Canceller as ["echo canceller"], (u32, f64, usize, usize),
    |canceller| canceller.recipe,
    |(rate, tail, look_ahead, longest_delay)| Canceller::build(rate, tail, look_ahead, longest_delay));

impl State for Canceller {
    fn transfer(&mut self, archive: &mut Archive) {
        let Self {
            far, microphone, tracker, start, playback, far_bands, frames, bands, blend, ..
        } = self;
        let parts: [&mut dyn State; 9] =
            [far, microphone, tracker, start, playback, far_bands, frames, bands, blend];
        parts.into_iter().for_each(|part| part.transfer(archive));
        if archive.is_loading() {
            self.playback = self.playback.rebuilt(&self.far);
        }
    }
}

impl Clone for Canceller {
    fn clone(&self) -> Self {
        Self {
            far: self.far.clone(),
            microphone: self.microphone.clone(),
            tracker: self.tracker.clone(),
            playback: self.playback.rebuilt(&self.far),
            far_bands: self.far_bands.clone(),
            frames: self.frames.clone(),
            bands: self.bands.clone(),
            blend: self.blend.clone(),
            heard: self.heard.clone(),
            echo: self.echo.clone(),
            ..*self
        }
    }
}

pub(crate) fn check_rate(rate: u32) -> Result<u32, Error> {
    require(
        "the sample rate",
        rate.into(),
        (8000..=48_000).contains(&rate),
        "from 8000 to 48000 Hz",
    )
    .map(|_| rate)
}

/// Refuses signals of different lengths, or with a sample that is not finite.
pub(crate) fn check_signals<R: Real>(
    far: &[R],
    microphone: &[R],
    position: i64,
) -> Result<(), Error> {
    check_length("the microphone", microphone, far.len())?;
    far.iter().zip(microphone).zip(position as u64..).try_for_each(|((x, d), n)| {
        check_samples(&[x.convert::<f32>()], Signal::Input, n).and(check_samples(
            &[d.convert::<f32>()],
            Signal::Desired,
            n,
        ))
    })
}

impl Canceller {
    /// The default length of the echo after its first arrival, in seconds.
    pub const TAIL: f64 = 0.128;

    /// For a sample `rate` from 8 to 48 kHz.
    pub fn new(rate: u32) -> Result<Self, Error> {
        Self::with_tail(rate, Self::TAIL)
    }

    /// The same for an echo that lasts `tail` seconds, at most 1. The work grows with its square.
    pub fn with_tail(rate: u32, tail: f64) -> Result<Self, Error> {
        Self::build(rate, tail, 0, 0)
    }

    /// The far end is kept for `longest_delay` beyond the tracker's window.
    pub(crate) fn build(
        rate: u32,
        tail: f64,
        look_ahead: usize,
        longest_delay: usize,
    ) -> Result<Self, Error> {
        require("the tail", tail, tail > 0.0 && tail <= 1.0, "above 0 and at most 1 second")?;
        let reach = look_ahead.max(longest_delay);
        require("the delay", reach as f64, reach <= 1 << 24, "at most 16777216 samples")?;
        // At most 32 ms, and of a length that transforms quickly.
        let (len, tracker) = (check_rate(rate)? as usize / 1000 * 32, Tracker::new(rate));
        let (frames, far_bands) = (Subbands::new(len, 1)?, Analysis::new(len)?);
        let (hop, bands) = (far_bands.hop(), frames.bands());
        let mut canceller = Self {
            recipe: (rate, tail, look_ahead, longest_delay),
            far: History::new(tracker.window() + longest_delay),
            microphone: History::new(look_ahead + len + hop + tracker.block()),
            look_ahead,
            tracker,
            start: None,
            playback: Playback::new(hop),
            far_bands,
            frames,
            bands: Bands::new(bands, (tail * f64::from(rate) / hop as f64).ceil() as usize + 2),
            blend: Blend::new(bands),
            heard: vec![0.0; hop],
            echo: vec![0.0; hop],
        };
        canceller.rewind();
        Ok(canceller)
    }

    /// Starts from what a survey found.
    pub(crate) fn knowing(mut self, clock: Clock) -> Self {
        (self.tracker.clock, self.start) = (clock, Some(clock.delay + self.look_ahead as f64));
        self.rewind();
        self
    }

    /// The samples by which the output lags the microphone. That is at most 32 ms.
    pub fn latency(&self) -> usize {
        self.look_ahead + self.frames.latency()
    }

    /// Where the echo is now, if one has been found.
    pub fn alignment(&self) -> Option<Alignment> {
        let offset = self.tracker.strongest_offset() - self.look_ahead as f64;
        self.tracker.is_locked().then(|| self.tracker.clock.alignment(offset))
    }

    /// Takes what was played and what was heard over the same stretch, of any length, and fills `clean`.
    ///
    /// If a sample is refused, none has been processed.
    pub fn process<R: Real>(
        &mut self,
        far: &[R],
        microphone: &[R],
        clean: &mut [R],
    ) -> Result<(), Error> {
        check_signals(far, microphone, self.far.len)?;
        check_length("the output", clean, far.len())?;
        let (hop, block, mut done) = (self.heard.len(), self.tracker.block(), 0);
        while done < far.len() {
            let position = self.far.len as usize;
            let piece = done..done
                + (far.len() - done).min(hop - position % hop).min(block - position % block);
            done = piece.end;
            self.far.push(&far[piece.clone()]);
            self.microphone.push(&microphone[piece.clone()]);
            if (self.far.len as usize).is_multiple_of(block) {
                let has_echo = self.tracker.update(&self.far, &self.microphone, self.look_ahead);
                self.bands.end_block(has_echo);
            }
            self.predict(piece.len())?;
            self.microphone.read(self.far.len - self.latency() as i64, &mut clean[piece.clone()]);
            clean[piece]
                .iter_mut()
                .zip(&self.echo)
                .for_each(|(clean, &echo)| *clean -= R::of(echo));
        }
        Ok(())
    }

    /// Goes back to the start of the signals, and keeps the response that has been learned.
    pub(crate) fn rewind(&mut self) {
        (self.far.len, self.microphone.len) = (0, 0);
        self.tracker.restart(self.start);
        self.frames.reset();
        self.far_bands.reset();
        self.bands.interrupt();
        self.blend.reset();
        let hop = self.heard.len();
        self.playback.jump(hop as i64, wanted_delay(&self.tracker, hop));
    }

    /// Fills `echo` for the newest `count` samples, which lie within one hop.
    fn predict(&mut self, count: usize) -> Result<(), Error> {
        let Self { far, tracker, playback, far_bands, bands, blend, heard, .. } = self;
        let hop = heard.len();
        self.microphone.read(far.len - self.look_ahead as i64, &mut heard[..count]);
        self.frames.process(&heard[..count], &mut self.echo[..count], |microphone, echo| {
            // An echo that has moved by a few hops is still within the taps.
            let (wanted, hops) = (wanted_delay(tracker, hop), hop as i64);
            if tracker.is_locked()
                && !(-hops..=2 * hops)
                    .contains(&(Playback::possible(wanted) - playback.delay(far.len)))
            {
                playback.jump(far.len, wanted);
                bands.reset();
            }
            let played = playback.hop(far, tracker.clock.sure_slope());
            bands.step(far_bands.push(played.iter().map(|x| x.wide())), microphone, echo);
            blend.apply(microphone, echo);
            Ok(())
        })
    }
}

/// The far end goes in a hop before its echo, as a frame spreads each path over its neighbours.
fn wanted_delay(tracker: &Tracker, hop: usize) -> i64 {
    if tracker.is_locked() { tracker.clock.delay as i64 - hop as i64 } else { 0 }
}
