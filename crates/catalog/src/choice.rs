//! From a name and its parameters to a method.

use adaptive::saved::Stored;
use adaptive::{
    AffineProjection, ConjugateGradient, Lattice, Lms, LmsVariant, Method, Nlms, Partitioned, Real,
    Rls, Scalar, SlidingWindow, SteepestDescent,
};
use sparse_l1::{Lasso, Nnlms, Proportionate, ZeroAttracting};

use crate::{Error, MethodName as Name, Parameters};

/// Makes something of whichever method is chosen.
pub trait Builder<T: Scalar> {
    /// What it makes.
    type Output;

    /// Makes it.
    fn build<M: Method<T, Solver: Send + Sync> + Stored + 'static>(self, method: M)
    -> Self::Output;
}

/// Gives the `builder` a method, changed by each of the named parameters that was given. Any other is refused.
macro_rules! offer {
    ($builder:ident, $parameters:ident, $method:expr => $($name:ident $(as $setter:ident)?),+) => {{
        $parameters.allow(&[$(stringify!($name)),+])?;
        let method = $method;
        $(let method = $parameters.$name.map_or(method, |value| offer!(@set method, $($setter)? $name, value));)+
        Ok($builder.build(method))
    }};
    (@set $method:ident, $setter:ident $($name:ident)?, $value:ident) => { $method.$setter($value.into()) };
}

impl Parameters {
    /// With `cg`, `sd`, `rls`, `nlms` or `lms`, which suit any regressors and criterion.
    pub fn build_classic<T: Scalar, B: Builder<T>>(&self, builder: B) -> Result<B::Output, Error> {
        match self.method {
            Name::Cg => {
                offer!(builder, self, ConjugateGradient::default() => forgetting_factor, regularization, update_every, steps)
            }
            Name::Sd => {
                offer!(builder, self, SteepestDescent::default() => forgetting_factor, regularization, update_every, steps)
            }
            Name::Rls => offer!(builder, self, Rls::default() => forgetting_factor, regularization),
            Name::Nlms => offer!(builder, self, Nlms::default() => step_size, regularization),
            Name::Lms => offer!(builder, self, Lms::default() => step_size),
            method => Err(Error::NotClassic { method }),
        }
    }

    /// With any method that takes complex data.
    pub(crate) fn build_any<T: Scalar, B: Builder<T>>(
        &self,
        builder: B,
    ) -> Result<B::Output, Error> {
        let lms = self.step_size.map_or(Lms::default(), |step| Lms::default().step_size(step));
        match self.method {
            Name::Lms if self.leakage.is_some() || self.sign.is_some() => {
                let others = &Self { step_size: None, ..self.clone() };
                offer!(builder, others, LmsVariant::from(lms) => leakage, sign)
            }
            Name::Cg | Name::Sd | Name::Rls | Name::Nlms | Name::Lms => self.build_classic(builder),
            Name::Lattice => {
                offer!(builder, self, Lattice::default() => forgetting_factor, regularization)
            }
            Name::Sliding => {
                offer!(builder, self, SlidingWindow::default() => window as length, regularization)
            }
            Name::Apa => {
                offer!(builder, self, AffineProjection::default() => order, step_size, regularization)
            }
            Name::Partitioned => {
                offer!(builder, self, Partitioned::default() => update_every, step_size)
            }
            Name::Lasso | Name::SparseLasso | Name::NnLasso => {
                let lasso = if self.method == Name::SparseLasso {
                    Lasso::sparse()
                } else {
                    Lasso::default()
                };
                let lasso = if self.method == Name::NnLasso { lasso.non_negative() } else { lasso };
                offer!(builder, self, lasso => forgetting_factor, penalty)
            }
            method => Err(Error::RealOnly { method }),
        }
    }

    /// With any method.
    pub(crate) fn build_real<R: Real, B: Builder<R>>(
        &self,
        builder: B,
    ) -> Result<B::Output, Error> {
        match self.method {
            Name::Nnlms => offer!(builder, self, Nnlms::non_negative() => step_size, penalty, form),
            Name::L1Nnlms => offer!(builder, self, Nnlms::default() => step_size, penalty, form),
            Name::Pnlms => offer!(builder, self, Proportionate::pnlms(0.01) => step_size),
            Name::Ipnlms => offer!(builder, self, Proportionate::default() => step_size),
            Name::ZaLms => offer!(builder, self, ZeroAttracting::za() => step_size),
            Name::RzaLms => offer!(builder, self, ZeroAttracting::rza() => step_size),
            Name::L0Lms => offer!(builder, self, ZeroAttracting::l0() => step_size),
            _ => self.build_any(builder),
        }
    }
}
