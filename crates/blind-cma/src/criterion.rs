//! What a blind filter takes for its error.

use core::f64::consts::TAU;

use core_linalg::{Archive, Complex64, Real, Scalar, State, state};

use crate::Constellation;

/// The gains of the phase loop. It follows a satellite's Doppler shift at 1200 baud, and adds about
/// 3% to the noise.
const PHASE_GAIN: f64 = 0.1;
const FREQUENCY_GAIN: f64 = 0.003;

/// How an output `y = wᴴx` becomes a regressor `u` and an error `e` for the solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Criterion {
    /// `u = x·conj(y)`, `e = ρ − |y|²`. It starts cold and ignores the carrier.
    #[default]
    ConstantModulus,
    /// The same on the real and imaginary parts apart. It starts cold, is finer on square QAM and
    /// fixes the phase to a quarter turn, but needs the carrier offset removed.
    MultiModulus,
    /// `u = x`, and `e` leads to the nearest ring. It ignores the carrier, but needs an open eye.
    RadiusDirected,
    /// `u = x`, and `e` leads to the nearest point, with a phase loop that also turns the output
    /// upright. It needs an open eye.
    DecisionDirected,
}

impl State for Criterion {
    fn transfer(&mut self, archive: &mut Archive) {
        archive.choice(
            self,
            &[
                Self::ConstantModulus,
                Self::MultiModulus,
                Self::RadiusDirected,
                Self::DecisionDirected,
            ],
        );
    }
}

/// The state of the phase loop.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Carrier {
    /// The phase expected at the next symbol, in radians.
    pub phase: f64,
    /// Its advance with each symbol, in radians.
    pub frequency: f64,
}

state!([] Carrier { phase, frequency });

/// One output's verdict.
pub(crate) struct Judgement<T> {
    /// `u = factor·x`.
    pub factor: T,
    pub error: T,
    /// The output, turned upright if there is a phase loop.
    pub output: T,
    /// The symbol decided on, before that turn. Zero if no decision was made.
    pub decision: T,
}

#[derive(Clone, Debug)]
pub(crate) struct Judge<T: Scalar> {
    pub criterion: Criterion,
    pub carrier: Carrier,
    pub constellation: Constellation,
    /// The `ρ` of the modulus, and of each part.
    dispersion: T::Real,
    part_dispersions: [T::Real; 2],
}

state!([T: Scalar] Judge<T> { criterion, carrier, constellation, dispersion, part_dispersions });

impl<T: Scalar> Judge<T> {
    pub fn new(constellation: Constellation, criterion: Criterion) -> Self {
        let of = |square: fn(Complex64) -> f64| Real::of(constellation.dispersion(square));
        let (dispersion, part_dispersions) =
            (of(|s| s.norm_sqr()), [of(|s| s.re * s.re), of(|s| s.im * s.im)]);
        Self { criterion, carrier: Carrier::default(), constellation, dispersion, part_dispersions }
    }

    /// `known` is the symbol that was sent, during training.
    #[inline(always)]
    pub fn judge(&mut self, y: T, known: Option<T>) -> Judgement<T> {
        if self.criterion == Criterion::ConstantModulus && known.is_none() {
            let error = T::from_real(self.dispersion - y.abs2());
            Judgement { factor: y.conj(), error, output: y, decision: T::zero() }
        } else {
            self.judge_otherwise(y, known)
        }
    }

    fn judge_otherwise(&mut self, y: T, known: Option<T>) -> Judgement<T> {
        let blind = |factor, error| Judgement { factor, error, output: y, decision: T::zero() };
        match self.criterion {
            Criterion::MultiModulus if known.is_none() => {
                let ([re, im], pull) =
                    (self.part_dispersions, |part, rho| part * (rho - part * part));
                let pull = T::from_parts(pull(y.re(), re), pull(y.im(), im));
                blind(y.conj(), (pull * y.conj()).scale(y.abs2().recip_or_zero()))
            }
            Criterion::RadiusDirected if known.is_none() => {
                let radius = y.convert::<Complex64>().norm();
                let ring = self.constellation.nearest_radius(radius);
                blind(T::one(), y.scale(Real::of((ring - radius) * radius.recip_or_zero())))
            }
            _ => {
                let turn = Complex64::cis(self.carrier.phase);
                let upright = y.convert::<Complex64>() * turn.conj();
                let symbol =
                    known.map_or_else(|| self.constellation.nearest(upright), Scalar::convert);
                // An outlier must not throw the loop.
                let slip = (upright * symbol.conj()).im.clamp(-1.0, 1.0);
                let Carrier { phase, frequency } = &mut self.carrier;
                *frequency += FREQUENCY_GAIN * slip;
                *phase = (*phase + *frequency + PHASE_GAIN * slip) % TAU;
                let decision = (symbol * turn).convert();
                Judgement {
                    factor: T::one(),
                    error: decision - y,
                    output: upright.convert(),
                    decision,
                }
            }
        }
    }
}
