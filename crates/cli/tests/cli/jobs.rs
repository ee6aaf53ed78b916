//! What the command computes.

use std::fs;

use adaptive::{ConjugateGradient, Filter};
use simulate::{Random, autoregressive, power, reduction_db};

use crate::support::Folder;
use crate::{PLANT, assert_near, signals};

#[test]
fn every_method_finds_the_plant_in_both_precisions() {
    let folder = Folder::with_signals(2000);
    for method in [
        "cg",
        "sd",
        "rls",
        "nlms",
        "lms",
        "lattice",
        "sliding --window 200",
        "partitioned --update-every 8",
        "apa --order 2",
        "cg --update-every 8 --steps 2",
        "lms --sign data --leakage 1e-6",
    ] {
        let job = format!("x.npy d.npy --taps 3 --method {method} --save-taps taps.npy");
        assert_eq!(folder.summary(&job)["scalar"], "f64");
        assert_near(&folder.load_npy("taps.npy"), &PLANT, 3e-3);
        folder.summary(&format!("{job} --precision f32"));
        assert_near(&folder.load_npy::<f32>("taps.npy"), &PLANT.map(|tap| tap as f32), 3e-3);
    }
}

#[test]
fn the_output_is_the_librarys_and_the_summary_describes_it() {
    let (folder, (input, desired)) = (Folder::with_signals(30_001), signals::<f64>(30_001));
    let summary = folder.summary("x.npy d.npy --taps 8 -o e.npy");
    let mut error = desired.clone();
    let mut filter = Filter::new(8, ConjugateGradient::default()).unwrap();
    filter.process(&input, &desired, &mut error).unwrap();
    assert!(folder.load_npy::<f64>("e.npy") == error);
    assert_eq!(summary["samples"], 30_001);
    assert!(
        (summary["reduction_db"].as_f64().unwrap() - reduction_db(&desired, &error)).abs() < 1e-9
    );
}

#[test]
fn lms_with_a_step_is_the_textbooks() {
    let folder = Folder::new();
    folder.save("in.csv", "x,d\n1,1\n2,0\n3,1\n");
    folder.summary(
        "in.csv:x in.csv:d --taps 2 --method lms --step-size 0.5 -o e.csv --save-taps w.csv",
    );
    assert_eq!(fs::read_to_string(folder.path("e.csv")).unwrap(), "# error\n1.0\n-1.0\n3.5\n");
    assert_eq!(fs::read_to_string(folder.path("w.csv")).unwrap(), "# taps\n4.75\n3.0\n");
}

#[test]
fn prediction_leaves_what_is_new_after_the_delay() {
    let folder = Folder::new();
    let drive = Random::new(2).white::<f64>(40_000, 1.0);
    for delay in [1, 3, 9000] {
        let mut feedback = vec![0.0; delay];
        feedback[delay - 1] = -0.8;
        folder.save_npy("u.npy", &autoregressive(&drive, &feedback));
        folder.summary(&format!("u.npy --predict {delay} --taps 1 -o e.npy --save-taps w.npy"));
        let error = folder.load_npy::<f64>("e.npy");
        assert_eq!(error.len(), drive.len());
        assert!((power(&error[20_000..]) - 1.0).abs() < 0.05, "delay {delay}");
        assert_near(&folder.load_npy("w.npy"), &[0.8], 0.1);
    }
}

#[test]
fn unequal_signals_are_processed_over_the_shorter_with_a_notice() {
    let (folder, (input, desired)) = (Folder::with_signals(9000), signals::<f64>(9000));
    folder.save_npy("short-x.npy", &input[..8192]);
    folder.save_npy("short-d.npy", &desired[..100]);
    for (files, notice, len) in [
        ("short-x.npy d.npy", "short-x.npy ends after 8192 samples", 8192),
        ("x.npy short-d.npy", "short-d.npy ends after 100 samples", 100),
    ] {
        let output = folder.filter(&format!("{files} --taps 3 -o e.npy"));
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stderr).contains(notice)
        );
        assert_eq!(folder.load_npy::<f64>("e.npy").len(), len);
    }
    assert!(folder.filter("x.npy d.npy --taps 3").stderr.is_empty());
}

#[test]
fn the_step_that_is_suggested_suits_the_whole_input() {
    let (folder, (mut input, _)) = (Folder::new(), signals::<f64>(40_000));
    input[30_000..].iter_mut().for_each(|x| *x *= 100.0);
    folder.save_npy("x.npy", &input);
    let job = "x.npy x.npy --taps 8 --method lms -o e.npy --step-size";
    let failure = folder.filter(&format!("{job} 100"));
    assert_eq!(failure.status.code(), Some(1));
    assert!(!folder.path("e.npy").exists());
    let message = String::from_utf8(failure.stderr).unwrap();
    let step = message.split("; ").last().unwrap().split(' ').next().unwrap();
    assert!(folder.summary(&format!("{job} {step}"))["reduction_db"].as_f64().unwrap() > 10.0);
}

#[test]
fn the_plot_shows_the_learning_curve_and_the_taps() {
    let folder = Folder::with_signals(100_000);
    folder.summary("x.npy d.npy --taps 3 --method nlms --plot p.svg");
    let plot = fs::read_to_string(folder.path("p.svg")).unwrap();
    assert!(plot.contains("Learning curve") && plot.contains("Final taps") && plot.len() < 50_000);
}

#[test]
fn each_sparse_method_finds_the_plant() {
    let folder = Folder::with_signals(8000);
    let signed = "lasso,sparse-lasso,l1-nnlms,l1-nnlms --form exponential,pnlms,ipnlms,za-lms,rza-lms,l0-lms";
    for (methods, last) in [(signed, PLANT[2]), ("nn-lasso,nnlms --step-size 0.02", 0.0)] {
        for method in methods.split(',') {
            folder.summary(&format!("x.npy d.npy --taps 3 --save-taps w.npy --method {method}"));
            let taps = folder.load_npy::<f64>("w.npy");
            assert_near(&taps, &[PLANT[0], PLANT[1], last], if last == 0.0 { 0.05 } else { 0.01 });
        }
    }
}

#[test]
fn a_real_only_method_refuses_complex_signals_by_name() {
    let folder = Folder::new();
    folder.save_npy("x.npy", &signals::<adaptive::Complex64>(100).0);
    for (method, name) in [("ipnlms", "ipnlms"), ("nn-lasso", "non-negative lasso")] {
        let output = folder.filter(&format!("x.npy x.npy --taps 3 --method {method}"));
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && message.contains(name) && message.contains("real"),
            "{message}"
        );
    }
}
