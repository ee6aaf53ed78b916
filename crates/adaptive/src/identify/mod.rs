//! A model of a system from a recording of its inputs and output.

mod least_squares;

use alloc::{vec, vec::Vec};
use core::iter::zip;

use core_linalg::{Complex64, Real, Scalar, kernels};
use num_traits::Float;

use crate::{Error, Signal, check_length, check_samples, require};
use least_squares::{Regression, Term};

/// The work is cubic in the coefficients.
const MAX_COEFFICIENTS: usize = 4096;

/// The form of a model:
///
/// ```text
/// Σⱼ a[j]·y[n − j] = offset + Σ over inputs x, powers p and taps k of b[x][p][k]·(x·|x|ᵖ)[n + lead − k]
/// ```
///
/// ```
/// use adaptive::Structure;
///
/// let input: Vec<f64> = (0..200).map(|n| f64::from(n * n).sin()).collect();
/// let output: Vec<f64> = (0..200).map(|n| 7.0 + 0.5 * input[n.max(1) - 1]).collect();
/// let model = Structure::new(3).identify(&[&input], &output)?;
/// assert!((model.numerators[0][0][1] - 0.5).abs() < 1e-9 && model.validation_nmse_db < -100.0);
/// # Ok::<(), adaptive::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Structure {
    /// For each input.
    pub taps: usize,
    /// Past outputs. With none the model is FIR, and otherwise ARX.
    pub poles: usize,
    /// 1 for a linear model. More make it a memory polynomial, as for an amplifier.
    pub degree: usize,
    /// The taps that come before the present sample, for an output that was recorded early.
    pub lead: usize,
    /// Whether to keep only the coefficients that the data call for.
    pub sparse: bool,
}

/// A fit to the first half of a recording, and how it does on the second.
#[derive(Clone, Debug)]
pub struct Identified<T> {
    /// `b`, by input, power and tap.
    pub numerators: Vec<Vec<Vec<T>>>,
    /// `a`, which starts with 1.
    pub denominator: Vec<T>,
    /// The constant term.
    pub offset: T,
    /// The taps that come before the present sample.
    pub lead: usize,
    /// The model's output over the second half, from the inputs alone. It stops `lead` samples short of the end.
    pub free_run: Vec<T>,
    /// The energy of its error over that of the output about its mean.
    pub validation_nmse_db: f64,
}

fn mean<T: Scalar<Real = f64>>(values: &[T]) -> T {
    // About the first value, so that a constant gives itself exactly.
    values[0]
        + values
            .iter()
            .map(|&value| value - values[0])
            .sum::<T>()
            .scale((values.len() as f64).recip())
}

fn less<T: Scalar>(values: &[T], offset: T) -> Vec<T> {
    values.iter().map(|&value| value - offset).collect()
}

impl Structure {
    /// A linear FIR model.
    pub fn new(taps: usize) -> Self {
        Self { taps, poles: 0, degree: 1, lead: 0, sparse: false }
    }

    /// Fits by least squares. Each of the `inputs` is as long as the `output`, and `T` is `f64` or `Complex64`.
    pub fn identify<T: Scalar<Real = f64, Wide = T>>(
        self,
        inputs: &[&[T]],
        output: &[T],
    ) -> Result<Identified<T>, Error> {
        let Self { taps, poles, degree, lead, .. } = self;
        require("taps", taps as f64, taps > 0, "at least 1")?;
        require("the number of inputs", 0.0, !inputs.is_empty(), "at least 1")?;
        require("degree", degree as f64, (1..=15).contains(&degree), "from 1 to 15")?;
        require("lead", lead as f64, lead < taps, "under the number of taps")?;
        let count = taps.saturating_mul(degree * inputs.len()).saturating_add(poles);
        require(
            "the number of coefficients",
            count as f64,
            count <= MAX_COEFFICIENTS,
            "at most 4096",
        )?;
        let least = 2 * (count + 2 + taps + poles);
        if output.len() < least {
            return Err(Error::TooFewSamples { samples: output.len(), least });
        }
        for (signal, values) in
            inputs.iter().map(|input| (Signal::Input, *input)).chain([(Signal::Desired, output)])
        {
            check_length("an input", values, output.len())?;
            zip(values, 0..).try_for_each(|(&value, n)| check_samples(&[value], signal, n))?;
        }
        let varies = |values: &[T]| values.iter().any(|&value| value != values[0]);
        let half = output.len() / 2;
        if !varies(&output[half..]) || !inputs.iter().any(|input| varies(&input[..half])) {
            return Err(Error::Constant);
        }

        let model = self.fit(inputs, output)?;
        if model.validation_nmse_db.is_finite() { Ok(model) } else { Err(Error::UnstableModel) }
    }

    fn fit<T: Scalar<Real = f64, Wide = T>>(
        self,
        inputs: &[&[T]],
        output: &[T],
    ) -> Result<Identified<T>, Error> {
        let (Self { taps, poles, degree, lead, .. }, half) = (self, output.len() / 2);
        let power = |input: &[T], p: usize| {
            input.iter().map(|x| x.scale(Float::powi(Float::sqrt(x.abs2()), p as i32))).collect()
        };
        let mut signals: Vec<Vec<T>> =
            inputs.iter().flat_map(|input| (0..degree).map(|p| power(input, p))).collect();
        signals.push(output.into());
        // Offsets would swamp the products.
        let means: Vec<T> = signals.iter().map(|signal| mean(&signal[..half])).collect();
        zip(&mut signals, &means)
            .for_each(|(signal, &mean)| signal.iter_mut().for_each(|x| *x -= mean));
        let own = signals.len() - 1;
        signals.push(vec![T::one(); output.len()]);

        let lags = (0..own).flat_map(|signal| {
            (0..taps).map(move |k| Term { signal, lag: k as isize - lead as isize })
        });
        let past = (1..=poles).map(|lag| Term { signal: own, lag: lag as isize });
        let terms: Vec<Term> = lags.chain(past).chain([Term { signal: own + 1, lag: 0 }]).collect();
        let rows = taps.max(poles)..half;
        let regression =
            Regression { signals: &signals, terms: &terms, target: &signals[own], rows };
        let coefficients = regression.solve(self.sparse).ok_or(Error::Singular)?;

        // The free run starts from the last measured outputs, and then feeds on its own.
        let (b, a) = coefficients[..terms.len() - 1].split_at(own * taps);
        let (mut run, constant) =
            (signals[own][..output.len() - lead].to_vec(), coefficients[terms.len() - 1]);
        run[half..].fill(constant);
        let factors: Vec<_> = b.iter().copied().enumerate().collect();
        Regression { rows: half..run.len(), ..regression }.add_columns(&mut run[half..], &factors);
        for n in half..run.len() {
            let feedback: T = zip(a, run[..n].iter().rev()).map(|(&a, &y)| a * y).sum();
            run[n] += feedback;
        }
        let (run, measured) = (less(&run[half..], -means[own]), &output[half..output.len() - lead]);
        let error =
            kernels::wide_energy(&zip(measured, &run).map(|(&d, &y)| d - y).collect::<Vec<_>>());
        let ratio = error * kernels::wide_energy(&less(measured, mean(measured))).recip_or_zero();
        let removed: T = zip(&terms, &coefficients[..terms.len() - 1])
            .map(|(term, &c)| c * means[term.signal])
            .sum();
        Ok(Identified {
            numerators: b
                .chunks(taps * degree)
                .map(|input| input.chunks(taps).map(Vec::from).collect())
                .collect(),
            denominator: [T::one()].into_iter().chain(a.iter().map(|&a| -a)).collect(),
            offset: constant + means[own] - removed,
            lead,
            free_run: run,
            validation_nmse_db: 10.0 * Float::log10(1e-30.larger(ratio)),
        })
    }
}

impl<T: Scalar> Identified<T> {
    /// The first `len` samples of the linear part's response to an impulse on one input, from `lead` samples before it.
    pub fn impulse_response(&self, input: usize, len: usize) -> Vec<T> {
        let mut response: Vec<T> = Vec::with_capacity(len);
        for b in
            self.numerators[input][0].iter().copied().chain(core::iter::repeat(T::zero())).take(len)
        {
            response.push(
                b - zip(&self.denominator[1..], response.iter().rev()).map(|(&a, &y)| a * y).sum(),
            );
        }
        response
    }

    /// The linear part's response to a tone on one input, of `frequency` cycles a sample.
    pub fn frequency_response(&self, input: usize, frequency: f64) -> Complex64 {
        let delay = Complex64::cis(-core::f64::consts::TAU * frequency);
        let polynomial = |terms: &[T]| {
            terms
                .iter()
                .rev()
                .fold(Complex64::ZERO, |sum, term| sum * delay + term.convert::<Complex64>())
        };
        polynomial(&self.numerators[input][0]) / polynomial(&self.denominator)
            * delay.powi(-(self.lead as i32))
    }
}
