//! Microphone and hydrophone arrays: one narrowband problem in each band.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use adaptive::{ConjugateGradient, Subbands, require};
use core_linalg::kernels::wide_energy;
use core_linalg::{Complex64, Real, state};
use num_traits::Float;

use crate::beamformer::{mvdr, remembering};
use crate::stand_in::StandIn;
use crate::survey::strongest_bearing;
use crate::{Array, ConstrainedFilter, Error, Fault, Survey};

/// Frames are about this long, in seconds, and the filters remember this many of them.
const FRAME: f64 = 0.032;
const MEMORY: f64 = 500.0;
/// Diagonal loading, as a share of the output's power. It is heavy in diffuse noise, where there is
/// little to gain, and light beside an interferer that is being nulled.
const LOADING: f64 = 0.3;
/// How many frames' worth of trust delay and sum starts with.
const PRIOR: f64 = 3.0;
/// Every sensor has a filter weight in every band.
const MAX_SENSORS: usize = 64;
/// The most bands that a bearing is estimated from.
const SURVEYED_BANDS: usize = 256;

/// How samples turn into distance.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Medium {
    /// Samples a second.
    pub sample_rate: f64,
    /// The waves' speed, in the positions' unit a second.
    pub speed: f64,
}

impl Medium {
    /// Sound in air at room temperature, with positions in metres.
    pub fn air(sample_rate: f64) -> Self {
        Self { sample_rate, speed: 343.0 }
    }
}

/// What the beamformer and the survey share.
#[derive(Clone, Debug)]
struct Bank<R: Real> {
    /// Centred, so that the delays to be undone are as short as they can be.
    array: Array,
    subbands: Subbands<R>,
    /// That of band 1.
    longest_wavelength: f64,
}

impl<R: Real> Bank<R> {
    fn new(array: &Array, Medium { sample_rate, speed }: Medium) -> Result<Self, Error> {
        require(
            "sample_rate",
            sample_rate,
            (1.0..=1e6).contains(&sample_rate),
            "from 1 to a million",
        )?;
        require("speed", speed, speed > 0.0 && speed.is_finite(), "above 0")?;
        let (array, sensors) = (array.centred(), array.sensors());
        require("the number of sensors", sensors as f64, sensors <= MAX_SENSORS, "at most 64")?;
        // A delay acts as a phase in each band only if it is short beside the frame.
        let delay = array.radius() / speed;
        let allowed = "under 8; are the positions in metres?";
        require(
            "the array's radius in milliseconds of travel",
            Float::round(1e3 * delay),
            delay < FRAME / 4.0,
            allowed,
        )?;
        let len = ((FRAME * sample_rate) as usize).clamp(64, 8192).next_power_of_two();
        let longest_wavelength = speed * len as f64 / sample_rate;
        Ok(Self { subbands: Subbands::new(len, sensors)?, array, longest_wavelength })
    }

    fn wavelength(&self, band: usize) -> f64 {
        self.longest_wavelength / band as f64
    }
}

/// A beamformer for real, wideband signals such as speech.
///
/// Each band minimises its output with unit gain on the bearing. Echoes and small steering errors
/// would teach it to cancel the talker too, so it learns mainly from frames that it can quieten: a
/// frame counts inversely to its output power, and hardly at all if most of it comes through.
#[derive(Clone, Debug)]
pub struct WidebandBeamformer<R: Real> {
    bank: Bank<R>,
    bands: Vec<Band>,
    /// Scratch: a frame with no dead sensor, and one band of it as it is learned from.
    mended: Vec<Complex64>,
    weighted: Vec<Complex64>,
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    recipe: Recipe,
}

/// The positions, the medium, the bearing and the faults.
type Recipe = (Vec<[f64; 2]>, Medium, f64, Vec<Fault>);

state!([R: Real] WidebandBeamformer<R> { bank, bands });
state!([R: Real] Bank<R> { subbands });
state!([] Band { filter, stand_in, power });

#[cfg(feature = "serde")]
adaptive::resumable!([R: Real] WidebandBeamformer<R> as ["wideband beamformer", R::NAME], Recipe,
    |this| this.recipe.clone(),
    |(positions, medium, bearing, faults)|
        Array::new(&positions).and_then(|array| WidebandBeamformer::new(&array, medium, bearing, &faults)));

#[derive(Clone, Debug)]
struct Band {
    filter: ConstrainedFilter<Complex64, ConjugateGradient>,
    stand_in: StandIn,
    power: f64,
}

impl<R: Real> WidebandBeamformer<R> {
    /// The `faults`, from a [`WidebandSurvey`], are left out.
    pub fn new(
        array: &Array,
        medium: Medium,
        bearing: f64,
        faults: &[Fault],
    ) -> Result<Self, Error> {
        let bank = Bank::new(array, medium)?;
        let method = remembering(MEMORY.max(40.0 * array.sensors() as f64)).regularization(PRIOR);
        let band = |band| {
            Ok(Band {
                filter: mvdr(&bank.array, bearing, bank.wavelength(band), faults, method)?,
                stand_in: StandIn::new(&bank.array, bearing, bank.wavelength(band), faults),
                power: 0.0,
            })
        };
        let bands = (0..bank.subbands.bands()).map(band).collect::<Result<_, Error>>()?;
        let recipe = (array.positions.clone(), medium, bearing, faults.into());
        let [mended, weighted] =
            [bank.subbands.bands(), 1].map(|bands| vec![Complex64::ZERO; bands * array.sensors()]);
        Ok(Self { bank, bands, recipe, mended, weighted })
    }

    /// The samples by which the output lags what a sensor at the array's centre would hear.
    pub fn latency(&self) -> usize {
        self.bank.subbands.latency()
    }

    /// Takes interleaved channels and fills `output`.
    pub fn process(&mut self, input: &[R], output: &mut [R]) -> Result<(), Error> {
        if !output.is_empty() && input.len().is_multiple_of(output.len()) {
            self.bank.array.check_channels(input.len() / output.len())?;
        }
        let sensors = self.weighted.len();
        self.bank.subbands.process(input, output, |heard, joined| {
            let snapshots = heard.chunks_exact(sensors).zip(self.mended.chunks_exact_mut(sensors));
            self.bands
                .iter_mut()
                .zip(snapshots)
                .for_each(|(band, (x, mended))| band.stand_in.mend(x, mended));
            let frame = &self.mended;
            let bands = self.bands.iter_mut().zip(frame.chunks_exact(sensors));
            joined.iter_mut().zip(bands).for_each(|(y, (band, x))| *y = band.filter.apply(x));
            let passed = sensors as f64 * wide_energy(joined) * wide_energy(frame).recip_or_zero();
            let worth = Float::powi(1.0 - passed.min(1.0), 4);

            for ((band, x), y) in self.bands.iter_mut().zip(frame.chunks_exact(sensors)).zip(joined)
            {
                // The floor stops a frame that happens to cancel from counting without bound.
                let floor = 1e-3 * wide_energy(x) / sensors as f64;
                band.power = (0.5 * (band.power + y.norm_sqr())).max(floor);
                if floor > 0.0 {
                    let weight = Float::sqrt(worth * band.power.recip_or_zero());
                    self.weighted
                        .iter_mut()
                        .zip(x)
                        .for_each(|(weighted, x)| *weighted = x * weight);
                    band.filter.step_loaded(
                        &self.weighted,
                        Complex64::ZERO,
                        Some(LOADING * worth),
                    )?;
                }
            }
            Ok(())
        })
    }

    /// The power gain for a wave from `bearing`, in the band nearest to `wavelength`.
    pub fn gain(&self, bearing: f64, wavelength: f64) -> f64 {
        let band = Float::round(self.bank.longest_wavelength / wavelength) as usize;
        let band = band.min(self.bands.len() - 1);
        self.bank.array.gain(
            &self.bands[band].filter.weights(),
            bearing,
            self.bank.wavelength(band),
        )
    }
}

/// A [`Survey`] of a real, wideband recording.
#[derive(Clone, Debug)]
pub struct WidebandSurvey<R: Real> {
    bank: Bank<R>,
    samples: Survey,
    surveyed: Range<usize>,
    /// Of phases alone, so that a loud band or an echo does not outvote the rest.
    phases: Vec<Survey>,
    scratch: Vec<Complex64>,
}

impl<R: Real> WidebandSurvey<R> {
    /// With nothing heard yet.
    pub fn new(array: &Array, medium: Medium) -> Result<Self, Error> {
        let bank = Bank::new(array, medium)?;
        let surveyed = 1..SURVEYED_BANDS.min(bank.subbands.bands() - 1);
        let (samples, scratch) = (Survey::new(&bank.array), vec![Complex64::ZERO; array.sensors()]);
        Ok(Self { phases: vec![samples.clone(); surveyed.len()], bank, samples, surveyed, scratch })
    }

    /// Takes in interleaved channels.
    pub fn add(&mut self, input: &[R]) -> Result<(), Error> {
        for frame in input.chunks(self.scratch.len()) {
            self.samples.add(frame)?;
            self.bank.subbands.process(frame, &mut [R::zero()], |bands, _| {
                for (x, phases) in
                    bands.chunks_exact(frame.len()).skip(self.surveyed.start).zip(&mut self.phases)
                {
                    let phase = |x: &Complex64| x * Float::sqrt(x.norm_sqr().recip_or_zero());
                    self.scratch.iter_mut().zip(x).for_each(|(slot, x)| *slot = phase(x));
                    phases.add(&self.scratch)?;
                }
                Ok::<_, Error>(())
            })?;
        }
        Ok(())
    }

    /// As [`Survey::faults`].
    pub fn faults(&self) -> Vec<Fault> {
        self.samples.faults()
    }

    /// As [`Survey::bearing`], by steered response power with the phase transform (SRP-PHAT).
    pub fn bearing(&self) -> Option<f64> {
        let faults = self.faults();
        strongest_bearing(|bearing| {
            let bands = self.surveyed.clone().zip(&self.phases);
            bands
                .map(|(band, phases)| phases.power(bearing, self.bank.wavelength(band), &faults))
                .sum()
        })
    }
}
