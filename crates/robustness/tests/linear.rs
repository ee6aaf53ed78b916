//! The solvers and margins, against closed forms.

use robustness::{
    Complex32, Complex64 as C, Driver, Error, Margins, MatrixFree, Method, Operator, Perturbation,
    RowMatrix, Scalar, Solver, Splitting, Stop, empirical_margin,
};
use simulate::{Random, power};

const CG: Method = Method::ConjugateGradient;
const METHODS: [Method; 10] = [
    Method::Richardson(0.2),
    Method::Jacobi,
    Method::GaussSeidel,
    Method::Sor(1.2),
    Method::SteepestDescent,
    CG,
    Method::UnguardedConjugateGradient,
    Method::ProportionalIntegral,
    Method::StandardConjugateGradient,
    Method::LeastSquares,
];

fn dense<T: Scalar>(order: usize, element: impl Fn(usize, usize) -> T) -> RowMatrix<'static, T> {
    let values: Vec<T> = (0..order * order).map(|k| element(k / order, k % order)).collect();
    RowMatrix::dense(order, values).unwrap()
}

fn laplacian(order: usize) -> RowMatrix<'static, f64> {
    dense(order, |i, j| [2.0, -1.0].get(i.abs_diff(j)).copied().unwrap_or(0.0))
}

fn compressed<T: Scalar>(a: &RowMatrix<T>) -> RowMatrix<'static, T> {
    RowMatrix::from_entries(a.shape(), a.entries().filter(|entry| !entry.2.is_zero()).collect())
        .unwrap()
}

fn times<T: Scalar>(a: &RowMatrix<T>, x: &[T]) -> Vec<T> {
    (0..a.rows()).map(|i| (0..a.columns()).map(|j| a.get(i, j) * x[j]).sum()).collect()
}

fn distance<T: Scalar>(x: &[T], truth: &[T]) -> f64 {
    (power(&x.iter().zip(truth).map(|(&x, &t)| x - t).collect::<Vec<_>>()) / power(truth)).sqrt()
}

fn every_method_solves_every_form<T: Scalar>(tolerance: f64) {
    let random = &mut Random::new(1);
    // Full, banded with a few strays, and scattered.
    let patterns: [fn(usize, usize) -> bool; 3] =
        [|_, _| true, |i, j| i - j < 3 || i * j % 97 == 1, |i, j| (i * 7 + j * j) % 11 == 0];
    for (order, is_stored) in
        [1, 2, 7, 37].into_iter().flat_map(|order| patterns.map(|p| (order, p)))
    {
        let noise = random.white::<T>(order * order, 1.0 / order as f64);
        let lower =
            |i: usize, j: usize| if is_stored(i, j) { noise[i * order + j] } else { T::zero() };
        let a = dense(order, |i, j| match i.cmp(&j) {
            std::cmp::Ordering::Equal => (3.0 + (i % 3) as f64).convert(),
            std::cmp::Ordering::Greater => lower(i, j),
            std::cmp::Ordering::Less => lower(j, i).conj(),
        });
        let (sparse, truth) = (compressed(&a), random.white::<T>(order, 1.0));
        let free =
            MatrixFree { order, product: |y: &mut [T], x: &[T]| y.copy_from_slice(&times(&a, x)) };
        let (b, diagonal) = (times(&a, &truth), Splitting::new(Method::Jacobi, &a).unwrap());
        for method in METHODS {
            for (form, a) in [&a as &dyn Operator<T>, &sparse, &free].into_iter().enumerate() {
                let solver = match Solver::new(method, a, &b) {
                    Err(Error::NeedsElements { .. }) if form == 2 => continue,
                    solver => solver.unwrap(),
                };
                assert!(
                    distance(&solver.solve().unwrap(), &truth) < tolerance,
                    "{method}, {order}, {form}"
                );
                if let Ok(solver) = Solver::new(method, a, &b).unwrap().precondition(&diagonal) {
                    assert!(
                        distance(&solver.solve().unwrap(), &truth) < tolerance,
                        "{method}, {order}, {form}"
                    );
                }
            }
        }
    }
}

#[test]
fn every_method_solves_dense_sparse_and_matrix_free_systems() {
    every_method_solves_every_form::<f64>(1e-7);
    every_method_solves_every_form::<C>(1e-7);
    every_method_solves_every_form::<f32>(1e-3);
    every_method_solves_every_form::<Complex32>(1e-3);
}

#[test]
fn long_diagonals_multiply_as_their_elements_say() {
    let (rows, columns) = (1500, 1300);
    let places =
        (0..rows).flat_map(|i: usize| [i.wrapping_sub(600), i, i + 1, i + 530].map(|j| (i, j)));
    let entries =
        places.filter(|&(_, j)| j < columns).map(|(i, j)| (i, j, C::new(i as f64, 1.0 + j as f64)));
    let a = RowMatrix::from_entries([rows, columns], entries.collect()).unwrap();
    let (x, mut y) = (Random::new(2).white(columns, 1.0), vec![C::ONE; rows]);
    core_linalg::batch::Banded::new(&a).unwrap().multiply(&mut y, &x);
    assert!(distance(&y, &times(&a, &x)) < 1e-14);
}

#[test]
fn a_diagonal_preconditioner_undoes_bad_scaling() {
    let (plain, scale) = (laplacian(30), |i: usize| 10f64.powi(i as i32 % 7 - 3));
    let a = dense(30, |i, j| scale(i) * plain.get(i, j) * scale(j));
    let diagonal = Splitting::new(Method::Jacobi, &a).unwrap();
    let mut solver = Solver::new(CG, &a, &[1.0; 30]).unwrap().precondition(&diagonal).unwrap();
    let report = Driver { tolerance: 1e-6, max_steps: 31 }.run(&mut solver);
    assert_eq!(report.stop, Stop::Converged);
}

#[test]
fn the_answer_does_not_depend_on_the_size_of_b() {
    let a = laplacian(5);
    for size in [1e-300, 1e-170, 1.0, 1e200] {
        let x = Solver::new(CG, &a, &[size; 5]).unwrap().solve().unwrap();
        assert!((x[2] / size - 4.5).abs() < 1e-9, "{size}");
    }
    assert_eq!(Solver::new(CG, &a, &[0.0; 5]).unwrap().solve().unwrap(), [0.0; 5]);
}

#[test]
fn least_squares_takes_indefinite_and_tall_matrices() {
    let swap = dense(2, |i, j| f64::from(i != j));
    assert_eq!(
        Solver::new(Method::LeastSquares, &swap, &[1.0, 2.0]).unwrap().solve().unwrap(),
        [2.0, 1.0]
    );
    let line = RowMatrix::dense(2, &[1.0, 0.0, 1.0, 1.0, 1.0, 2.0]).unwrap();
    let fit = Solver::new(Method::LeastSquares, &line, &[0.0, 1.0, 1.0]).unwrap().solve().unwrap();
    assert!(distance(&fit, &[1.0 / 6.0, 0.5]) < 1e-12);
}

#[test]
fn a_carried_residual_below_the_true_one_is_not_success() {
    let hilbert = dense(14, |i, j| 1.0 / (i + j + 1) as f64);
    let b = Random::new(3).white(14, 1.0);
    for method in [CG, Method::StandardConjugateGradient, Method::LeastSquares] {
        let result = Solver::new(method, &hilbert, &b).unwrap().solve();
        assert!(
            matches!(result, Err(Error::NotConverged { .. } | Error::Indefinite { .. })),
            "{result:?}"
        );
    }
}

#[test]
fn pi_clf_is_cg_unless_its_integrator_is_started() {
    let (a, random) = (laplacian(30), &mut Random::new(4));
    let b = random.white(30, 1.0);
    let steps = |mut solver: Solver<f64>| solver.driver().run(&mut solver).steps;
    let pi = || Solver::new(Method::ProportionalIntegral, &a, &b).unwrap();
    assert_eq!(steps(pi()), steps(Solver::new(CG, &a, &b).unwrap()));
    assert!(steps(pi().first_direction(&random.white(30, 1.0)).unwrap()) > 2 * steps(pi()));
}

fn stop<T: Scalar>(
    method: Method,
    a: &RowMatrix<T>,
    perturbation: Result<Perturbation<T>, Error>,
) -> Stop {
    let mut solver = Solver::new(method, a, &Random::new(5).white(a.rows(), 1.0)).unwrap();
    Driver { tolerance: 1e-8, max_steps: 50_000 }
        .run_with(&mut solver, perturbation.unwrap().gains(), |_| {})
        .stop
}

#[test]
fn cg_clf_bears_perturbations_that_standard_cg_does_not() {
    let a = laplacian(30);
    for perturbation in [
        Perturbation::constant(0.5),
        Perturbation::random(0.95, 1),
        Perturbation::given(&[0.9, -0.9]),
    ] {
        assert_eq!(stop(CG, &a, perturbation), Stop::Converged);
    }
    assert_ne!(
        stop(Method::StandardConjugateGradient, &a, Perturbation::constant(0.5)),
        Stop::Converged
    );
    let margin = empirical_margin(2.0, 0.05, |delta| {
        Ok::<_, Error>(stop(CG, &a, Perturbation::constant(delta)) == Stop::Converged)
    });
    assert!((margin.unwrap().unwrap() - 0.95).abs() < 1e-12);
}

#[track_caller]
fn assert_margins<T: Scalar>(method: Method, a: &RowMatrix<T>, expected: [f64; 2]) {
    let margins = Margins::new(method, a).unwrap();
    let found = [margins.small_gain().unwrap(), margins.spectrum().unwrap().constant_limit()];
    assert!(
        (found[0] - expected[0]).abs() < 5e-5 && (found[1] - expected[1]).abs() < 5e-5,
        "{found:?}"
    );
}

#[test]
fn margins_are_the_known_ones() {
    assert_margins(Method::Jacobi, &laplacian(3), [0.1716, 0.1716]);
    assert_margins(Method::GaussSeidel, &laplacian(3), [0.6413, 1.0]);
    assert_margins(Method::Sor(1.5), &laplacian(3), [0.2522, 0.3333]);
    assert_margins(Method::Richardson(0.1), &laplacian(1), [1.0, 9.0]);
    assert_margins(
        Method::Jacobi,
        &dense(2, |i, j| if i == j { C::ONE } else { C::I / 2.0 }),
        [0.4472, 0.6],
    );
    assert_margins(Method::Jacobi, &dense(2, |i, j| if i == j { 1.0 } else { 3.0 }), [0.0, -1.0]);
}

#[test]
fn the_small_gain_margin_is_the_least_around_the_circle_and_is_safe() {
    let angles: Vec<f64> =
        (-3000..=3000).map(|k| f64::from(k) * std::f64::consts::PI / 3000.0).collect();
    for seed in 0..20 {
        let noise = Random::new(seed).white::<C>(25, 0.3);
        let a = dense(5, |i, j| noise[5 * i + j] + if i == j { 1.6 } else { 0.0 });
        for method in [Method::Jacobi, Method::GaussSeidel, Method::Richardson(0.3)] {
            let margins = Margins::new(method, &a).unwrap();
            let (margin, grid) =
                (margins.small_gain().unwrap(), margins.gain_limits(&angles).unwrap());
            let excess = grid.into_iter().fold(1.0, f64::min) - margin;
            assert!((-1e-6..1e-5).contains(&excess), "{seed}, {method}: {excess}");
            assert_eq!(
                stop(method, &a, Perturbation::random(0.99 * margin, seed)),
                Stop::Converged
            );
        }
    }
}

#[test]
fn e7_a_method_can_diverge_well_inside_theorem_5s_bound() {
    let a = RowMatrix::dense(2, &[1.0, 0.9, -0.9, 1.0]).unwrap();
    assert_margins(Method::Jacobi, &a, [0.0743, 0.1050]);
    assert!(
        (Margins::new(Method::Jacobi, &a).unwrap().thesis_bound().unwrap() - 1.0).abs() < 1e-12
    );
    assert_eq!(stop(Method::Jacobi, &a, Perturbation::constant(0.1)), Stop::Converged);
    assert_eq!(stop(Method::Jacobi, &a, Perturbation::constant(0.2)), Stop::Diverged);
}

#[test]
fn e8_printed_cg_loses_its_direction_and_deltas_must_stay_clear_of_1() {
    let identity = dense(1, |_, _| 1.0);
    assert_eq!(
        stop(Method::UnguardedConjugateGradient, &identity, Perturbation::constant(0.5)),
        Stop::Stalled
    );
    assert_eq!(stop(CG, &identity, Perturbation::constant(0.5)), Stop::Converged);

    let mut solver = Solver::new(CG, &identity, &[1.0]).unwrap();
    let gains = (1..).map(|k| 2.0 - 0.5f64.powi(k));
    let report = Driver { tolerance: 0.0, max_steps: 100 }.run_with(&mut solver, gains, |_| {});
    assert!((report.residual - 0.289).abs() < 5e-4, "{report:?}");
}

#[test]
fn refusals_name_their_cause() {
    let solve = |method, values: &[f64], b: &[f64]| {
        Solver::new(method, &RowMatrix::dense(2, values)?, b)?.solve()
    };
    let (good, b) = ([2.0, 1.0, 1.0, 2.0], [1.0, 0.0]);
    let errors = [
        solve(CG, &[1.0; 3], &b).err(),
        solve(CG, &[1.0; 6], &[1.0; 3]).err(),
        solve(CG, &good, &[1.0]).err(),
        solve(CG, &good, &[1.0, f64::NAN]).err(),
        solve(CG, &[1.0, 0.0, f64::INFINITY, 1.0], &b).err(),
        solve(CG, &[2.0, 1.0, 0.5, 2.0], &b).err(),
        solve(CG, &[1.0, 2.0, 2.0, 1.0], &b).err(),
        solve(CG, &[1.0, 0.0, 0.0, -1.0], &b).err(),
        solve(Method::Jacobi, &[1.0, 1.0, 1.0, 0.0], &b).err(),
        solve(Method::Jacobi, &[1.0, 2.0, 2.0, 1.0], &b).err(),
        solve(Method::SteepestDescent, &[0.0, 1.0, -1.0, 0.0], &b).err(),
        solve(Method::Sor(2.0), &good, &b).err(),
        solve(Method::Richardson(f64::NAN), &good, &b).err(),
        solve(CG, &[1e-10, 0.0, 0.0, 1e-10], &[1e300, 0.0]).err(),
        Margins::new(CG, &laplacian(2)).err(),
        Margins::new(Method::Jacobi, &compressed(&laplacian(2049))).err(),
        Perturbation::constant(f64::NAN).err(),
        Perturbation::<f64>::random(-1.0, 0).err(),
        RowMatrix::sparse(2, &[0, 2], &[1, 0], &[1.0, 1.0]).map_err(Error::from).err(),
        RowMatrix::sparse(2, &[0, 3], &[0, 1], &[1.0, 1.0]).map_err(Error::from).err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.unwrap().to_string()).join("\n"));
}
