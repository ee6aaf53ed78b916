//! The trainers, on generated classes.

use std::assert_matches;

use adaptive::{ConjugateGradient, Method, Nlms, Rls};
use perceptron::{
    Batch, ClassWeights, Classifier, Direction, Driver, Error, Hinge, Online, Patterns, Penalty,
    RowMatrix, Rule, Separability, Stop, Trainer, ls_svm,
};
use simulate::Random;

const COLUMNS: usize = 6;

/// Gaussian features, and labels from a hyperplane with `noise` on the score.
fn classes(seed: u64, rows: usize, noise: f64) -> (Vec<f64>, Vec<usize>) {
    let (mut random, w) = (Random::new(seed), Random::new(0).plant::<f64>(COLUMNS));
    let values = random.white::<f64>(rows * COLUMNS, 1.0);
    let score = |row: &[f64]| {
        row.iter().zip(&w).map(|(x, w)| x * w).sum::<f64>() + noise * random.gaussian::<f64>()
    };
    let labels = values.chunks(COLUMNS).map(score).map(|score| usize::from(score > 0.3)).collect();
    (values, labels)
}

fn table(values: &[f64]) -> RowMatrix<'_, f64> {
    RowMatrix::dense(COLUMNS, values).unwrap()
}

fn scores(trainer: Trainer, features: &RowMatrix<f64>, labels: &[usize]) -> Vec<f64> {
    trainer.fit(features, labels).unwrap().scores(0, features).unwrap()
}

fn accuracy(classifier: &Classifier, features: &RowMatrix<f64>, labels: &[usize]) -> f64 {
    let predicted = classifier.predict(features).unwrap();
    predicted.iter().zip(labels).filter(|(a, b)| a == b).count() as f64 / labels.len() as f64
}

#[track_caller]
fn assert_near(a: &[f64], b: &[f64], tolerance: f64) {
    let gap = a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(a.len() == b.len() && gap <= tolerance, "{gap:e}");
}

#[test]
fn the_fit_is_the_minimum_of_the_objective() {
    // Enough rows for the first Newton matrices to be sampled.
    let (values, labels) = classes(1, 3000, 0.3);
    let classifier =
        Trainer::default().c(0.1).standardize(false).fit(&table(&values), &labels).unwrap();
    let x = &classifier.hyperplanes()[0];
    let mut gradient = [&x[..COLUMNS], &[0.0]].concat();
    for (row, &label) in values.chunks(COLUMNS).zip(&labels) {
        let (y, row) = (2.0 * label as f64 - 1.0, [row, &[1.0]].concat());
        let hinge = (1.0 - y * row.iter().zip(x).map(|(a, x)| a * x).sum::<f64>()).max(0.0);
        gradient.iter_mut().zip(row).for_each(|(g, a)| *g -= 2.0 * 0.1 * hinge * y * a);
    }
    assert_near(&gradient, &[0.0; COLUMNS + 1], 1e-3);
}

#[test]
fn units_offsets_and_constant_columns_change_nothing() {
    let (values, labels) = classes(2, 400, 0.3);
    let expected = scores(Trainer::default(), &table(&values), &labels);
    let units = [(1e-8, 0.0), (1e8, 0.0), (1.0, 1e9), (-3.0, 7.0), (1e-100, 0.0), (1e100, 0.0)];
    let convert = |row: &[f64]| {
        row.iter().zip(units).map(|(x, (a, b))| a * x + b).chain([0.1]).collect::<Vec<_>>()
    };
    let raw =
        RowMatrix::dense(COLUMNS + 1, values.chunks(COLUMNS).flat_map(convert).collect::<Vec<_>>())
            .unwrap();
    assert_near(&scores(Trainer::default(), &raw, &labels), &expected, 1e-4);
    assert_matches!(
        Trainer::default().separability(&raw, &labels).unwrap()[0],
        Separability::NotSeparable { .. }
    );
}

#[test]
fn sparse_rows_give_what_dense_ones_do_and_stay_sparse() {
    let (mut values, labels) = classes(3, 400, 0.3);
    values.iter_mut().filter(|x| x.abs() < 0.8).for_each(|x| *x = 0.0);
    let entries: Vec<_> = table(&values).entries().filter(|entry| entry.2 != 0.0).collect();
    let expected = scores(Trainer::default(), &table(&values), &labels);
    // Newton's direction, and then the conjugate one, as the second matrix is too wide to factor.
    for columns in [COLUMNS, 100_000] {
        let (sparse, mut found) =
            (RowMatrix::from_entries([400, columns], entries.clone()).unwrap(), Vec::new());
        let used =
            allocation_counter::measure(|| found = scores(Trainer::default(), &sparse, &labels));
        assert_near(&found, &expected, 1e-4);
        assert!(used.bytes_max < 100_000 + 8 * 16 * columns as u64, "{used:?}");
    }
}

#[test]
fn a_weight_is_a_repeat() {
    let (values, labels) = classes(4, 200, 0.5);
    let counts: Vec<usize> = (0..200).map(|i| i % 3).collect();
    let rows = || (0..200).flat_map(|i| std::iter::repeat_n(i, counts[i]));
    let repeated: Vec<f64> =
        rows().flat_map(|i| values[i * COLUMNS..][..COLUMNS].to_vec()).collect();
    let expected =
        Trainer::default().fit(&table(&repeated), &rows().map(|i| labels[i]).collect::<Vec<_>>());
    let weights: Vec<f64> = counts.iter().map(|&count| count as f64).collect();
    let weighted = Trainer::default().sample_weights(&weights).fit(&table(&values), &labels);
    assert_near(&weighted.unwrap().hyperplanes()[0], &expected.unwrap().hyperplanes()[0], 1e-7);
}

#[test]
fn balanced_weights_find_a_rare_class() {
    let labels: Vec<usize> = (0..2000).map(|i| usize::from(i % 50 == 0)).collect();
    let mut values = Random::new(5).white::<f64>(2000, 1.0);
    values.iter_mut().zip(&labels).for_each(|(x, &label)| *x += 1.5 * label as f64);
    let features = RowMatrix::dense(1, &values).unwrap();
    let found = |weights| {
        let scores = scores(Trainer::default().class_weights(weights), &features, &labels);
        scores.iter().step_by(50).filter(|&&score| score > 0.0).count()
    };
    assert!(found(ClassWeights::Equal) < 5 && found(ClassWeights::Balanced) > 25);
    assert_eq!(found(ClassWeights::Given(&[1.0, 49.0])), found(ClassWeights::Balanced));
}

#[test]
fn several_classes_are_told_apart_and_an_absent_one_is_never_chosen() {
    let labels: Vec<usize> = (0..300).map(|i| [0, 1, 3][i % 3]).collect();
    let mut values = Random::new(6).white::<f64>(300 * COLUMNS, 1.0);
    labels.iter().enumerate().for_each(|(i, label)| values[i * COLUMNS + label] += 7.0);
    let classifier = Trainer::default().fit(&table(&values), &labels).unwrap();
    assert_eq!((classifier.classes(), accuracy(&classifier, &table(&values), &labels)), (4, 1.0));
}

#[test]
fn verdicts_are_right_either_side_of_touching() {
    let verdict = |middle: f64| {
        let values = [0.0, 0.0, 2.0, 2.0, 0.0, 3.0, 1.0, middle, 3.0, 0.0, 2.0, -1.0];
        Trainer::default()
            .separability(&RowMatrix::dense(2, &values).unwrap(), &[0, 0, 0, 1, 1, 1])
            .unwrap()
            .remove(0)
    };
    assert!(
        matches!(verdict(0.999), Separability::Separable { distance, .. } if distance > 0.0 && distance < 4e-4)
    );
    for touching in [1.0, 1.001] {
        assert_matches!(verdict(touching), Separability::NotSeparable { gap } if gap < 1e-5);
    }
    let (values, labels) = classes(7, 500, 0.0);
    let hurried = Trainer::default().driver(Driver { max_steps: 1, ..Hinge::DRIVER });
    assert_eq!(hurried.separability(&table(&values), &labels).unwrap(), [Separability::Undecided]);
    assert_matches!(
        Trainer::default().separability(&table(&values), &labels).unwrap()[0],
        Separability::Separable { .. }
    );
}

const RULES: [Rule; 6] = [
    Rule::HoKashyap { step_size: 1.5 },
    Rule::AdaptiveHoKashyap { step_size: 1.5 },
    Rule::Restarted { period: 3 },
    Rule::SteepestDescent,
    Rule::ConjugateGradient,
    Rule::UnguardedConjugateGradient,
];

#[test]
fn every_rule_separates_clear_classes_despite_a_zero_and_a_repeated_column() {
    let positive: Vec<bool> = (0..60).map(|i| i % 3 == 0).collect();
    let mut random = Random::new(8);
    let mut row = |positive: bool| {
        let x = random.gaussian::<f64>() + 8.0 * f64::from(positive);
        [x, 0.0, x, random.gaussian()]
    };
    let features =
        RowMatrix::dense(4, positive.iter().flat_map(|&p| row(p)).collect::<Vec<_>>()).unwrap();
    let patterns = Patterns::new(&features, &positive).unwrap();
    for rule in RULES {
        let mut batch = Batch::new(&patterns, rule).unwrap();
        Batch::DRIVER.run(&mut batch);
        assert!(patterns.separation(batch.x()).unwrap().is_some(), "{rule:?}");
    }
    assert!(patterns.separation(&ls_svm(&patterns, 1.0).unwrap()).unwrap().is_some());
}

#[test]
fn ls_svm_solves_its_normal_equations() {
    // AᵀA + diag(1/γ, 0) = [[10 + 2, 4], [4, 2]] and Aᵀ1 = (2, 0).
    let features = RowMatrix::dense(1, &[1.0, 3.0]).unwrap();
    assert_near(
        &ls_svm(&Patterns::new(&features, &[false, true]).unwrap(), 0.5).unwrap(),
        &[0.5, -1.0],
        1e-10,
    );
}

#[test]
fn e3_printed_cgp_makes_a_margin_negative_and_the_guard_does_not() {
    let run = |rule, values: &[f64], positive: &[bool], start: [f64; 2], max_steps| {
        let features = RowMatrix::dense(1, values).unwrap();
        let patterns = Patterns::new(&features, positive).unwrap();
        let mut batch = Batch::new(&patterns, rule)
            .unwrap()
            .start_from(&start, &vec![1.0; values.len()])
            .unwrap();
        Driver { tolerance: 1e-9, max_steps }.run(&mut batch);
        (
            batch.b().iter().copied().fold(f64::MAX, f64::min),
            patterns.separation(batch.x()).unwrap().is_some(),
        )
    };
    let overlapping =
        |rule| run(rule, &[1.0, 1.0, 0.0, 4.0, 1.0], &[false, true, true, true, true], [0.0; 2], 4);
    assert!((overlapping(Rule::UnguardedConjugateGradient).0 + 5.0 / 3.0).abs() < 1e-9);
    assert_eq!(overlapping(Rule::ConjugateGradient).0, 1.0);

    let separable = |rule| run(rule, &[-3.0, -2.0], &[false, true], [1.0, -8.0], 1000);
    let (least, separated) = separable(Rule::UnguardedConjugateGradient);
    assert!((least + 167.0 / 1109.0).abs() < 1e-9 && !separated);
    assert_matches!(separable(Rule::ConjugateGradient), (1.0.., true));
}

#[test]
fn e5_xor_has_no_direction() {
    let features = RowMatrix::dense(2, &[0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0]).unwrap();
    let patterns = Patterns::new(&features, &[false, false, true, true]).unwrap();
    for rule in RULES {
        let mut batch = Batch::new(&patterns, rule).unwrap();
        let report = Batch::DRIVER.run(&mut batch);
        assert_eq!(
            (report.stop, report.steps, report.residual, batch.x()),
            (Stop::Stalled, 0, 2.0, &[0.0; 3][..])
        );
    }
    assert_eq!(
        Hinge::separability(&patterns, 100).unwrap(),
        Separability::NotSeparable { gap: 0.0 }
    );
}

#[test]
fn a_stream_of_raw_rows_comes_near_the_batch_fit_without_allocating() {
    fn learn(method: impl Method<f64>, values: &[f64], labels: &[usize]) -> Classifier {
        let mut online = Online::new(COLUMNS, method).unwrap();
        let used = allocation_counter::measure(|| {
            values
                .chunks(COLUMNS)
                .zip(labels)
                .for_each(|(row, &label)| _ = online.learn(row, label == 1).unwrap());
        });
        assert_eq!(used.count_total, 0);
        online.classifier().unwrap()
    }
    let raw = |seed| {
        let (mut values, labels) = classes(seed, 4000, 0.3);
        values
            .iter_mut()
            .enumerate()
            .for_each(|(k, x)| *x = (*x + 50.0) * 100f64.powi((k % COLUMNS) as i32 - 3));
        (values, labels)
    };
    let ((values, labels), (held_out, truth)) = (raw(9), raw(10));
    let best = accuracy(
        &Trainer::default().fit(&table(&values), &labels).unwrap(),
        &table(&held_out),
        &truth,
    );
    for classifier in [
        learn(ConjugateGradient::default(), &values, &labels),
        learn(Rls::default(), &values, &labels),
        learn(Nlms::default(), &values, &labels),
    ] {
        let found = accuracy(&classifier, &table(&held_out), &truth);
        assert!(best > 0.88 && found > best - 0.01, "{found} against {best}");
    }
}

#[test]
fn refusals_name_their_cause() {
    let (trainer, good) = (Trainer::default(), RowMatrix::dense(1, &[1.0, 2.0]).unwrap());
    let fit = |values: &[f64]| trainer.fit(&RowMatrix::dense(2, values)?, &[0, 1]);
    let (classifier, patterns) =
        (trainer.fit(&good, &[0, 1]).unwrap(), Patterns::new(&good, &[true, false]).unwrap());
    let (values, labels) = classes(11, 100, 0.3);
    let errors: [Option<Error>; 15] = [
        trainer.fit(&good, &[1, 1]).err(),
        trainer.sample_weights(&[1.0, 0.0]).fit(&good, &[0, 1]).err(),
        trainer.sample_weights(&[1.0, -1.0]).fit(&good, &[0, 1]).err(),
        trainer.fit(&good, &[0]).err(),
        trainer.fit(&good, &[0, usize::MAX]).err(),
        trainer.c(f64::NAN).fit(&good, &[0, 1]).err(),
        trainer
            .driver(Driver { tolerance: 1e-6, max_steps: 1 })
            .fit(&table(&values), &labels)
            .err(),
        fit(&[1.0, 2.0, 3.0, f64::NAN]).err(),
        fit(&[1e200, 2.0, 3.0, 4.0]).err(),
        classifier.predict(&RowMatrix::dense(2, &[1.0, 2.0]).unwrap()).err(),
        classifier.predict(&RowMatrix::dense(1, &[1.0, f64::NAN]).unwrap()).err(),
        Classifier::new(vec![vec![1.0, f64::NAN]]).err(),
        Batch::new(&patterns, Rule::HoKashyap { step_size: 3.0 }).err(),
        Hinge::new(&patterns, Penalty::Raw(-1.0), Direction::Cheapest).err(),
        Online::new(2, Nlms::default()).unwrap().learn(&[1.0, f64::INFINITY], true).err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.unwrap().to_string()).join("\n"));
}
