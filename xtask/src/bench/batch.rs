//! Times the classifier and the linear solver, checks and set-up included.

use anyhow::{Result, ensure};
use core_linalg::kernels::dot;
use perceptron::Trainer;
use robustness::{Method, RowMatrix, Solver};
use simulate::Random;

use super::Job;

/// For each row of a whole fit, on Gaussian features whose classes overlap by 3%.
pub fn classifier(job @ Job { size: columns, samples: rows, .. }: Job) -> Result<f64> {
    let mut random = Random::new(0);
    let (values, w) = (random.white::<f64>(rows * columns, 1.0), random.plant(columns));
    let label = |row| usize::from(dot(row, &w) + 0.1 * random.gaussian::<f64>() > 0.0);
    let labels: Vec<usize> = values.chunks(columns).map(label).collect();
    let (features, mut classifier) = (RowMatrix::dense(columns, &values)?, None);
    let time = job.best_time(rows, || {
        classifier = Some(Trainer::default().fit(&features, &labels)?);
        Ok(())
    })?;
    let predicted = classifier.map(|classifier| classifier.predict(&features)).transpose()?;
    let wrong = predicted.iter().flatten().zip(&labels).filter(|(a, b)| a != b).count();
    ensure!(wrong < rows / 25, "{wrong} rows are misclassified");
    Ok(time)
}

/// For each step on `G·Gᵀ`, where `G` is Gaussian and twice as wide as it is tall.
pub fn dense_solver(job @ Job { size: order, .. }: Job) -> Result<f64> {
    let g = Random::new(0).white::<f64>(2 * order * order, 1.0);
    let rows = || g.chunks(2 * order);
    let values: Vec<f64> = rows().flat_map(|a| rows().map(|b| dot(a, b))).collect();
    solver(&RowMatrix::dense(order, values)?, job)
}

/// For each step on the five-point Laplacian of a square grid. With its points `shuffled` it has no full
/// diagonals.
pub fn sparse_solver(job: Job, shuffled: bool) -> Result<f64> {
    let (side, mut random) = (job.size.isqrt(), Random::new(0));
    let mut numbers: Vec<usize> = (0..side * side).collect();
    if shuffled {
        numbers.sort_by_cached_key(|_| random.uniform().to_bits());
    }
    let mut entries = Vec::new();
    for (point, &i) in numbers.iter().enumerate() {
        entries.push((i, i, 4.0));
        for (step, inside) in [(1, point % side > 0), (side, point >= side)] {
            if inside {
                entries
                    .extend([(i, numbers[point - step], -1.0), (numbers[point - step], i, -1.0)]);
            }
        }
    }
    solver(&RowMatrix::from_entries([numbers.len(); 2], entries)?, job)
}

fn solver(a: &RowMatrix<f64>, job: Job) -> Result<f64> {
    let (b, mut steps) = (Random::new(1).white(a.rows(), 1.0), 0);
    let time = job.best_time(1, || {
        let mut solver = Solver::new(Method::ConjugateGradient, a, &b)?;
        let report = solver.driver().run(&mut solver);
        steps = report.steps;
        Ok(solver.answer(report).map(drop)?)
    })?;
    Ok(time / steps as f64)
}
