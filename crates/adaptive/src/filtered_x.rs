//! Active noise control.

use core_linalg::{Real, Scalar, Vector, dispatch, state};

use crate::{DelayLine, Error, Filter, Method, Shape, Signal, check_samples, require};

/// Drives a loudspeaker so as to cancel, at a microphone, a noise of which there is a reference.
///
/// The loudspeaker reaches the microphone through a known secondary path. The reference goes through a model of
/// that path, and the loudspeaker's own sound is taken back out of the microphone's. An ordinary [`Filter`] is left
/// to predict the one from the other, so any method converges as fast as it would with no path in the way.
///
/// ```
/// use adaptive::{FilteredX, Nlms};
///
/// // The loudspeaker is heard a sample late at half strength, and the noise three samples late.
/// let mut control = FilteredX::new(8, &[0.0, 0.5], Nlms::default())?;
/// let reference = |n: i32| if n < 0 { 0.0 } else { f64::from(n * n).sin() };
/// let (mut last_drive, mut heard) = (0.0, 0.0);
/// for n in 0..1000 {
///     let drive = control.drive(reference(n))?;
///     heard = reference(n - 3) + 0.5 * last_drive;
///     control.learn(heard)?;
///     last_drive = drive;
/// }
/// assert!(heard.abs() < 1e-6);
/// # Ok::<(), adaptive::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FilteredX<T: Scalar, M: Method<T>> {
    filter: Filter<T, M>,
    /// The conjugate of the secondary path.
    path: Vector<T>,
    controller: Line<T>,
    references: Line<T>,
    drives: Line<T>,
    /// The last reference and the last drive, each through the path, until they are learned from.
    heard: Option<[T; 2]>,
}

state!([T: Scalar, M: Method<T>] FilteredX<T, M> { filter, path, controller, references, drives, heard });

#[cfg(feature = "serde")]
crate::resumable!([T: Scalar, M: Method<T> + crate::saved::Stored] FilteredX<T, M> as ["filtered-x", M::NAME, T::NAME], (usize, usize, M),
    |control| (control.filter.shape().taps, control.path.len(), control.filter.method().clone()),
    |(taps, path, method)| Shape::from(path).check().and_then(|_| FilteredX::new(taps, &alloc::vec![T::one(); path], method)));

#[derive(Clone, Debug)]
struct Line<T: Scalar>(DelayLine<T>, Vector<T>);

state!([T: Scalar] Line<T> { 0 });

impl<T: Scalar> Line<T> {
    fn new(taps: usize) -> Self {
        Self(DelayLine::new(taps), Vector::zeros(taps))
    }

    fn filter(&mut self, sample: T, w: &Vector<T>) -> T {
        let line = self;
        dispatch!(<T> |simd, line: &'a mut Line<T>, sample: T, w: &'a Vector<T>| -> T {
            line.0.push_and_filter(simd, &[sample], &mut line.1, w).0
        })
    }
}

impl<T: Scalar, M: Method<T>> FilteredX<T, M> {
    /// `secondary_path[k]` is what a unit drive adds to the microphone `k` samples later. A [`Filter`] can
    /// measure it.
    pub fn new(taps: usize, secondary_path: &[T], method: M) -> Result<Self, Error> {
        let len = Shape::from(secondary_path.len()).check()?.taps;
        let energy = core_linalg::kernels::wide_energy(secondary_path);
        require(
            "the energy of the secondary path",
            energy,
            energy.is_normal(),
            "finite and above 0",
        )?;
        let (filter, mut path) = (Filter::new(taps, method)?, Vector::from(secondary_path));
        path.iter_mut().for_each(|tap| *tap = tap.conj());
        let (controller, references, drives) = (Line::new(taps), Line::new(len), Line::new(len));
        Ok(Self { filter, path, controller, references, drives, heard: None })
    }

    /// Takes a sample of the reference, and returns the one to play. It fades to nothing while the filter would
    /// make the noise louder.
    pub fn drive(&mut self, reference: T) -> Result<T, Error> {
        check_samples(&[reference], Signal::Input, self.filter.position())?;
        if let Some([unlearned, _]) = self.heard.take() {
            self.filter.skip(unlearned);
        }
        let (w, share) = self.filter.controller();
        let drive = -self.controller.filter(reference, w).scale(share);
        let drive = if drive.peak() <= Real::SAMPLE_LIMIT { drive } else { T::zero() };
        self.heard = Some([
            self.references.filter(reference, &self.path),
            self.drives.filter(drive, &self.path),
        ]);
        Ok(drive)
    }

    /// Learns from what the microphone heard at the time of the last [`Self::drive`]. Without this call the
    /// weights stay as they are.
    pub fn learn(&mut self, residual: T) -> Result<(), Error> {
        check_samples(&[residual], Signal::Desired, self.filter.position())?;
        let heard = self.heard.take();
        heard.map_or(Ok(()), |[reference, drive]| {
            self.filter.step(reference, residual - drive).map(drop)
        })
    }

    /// Makes it as it was when new.
    pub fn reset(&mut self) {
        self.filter.reset();
        self.heard = None;
        [&mut self.controller, &mut self.references, &mut self.drives]
            .into_iter()
            .for_each(|line| line.0.clear());
    }

    /// The filter inside, whose taps are the controller's but for their sign.
    pub fn filter(&self) -> &Filter<T, M> {
        &self.filter
    }
}
