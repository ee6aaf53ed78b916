//! A narrowband beamformer that needs only a bearing.

use alloc::{vec, vec::Vec};

use adaptive::{ConjugateGradient, Shape, Signal, check_samples, require};
use core_linalg::{Complex64, Scalar, state};

use crate::stand_in::StandIn;
use crate::{Array, ConstrainedFilter, Constraints, Error, Fault};

/// The wanted signal is in the data, and a short memory would let the weights cancel some of it by
/// chance.
const MEMORY_PER_SENSOR: f64 = 200.0;
/// Nulls can be about 40 dB deep, and a bearing can be off by a small share of the beam's width.
const LOADING: f64 = 0.01;

/// MVDR by CG-CLF: it passes one bearing unchanged, and learns to null whatever else is loud.
#[derive(Clone, Debug)]
pub struct Beamformer<T: Scalar<Wide = Complex64>> {
    array: Array,
    /// The bearing, the wavelength and the faults.
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    aim: (f64, f64, Vec<Fault>),
    filter: ConstrainedFilter<T, ConjugateGradient>,
    stand_in: StandIn,
    mended: Vec<T>,
}

state!([T: Scalar<Wide = Complex64>] Beamformer<T> { filter, stand_in });

#[cfg(feature = "serde")]
adaptive::resumable!([T: Scalar<Wide = Complex64>] Beamformer<T> as ["beamformer", T::NAME],
    (Vec<[f64; 2]>, (f64, f64, Vec<Fault>)),
    |this| (this.array.positions.clone(), this.aim.clone()),
    |(positions, (bearing, wavelength, faults))|
        Array::new(&positions).and_then(|array| Beamformer::new(&array, bearing, wavelength, &faults)));

impl<T: Scalar<Wide = Complex64>> Beamformer<T> {
    /// The `faults`, from a [`Survey`](crate::Survey), are left out.
    pub fn new(
        array: &Array,
        bearing: f64,
        wavelength: f64,
        faults: &[Fault],
    ) -> Result<Self, Error> {
        require("wavelength", wavelength, wavelength > 0.0 && wavelength.is_finite(), "above 0")?;
        let method = remembering(MEMORY_PER_SENSOR * array.sensors() as f64);
        Ok(Self {
            array: array.clone(),
            aim: (bearing, wavelength, faults.into()),
            filter: mvdr(array, bearing, wavelength, faults, method)?.loading(LOADING)?,
            stand_in: StandIn::new(array, bearing, wavelength, faults),
            mended: vec![T::zero(); array.sensors()],
        })
    }

    /// Takes one sample from each sensor and returns the output.
    pub fn step(&mut self, snapshot: &[T]) -> Result<T, Error> {
        self.array.check_channels(snapshot.len())?;
        check_samples(snapshot, Signal::Input, self.filter.position())?;
        self.stand_in.mend(snapshot, &mut self.mended);
        self.filter.output(&self.mended)
    }

    /// The `w` of `y = wᴴx`.
    pub fn weights(&self) -> Vec<T> {
        self.filter.weights()
    }
}

/// Loading takes a second step for each frame.
pub(crate) fn remembering(frames: f64) -> ConjugateGradient {
    ConjugateGradient::default().forgetting_factor(1.0 - 0.5 / frames)
}

pub(crate) fn mvdr<T: Scalar<Wide = Complex64>>(
    array: &Array,
    bearing: f64,
    wavelength: f64,
    faults: &[Fault],
    method: ConjugateGradient,
) -> Result<ConstrainedFilter<T, ConjugateGradient>, Error> {
    require("bearing", bearing, bearing.is_finite(), "finite")?;
    let working = array.sensors().saturating_sub(faults.len());
    require("the number of working sensors", working as f64, working >= 2, "at least 2")?;
    let look = Constraints::new(array.sensors()).look(&array.steering(bearing, wavelength));
    let constraints =
        faults.iter().fold(look, |constraints, fault| constraints.mute(fault.channel()));
    ConstrainedFilter::new(Shape::regressors(array.sensors()), &constraints, method)
}
