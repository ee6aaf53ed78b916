//! Takes the echo out of a recording that has been surveyed.

use adaptive::{Error, Real, check_length};

use crate::Canceller;
use crate::canceller::check_signals;

/// Cleans a recording in constant memory. The output is aligned with the microphone, and as long. With no echo it is the
/// microphone itself.
///
/// ```
/// # let (far, microphone) = (vec![0.0; 16_000], vec![0.25; 16_000]);
/// let mut survey = echo::Survey::new(16_000)?;
/// survey.push(&far, &microphone)?;
///
/// let mut cleaner = survey.cleaner(echo::Canceller::TAIL)?;
/// cleaner.rehearse(&far, &microphone)?;
/// let mut clean = cleaner.push(&far, &microphone)?;
/// clean.extend(cleaner.finish::<f32>()?);
/// assert_eq!(clean.len(), microphone.len());
/// # Ok::<(), echo::Error>(())
/// ```
#[derive(Debug)]
pub struct Cleaner {
    canceller: Option<Canceller>,
    unrehearsed: usize,
    pushed: usize,
}

impl Cleaner {
    /// The `canceller` will have learned the echo after the `opening` samples.
    pub(crate) fn new(canceller: Option<Canceller>, opening: usize) -> Self {
        Self { canceller, unrehearsed: opening, pushed: 0 }
    }

    /// How many more samples [`rehearse`](Self::rehearse) has a use for. It ignores the rest.
    pub fn unrehearsed(&self) -> usize {
        self.unrehearsed
    }

    /// Learns from the next stretch of the recording's opening, so that the output has no stretch of learning.
    pub fn rehearse<R: Real>(&mut self, far: &[R], microphone: &[R]) -> Result<(), Error> {
        check_length("far", far, microphone.len())?;
        let count = far.len().min(self.unrehearsed);
        if let Some(canceller) = &mut self.canceller {
            canceller.process(&far[..count], &microphone[..count], &mut vec![R::zero(); count])?;
        }
        self.unrehearsed -= count;
        Ok(())
    }

    /// Takes the next stretch of the recording, from its first sample again, and returns the output that is ready.
    pub fn push<R: Real>(&mut self, far: &[R], microphone: &[R]) -> Result<Vec<R>, Error> {
        let mut clean = microphone.to_vec();
        match &mut self.canceller {
            Some(canceller) => {
                if self.pushed == 0 {
                    canceller.rewind();
                    self.unrehearsed = 0;
                }
                canceller.process(far, microphone, &mut clean)?;
                clean.drain(..canceller.latency().saturating_sub(self.pushed).min(far.len()));
            }
            None => check_signals(far, microphone, self.pushed as i64)?,
        }
        self.pushed += far.len();
        Ok(clean)
    }

    /// The rest of the output.
    pub fn finish<R: Real>(mut self) -> Result<Vec<R>, Error> {
        let silence = vec![R::zero(); self.canceller.as_ref().map_or(0, Canceller::latency)];
        self.push(&silence, &silence)
    }
}
