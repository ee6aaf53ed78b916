//! Errors in the size of a step, for any method.

use alloc::vec::Vec;

use core_linalg::{Complex64, Scalar};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::error::require;
use crate::{Error, checks};

/// A sequence `δₖ`. Step `k` of a perturbed method is `1 + δₖ` times what it should be.
///
/// Every method in the Liapunov crates takes such a gain: batch methods from
/// [`Driver::run_with`](crate::Driver::run_with), and filters from their `set_gain`.
#[derive(Clone, Debug)]
pub struct Perturbation<T>(Deltas<T>);

#[derive(Clone, Debug)]
enum Deltas<T> {
    Repeated(Vec<T>),
    Random { bound: f64, seed: u64 },
}

impl<T: Scalar> Perturbation<T> {
    /// The same `δ` at every step.
    pub fn constant(delta: T) -> Result<Self, Error> {
        Self::given(&[delta])
    }

    /// The `deltas` in turn, over and over.
    pub fn given(deltas: &[T]) -> Result<Self, Error> {
        require("the number of deltas", 0.0, !deltas.is_empty(), "at least 1")?;
        checks::vector("the perturbation", deltas, deltas.len())?;
        Ok(Self(Deltas::Repeated(deltas.into())))
    }

    /// Independent `δₖ`, uniform over `|δ| ≤ bound`: a disc if `T` is complex.
    pub fn random(bound: f64, seed: u64) -> Result<Self, Error> {
        require("the bound", bound, (0.0..=1e30).contains(&bound), "at least 0, and finite")?;
        Ok(Self(Deltas::Random { bound, seed }))
    }

    /// `1 + δₖ` for `k = 0, 1, 2, …`, without end.
    pub fn gains(&self) -> impl Iterator<Item = T> {
        let mut generator = None;
        (0..).map(move |k: usize| match &self.0 {
            Deltas::Repeated(deltas) => T::one() + deltas[k % deltas.len()],
            Deltas::Random { bound, seed } => {
                let generator = generator.get_or_insert_with(|| ChaCha8Rng::seed_from_u64(*seed));
                (1.0 + in_unit_disc::<T>(generator) * bound).convert()
            }
        })
    }
}

fn in_unit_disc<T: Scalar>(generator: &mut ChaCha8Rng) -> Complex64 {
    let mut part = || f64::from(generator.next_u32().cast_signed()) / -f64::from(i32::MIN);
    loop {
        let point = Complex64::new(part(), if T::IS_COMPLEX { part() } else { 0.0 });
        if point.norm_sqr() <= 1.0 {
            return point;
        }
    }
}

/// The largest multiple of `resolution`, up to `limit`, that a method `survives` as its `δ`. There is none
/// if it fails at 0.
///
/// The search bisects, so it takes a method that fails at one `δ` to fail at all above. What it finds
/// holds for the trial that `survives` runs, and is no guarantee.
pub fn empirical_margin<E: From<Error>>(
    limit: f64,
    resolution: f64,
    mut survives: impl FnMut(f64) -> Result<bool, E>,
) -> Result<Option<f64>, E> {
    require("the resolution", resolution, resolution > 0.0, "above 0")?;
    let count = limit / resolution;
    require("the limit", limit, (0.0..1e15).contains(&count), "from 0 to 1e15 resolutions")?;
    if !survives(0.0)? {
        return Ok(None);
    }
    let (mut good, mut bad) = (0, (count * (1.0 + 4.0 * f64::EPSILON)) as u64 + 1);
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        *if survives(middle as f64 * resolution)? { &mut good } else { &mut bad } = middle;
    }
    Ok(Some(good as f64 * resolution))
}
