//! The far end as the loudspeaker played it: delayed, and on the microphone's clock.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Adjustable, Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};

use crate::clock::MAX_DRIFT;
use crate::history::History;

/// Half of this is a delay that even the earliest echo must allow.
const SINC: usize = 32;

#[derive(Debug)]
pub struct Playback {
    resampler: Async<f32>,
    /// The number of the next sample of the far end to be resampled.
    next: i64,
    input: Vec<f32>,
    output: Vec<f32>,
}

impl Playback {
    pub fn new(hop: usize) -> Self {
        let sinc = SincInterpolationParameters {
            f_cutoff: Some(1.0),
            interpolation: SincInterpolationType::Linear,
            ..SincInterpolationParameters::new(SINC, WindowFunction::Blackman)
        };
        let resampler =
            Async::new_sinc(1.0, 1.0 + 2.0 * MAX_DRIFT, &sinc, hop, 1, FixedAsync::Output);
        let resampler = resampler.expect("the ratio and the hop are valid");
        Self {
            input: vec![0.0; resampler.input_frames_max()],
            output: vec![0.0; hop],
            resampler,
            next: 0,
        }
    }

    /// By how many samples the hop that ends at `end` will be delayed.
    pub fn delay(&self, end: i64) -> i64 {
        end - self.next - self.resampler.input_frames_next() as i64 + SINC as i64 / 2
    }

    /// Makes that `delay`, or as near as the resampler allows.
    pub fn jump(&mut self, end: i64, delay: i64) {
        self.resampler.reset();
        self.next += self.delay(end) - Self::possible(delay);
    }

    pub fn possible(delay: i64) -> i64 {
        delay.max(SINC as i64 / 2)
    }

    /// The next hop, with a delay that grows by `slope` with each sample.
    pub fn hop(&mut self, far: &History<f32>, slope: f64) -> &[f32] {
        // What has not been played yet cannot be read.
        let slope = if self.delay(far.len) > SINC as i64 / 2 + 1 { slope } else { slope.max(0.0) };
        self.resampler
            .set_resample_ratio((1.0 - slope).recip(), false)
            .expect("the slope is bounded");
        let (count, hop) = (self.resampler.input_frames_next(), self.output.len());
        self.next += count as i64;
        far.read(self.next, &mut self.input[..count]);
        let input = InterleavedSlice::new(&self.input, 1, count).expect("the buffer fits");
        let mut output =
            InterleavedSlice::new_mut(&mut self.output, 1, hop).expect("the buffer fits");
        self.resampler.process_into_buffer(&input, &mut output, None).expect("the buffers fit");
        &self.output
    }
}
