//! Section 5.5.1 of the thesis and its journal paper: perturbed linear solvers.

use anyhow::Result;
use rayon::prelude::*;
use robustness::{Driver, Margins, Method, Perturbation, RowMatrix, Solver, Stop};
use simulate::plot::{Chart, Curve};

use super::report::{Findings, Row};

const ORDER: usize = 1000;
const SETUP: &str = "Symmetric Toeplitz matrices of order 1000 with the diagonal multiplied by 20. A1 has \
    a(k) = 1/(k + 1); A2 2^-k; A3 cos(k + 1)/(k + 1) and a(0) = 1; A4 is tridiagonal with 2 + 1/n² and -1. From \
    x = 0 with b = 1, until |r| < 0.001 or 10000 steps, each multiplied by 1 + δ. CG-CLF is unguarded, as printed.";

const METHODS: [(&str, Method); 4] = [
    ("Jacobi", Method::Jacobi),
    ("Gauss-Seidel", Method::GaussSeidel),
    ("SD-CLF", Method::SteepestDescent),
    ("CG-CLF", Method::UnguardedConjugateGradient),
];

/// For each matrix and method: `δ`, the steps, the residual, and the `δ` said to diverge.
#[rustfmt::skip]
const PUBLISHED: [[(f64, u32, f64, f64); 4]; 4] = [
    [(0.284, 6009, 9.996e-4, 0.286), (0.645, 139, 9.552e-4, 0.713), (0.999, 10_000, 1.429e-3, 1.001), (0.999, 10_000, 0.2125, 1.001)],
    [(0.817, 7877, 9.994e-4, 0.819), (0.908, 5543, 9.945e-4, 0.910), (0.999, 10_000, 1.429e-3, 1.001), (0.999, 10_000, 0.2125, 1.001)],
    [(0.711, 3837, 9.997e-4, 0.713), (0.867, 320, 9.732e-4, 0.887), (0.999, 5000, 1.429e-3, 1.001), (0.999, 10_000, 0.2125, 1.001)],
    [(0.904, 1749, 9.999e-4, 0.906), (0.951, 4209, 9.985e-4, 0.953), (0.999, 10_000, 1.429e-3, 1.001), (0.999, 10_000, 0.2125, 1.001)],
];

fn toeplitz(order: usize, element: impl Fn(usize) -> f64) -> Result<RowMatrix<'static, f64>> {
    // What is far below rounding is left out, which makes A2 banded.
    let first: Vec<f64> = (0..order).map(element).collect();
    let all =
        (0..order * order).map(|k| (k / order, k % order, first[(k / order).abs_diff(k % order)]));
    Ok(match first[order - 1].abs() < 1e-20 {
        true => RowMatrix::from_entries(
            [order; 2],
            all.filter(|entry| entry.2.abs() >= 1e-20).collect(),
        )?,
        false => RowMatrix::dense(order, all.map(|entry| entry.2).collect::<Vec<_>>())?,
    })
}

fn tridiagonal(diagonal: f64) -> impl Fn(usize) -> f64 {
    move |k| [diagonal, -1.0].get(k).copied().unwrap_or(0.0)
}

fn matrix(number: usize) -> Result<RowMatrix<'static, f64>> {
    toeplitz(ORDER, |k| match (number, k, k as f64 + 1.0) {
        (3, ..) => tridiagonal(20.0 * (2.0 + 1.0 / (ORDER * ORDER) as f64))(k),
        (_, 0, _) => 20.0,
        (0, _, next) => next.recip(),
        (1, _, next) => (1.0 - next).exp2(),
        (.., next) => next.cos() / next,
    })
}

struct Run {
    /// `|r|` at the start and after each step.
    residuals: Vec<f64>,
    stop: Stop,
}

impl Run {
    fn of(mut solver: Solver<f64>, order: usize, max_steps: usize, delta: f64) -> Result<Self> {
        let (size, mut residuals) = ((order as f64).sqrt(), Vec::new());
        let observe = |solver: &Solver<f64>| residuals.push(size * solver.relative_residual());
        let driver = Driver { tolerance: 1e-3 / size, max_steps };
        let stop =
            driver.run_with(&mut solver, Perturbation::constant(delta)?.gains(), observe).stop;
        Ok(Self { residuals, stop })
    }

    fn large(method: Method, a: &RowMatrix<f64>, delta: f64) -> Result<Self> {
        Self::of(Solver::new(method, a, &[1.0; ORDER])?, ORDER, 10_000, delta)
    }

    fn steps(&self) -> usize {
        self.residuals.len() - 1
    }

    fn last(&self) -> f64 {
        self.residuals[self.steps()]
    }
}

#[cfg(test)]
pub fn jacobi_steps() -> Result<Vec<usize>> {
    (0..4)
        .map(|k| Ok(Run::large(Method::Jacobi, &matrix(k)?, PUBLISHED[k][0].0)?.steps()))
        .collect()
}

fn rows(number: usize, column: usize) -> Result<Vec<Row>> {
    let (a, (name, method)) = (matrix(number)?, METHODS[column]);
    let (delta, steps, residual, divergent) = PUBLISHED[number][column];
    let row = |figure: String, published, measured| {
        Row::compare(name, format!("A{}, {figure}", number + 1), published, Some(measured), "")
    };
    let (run, beyond) = (Run::large(method, &a, delta)?, Run::large(method, &a, divergent)?);
    let miscount = match method {
        Method::GaussSeidel => {
            "This close to the limit, the count moves by a thousand with the fourth digit of δ."
        }
        _ => "A misprint: the published residual is that of 10000 steps.",
    };
    let diverges = beyond.stop != Stop::Converged && beyond.last() > beyond.residuals[0];
    let mut rows = vec![
        row(format!("steps at δ = {delta}"), steps.into(), run.steps() as f64)
            .within(0.0, miscount),
        row("|r| then".into(), residual, run.last())
            .within(0.01 * residual, "The last step lands elsewhere."),
        row(format!("diverges at δ = {divergent} (1 is yes)"), 1.0, f64::from(diverges))
            .within(0.0, "The residual rises for a long time, and then falls."),
    ];
    if column < 2 {
        let bound = Margins::new(method, &a)?.thesis_bound()?;
        let reason = "The thesis takes δ to be 0.001 under its bound.";
        rows.insert(0, row("Theorem 5's value".into(), delta + 0.001, bound).within(0.001, reason));
    }
    Ok(rows)
}

pub fn table() -> Result<Findings> {
    let cells = (0..16).into_par_iter().with_max_len(1).map(|k| rows(k / 4, k % 4));
    let rows = cells.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    Ok(Findings {
        title: "Perturbed linear solvers".into(),
        setup: SETUP.into(),
        rows,
        charts: Vec::new(),
    })
}

pub fn figure() -> Result<Findings> {
    let (a, mut rows, mut curves) = (matrix(3)?, Vec::new(), Vec::new());
    let published = METHODS.into_iter().zip(PUBLISHED[3].map(|(delta, ..)| delta));
    for ((name, method), delta) in
        published.chain([(("with guard", Method::ConjugateGradient), 0.999)])
    {
        let run = Run::large(method, &a, delta)?;
        rows.push(Row::unpublished(
            name,
            format!("final |r| at δ = {delta}"),
            Some(run.last()),
            "",
        ));
        let points = run.residuals.iter().enumerate().step_by(10);
        curves.push(Curve::line(name, points.map(|(k, residual)| (k as f64, residual.log10()))));
    }
    let title = "A4, each method at its largest δ".to_owned();
    let chart =
        Chart {
            title: title.clone(), x_label: "Step".into(), y_label: "log₁₀ |r|".into(), curves
        };
    let setup =
        format!("{SETUP} The last curve is CG-CLF with the guard that the library has by default.");
    Ok(Findings { title, setup, rows, charts: vec![chart] })
}

pub fn journal_table() -> Result<Findings> {
    let published = [
        (1.0, 2, None),
        (2.0, 13, Some(5.98e-4)),
        (5.0, 36, Some(9.43e-4)),
        (20.0, 50, Some(0.167)),
        (0.5, 50, Some(1.76)),
        (0.2, 50, Some(1.03e20)),
    ];
    let (a, mut rows) = (toeplitz(3, tridiagonal(2.0))?, Vec::new());
    for (c, steps, residual) in published {
        let run = |method| {
            Run::of(Solver::new(method, &a, &[1.0; 3])?.first_direction(&[c; 3])?, 3, 50, 0.0)
        };
        let (clf, standard) =
            (run(Method::ConjugateGradient)?, run(Method::StandardConjugateGradient)?);
        let reason = "The recursion is not the paper's.";
        for (method, published, run) in [("CG-CLF", 2, &clf), ("CG", steps, &standard)] {
            let row = Row::compare(
                method,
                format!("c = {c}, steps"),
                published.into(),
                Some(run.steps() as f64),
                "",
            );
            rows.push(row.within(0.0, reason));
        }
        rows.extend(residual.map(|r| {
            Row::compare("CG", format!("c = {c}, |r|"), r, Some(standard.last()), reason)
        }));
    }
    let setup = "tridiag(-1, 2, -1) of order 3 with b = 1, from x = 0 and a first direction of c times the residual, \
        until |r| < 0.001 or 50 steps. CG is standard conjugate gradients. The scan of the paper has lost some \
        exponents, which were restored from these runs, and shows 5.98 as 5.08.";
    Ok(Findings {
        title: "A first direction of the wrong length".into(),
        setup: setup.into(),
        rows,
        charts: Vec::new(),
    })
}
