//! A filter whose method is known only at run time.

use adaptive::saved::{Resumable, Stored};
use adaptive::{Complex32, Complex64, Filter, Isa, Method, Scalar, Shape};
use constrained::{ConstrainedFilter, Constraints};
use serde_json::Value;

use crate::{Builder, Error, Parameters};

/// A [`Filter`] with any method. Each call is that of the same name there.
#[allow(missing_docs, reason = "see above")]
pub trait AnyFilter<T>: Send + Sync {
    fn process(&mut self, input: &[T], desired: &[T], error: &mut [T]) -> Result<(), Error>;
    fn taps(&self) -> Vec<T>;
    fn start_from(&mut self, taps: &[T]) -> Result<(), Error>;
    fn set_frozen(&mut self, frozen: bool);
    fn set_isa(&mut self, isa: Isa);
    fn reset(&mut self);
    fn position(&self) -> u64;

    /// The filter as one line of JSON.
    fn save(&self) -> Result<String, Error>;

    /// Becomes the filter that was saved, which must have the same shape, method and parameters.
    fn load(&mut self, saved: &str) -> Result<(), Error>;
}

#[derive(serde::Deserialize)]
struct Header {
    kind: String,
    recipe: Value,
}

macro_rules! any_filter {
    ($filter:ident) => {
        impl<T: Scalar + Stored, M: Method<T, Solver: Send + Sync> + Stored> AnyFilter<T>
            for $filter<T, M>
        {
            fn process(
                &mut self,
                input: &[T],
                desired: &[T],
                error: &mut [T],
            ) -> Result<(), Error> {
                Ok(self.process(input, desired, error)?)
            }

            fn taps(&self) -> Vec<T> {
                self.taps()
            }

            fn start_from(&mut self, taps: &[T]) -> Result<(), Error> {
                Ok(self.start_from(taps)?)
            }

            fn set_frozen(&mut self, frozen: bool) {
                if frozen { self.freeze() } else { self.unfreeze() }
            }

            fn set_isa(&mut self, isa: Isa) {
                self.set_isa(isa);
            }

            fn reset(&mut self) {
                self.reset();
            }

            fn position(&self) -> u64 {
                self.position()
            }

            fn save(&self) -> Result<String, Error> {
                Ok(serde_json::to_string(self)?)
            }

            fn load(&mut self, saved: &str) -> Result<(), Error> {
                // Sizes are compared first, so that nothing is built to those of a foreign state.
                let header: Header = serde_json::from_str(saved)?;
                if header.kind == Self::kind() {
                    difference("", &header.recipe, &serde_json::to_value(self.recipe())?)?;
                }
                *self = serde_json::from_str(saved)?;
                Ok(())
            }
        }
    };
}
any_filter!(Filter);
any_filter!(ConstrainedFilter);

/// Names the first parameter in which two filters differ.
fn difference(name: &str, saved: &Value, wanted: &Value) -> Result<(), Error> {
    let describe = |value: &Value| {
        if value.is_null() { format!("the default {name}") } else { format!("{name} {value}") }
    };
    match (saved, wanted) {
        _ if saved == wanted => Ok(()),
        (Value::Array(saved), Value::Array(wanted)) => {
            saved.iter().zip(wanted).try_for_each(|(a, b)| difference(name, a, b))
        }
        (Value::Object(saved), Value::Object(_)) => {
            saved.iter().try_for_each(|(name, a)| difference(name, a, &wanted[name]))
        }
        _ => Err(Error::Mismatch { saved: describe(saved), wanted: describe(wanted) }),
    }
}

/// The four scalars.
pub trait Sample: Scalar + Stored {
    /// The filter that the `parameters` name.
    fn filter(shape: Shape, parameters: &Parameters) -> Result<Box<dyn AnyFilter<Self>>, Error>;
}

impl<T: Sample> Builder<T> for Shape {
    type Output = Result<Box<dyn AnyFilter<T>>, adaptive::Error>;

    fn build<M: Method<T, Solver: Send + Sync> + Stored + 'static>(
        self,
        method: M,
    ) -> Self::Output {
        Ok(Box::new(Filter::new(self, method)?))
    }
}

macro_rules! samples {
    ($($type:ty: $build:ident),+) => {$(
        impl Sample for $type {
            fn filter(shape: Shape, parameters: &Parameters) -> Result<Box<dyn AnyFilter<Self>>, Error> {
                Ok(parameters.$build::<Self, _>(shape)??)
            }
        }
    )+};
}
samples!(f32: build_real, f64: build_real, Complex32: build_any, Complex64: build_any);

struct Constrained<'a, T>(Shape, &'a Constraints<T>);

impl<T: Sample> Builder<T> for Constrained<'_, T> {
    type Output = Result<Box<dyn AnyFilter<T>>, Error>;

    fn build<M: Method<T, Solver: Send + Sync> + Stored + 'static>(
        self,
        method: M,
    ) -> Self::Output {
        Ok(Box::new(ConstrainedFilter::new(self.0, self.1, method)?))
    }
}

/// The filter that the `parameters` name, under constraints.
pub fn constrained_filter<T: Sample>(
    shape: Shape,
    constraints: &Constraints<T>,
    parameters: &Parameters,
) -> Result<Box<dyn AnyFilter<T>>, Error> {
    parameters.build_classic(Constrained(shape, constraints))?
}
