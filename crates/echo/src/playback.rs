//! The far end as the loudspeaker played it: delayed, and on the microphone's clock.

use core_linalg::state;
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
    /// Where the resampler stands against that: 0 at its start, and then from −2 to −1. And the last slope.
    offset: f64,
    slope: f64,
    input: Vec<f32>,
    output: Vec<f32>,
}

state!([] Playback { next, offset, slope }
    if |this| this.next.abs() < 1 << 60 && (-3.0..=0.0).contains(&this.offset) && this.slope.abs() <= MAX_DRIFT);

impl Playback {
    pub fn new(hop: usize) -> Self {
        let sinc = SincInterpolationParameters {
            f_cutoff: Some(1.0),
            interpolation: SincInterpolationType::Linear,
            ..SincInterpolationParameters::new(SINC, WindowFunction::Blackman)
        };
        let resampler = Async::new_sinc(
            1.0,
            1.0 + 2.0 / hop as f64 + MAX_DRIFT,
            &sinc,
            hop,
            1,
            FixedAsync::Output,
        );
        let resampler = resampler.expect("the ratio and the hop are valid");
        Self {
            input: vec![0.0; resampler.input_frames_max()],
            output: vec![0.0; hop],
            resampler,
            next: 0,
            offset: 0.0,
            slope: 0.0,
        }
    }

    /// By how many samples the hop that ends at `end` will be delayed.
    pub fn delay(&self, end: i64) -> i64 {
        end - self.next - self.resampler.input_frames_next() as i64 + SINC as i64 / 2
    }

    /// Makes that `delay`, or as near as the resampler allows.
    pub fn jump(&mut self, end: i64, delay: i64) {
        self.resampler.reset();
        (self.offset, self.slope) = (0.0, 0.0);
        self.next += self.delay(end) - Self::possible(delay);
    }

    pub fn possible(delay: i64) -> i64 {
        delay.max(SINC as i64 / 2)
    }

    /// The next hop, with a delay that grows by `slope` with each sample.
    pub fn hop(&mut self, far: &History<f32>, slope: f64) -> &[f32] {
        // What has not been played yet cannot be read.
        let slope = if self.delay(far.len) > SINC as i64 / 2 + 1 { slope } else { slope.max(0.0) };
        self.set_slope(slope);
        self.resample(far)
    }

    /// A new one that goes on as this would, to rounding. The resampler can be neither copied nor saved, so it is led to
    /// the same place by one hop of the right length.
    pub fn rebuilt(&self, far: &History<f32>) -> Self {
        let mut new = Self::new(self.output.len());
        new.next = self.next;
        if self.offset != 0.0 {
            let (whole, hop) = (self.offset.floor(), self.output.len());
            new.next += whole as i64 - hop as i64;
            new.set_slope((whole - self.offset) / hop as f64);
            new.resample(far);
        }
        new.set_slope(self.slope);
        new
    }

    fn set_slope(&mut self, slope: f64) {
        self.slope = slope;
        self.resampler
            .set_resample_ratio((1.0 - slope).recip(), false)
            .expect("the slope is bounded");
    }

    fn resample(&mut self, far: &History<f32>) -> &[f32] {
        let (count, hop) = (self.resampler.input_frames_next(), self.output.len());
        self.next += count as i64;
        self.offset += hop as f64 - count as f64 - self.slope * hop as f64;
        far.read(self.next, &mut self.input[..count]);
        let input = InterleavedSlice::new(&self.input, 1, count).expect("the buffer fits");
        let mut output =
            InterleavedSlice::new_mut(&mut self.output, 1, hop).expect("the buffer fits");
        self.resampler.process_into_buffer(&input, &mut output, None).expect("the buffers fit");
        &self.output
    }
}
