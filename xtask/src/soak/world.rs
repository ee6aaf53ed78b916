//! A seeded stream of all that goes wrong with real signals, and of calm between.

use std::f64::consts::PI;

use simulate::{Random, convolve, speech_like};

/// What the input does for a while.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weather {
    /// White noise, from which any filter can learn.
    Calm,
    Speech,
    /// Exact zeros, with or without noise in the desired signal.
    Silence,
    Tone,
    Constant,
    /// Both signals are cut off at a share of their level.
    Clipping,
    /// Up to 60 dB above the level, in either signal.
    Impulses,
    /// To anywhere within 80 dB of full scale, up or down.
    LevelJump,
    PlantChange,
    /// One sample that is NaN or infinite in both signals.
    NonFinite,
}

use Weather::*;

pub const HAZARDS: [Weather; 9] =
    [Speech, Silence, Tone, Constant, Clipping, Impulses, LevelJump, PlantChange, NonFinite];

/// Some samples of one weather.
pub struct Stretch {
    pub weather: Weather,
    pub input: Vec<f64>,
    /// The input through the plant, with noise 40 dB under the level.
    pub desired: Vec<f64>,
    /// The root mean square of calm input.
    pub level: f64,
}

pub struct World {
    pub random: Random,
    /// Its last tap is zero, so that a constraint can say so.
    plant: Vec<f64>,
    non_negative: bool,
    gain: f64,
    level: f64,
    /// The input that the plant still holds.
    recent: Vec<f64>,
}

impl World {
    pub fn new(random: Random, taps: usize, non_negative: bool) -> Self {
        let [plant, recent] = [(); 2].map(|()| vec![0.0; taps]);
        let mut world = Self { random, plant, non_negative, gain: 1.0, level: 1.0, recent };
        world.change_plant();
        world
    }

    /// From `low` to `high`, evenly in decibels.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.random.uniform())
    }

    fn change_plant(&mut self) {
        self.gain = self.between(0.1, 10.0);
        let taps = self.random.plant::<f64>(self.plant.len() - 1);
        for (tap, new) in self.plant.iter_mut().zip(taps) {
            *tap = self.gain * if self.non_negative { new.abs() } else { new };
        }
    }

    pub fn stretch(&mut self, weather: Weather, len: usize) -> Stretch {
        match weather {
            LevelJump => self.level = self.between(1e-4, 1e4),
            PlantChange => self.change_plant(),
            NonFinite => {
                let input = self.random.choose(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY], 1);
                return Stretch { weather, desired: input.clone(), input, level: self.level };
            }
            _ => {}
        }
        let (level, strength, coin) =
            (self.level, self.between(1.0, 1e3), self.random.uniform() < 0.5);
        let mut input: Vec<f64> = match weather {
            Speech => speech_like::<f64>(&mut self.random, len).iter().map(|x| level * x).collect(),
            Silence => vec![0.0; len],
            Tone => (0..len).map(|n| level * (PI * n as f64 / strength).cos()).collect(),
            Constant => vec![level; len],
            _ => self.random.white(len, level),
        };
        let spoil = |signal: &mut [f64], level: f64, impulses: bool| match weather {
            Clipping => signal.iter_mut().for_each(|x| *x = x.clamp(-level / 2.0, level / 2.0)),
            Impulses if impulses => {
                signal.iter_mut().step_by(997).for_each(|x| *x = strength * level)
            }
            _ => {}
        };
        spoil(&mut input, level, coin);

        self.recent.extend(&input);
        let mut desired = convolve(&self.recent, &self.plant).split_off(self.plant.len());
        self.recent.drain(..len);
        let noise = if weather == Silence && coin { 0.0 } else { 0.01 * level * self.gain };
        self.random.add_noise(&mut desired, noise);
        spoil(&mut desired, level * self.gain, !coin);
        Stretch { weather, input, desired, level }
    }
}
