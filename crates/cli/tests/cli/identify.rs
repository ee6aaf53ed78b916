//! `liapunov identify` and `liapunov notch`.

use std::f64::consts::TAU;
use std::fs;

use adaptive::Complex64;
use serde_json::Value;
use simulate::{Random, convolve, decibels, power};

use crate::support::Folder;
use crate::{PLANT, assert_near, signals};

fn numbers(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
fn an_arx_system_with_two_inputs_and_offsets_is_recovered() {
    let (folder, mut random) = (Folder::new(), Random::new(1));
    let [u, v] = [1000.0, -3.0]
        .map(|offset| random.white(2000, 1.0).iter().map(|x: &f64| x + offset).collect::<Vec<_>>());
    let (mut table, mut y) = ("u,v,y\n".to_string(), 0.0);
    for n in 1..2000 {
        y = 0.8 * y + 0.5 * u[n] - 0.25 * u[n - 1] + 2.0 * v[n - 1] + 7.0;
        table += &format!("{},{},{y}\n", u[n], v[n]);
    }
    folder.save("t.csv", table);
    let summary =
        folder.json("identify t.csv:u,v t.csv:y --taps 2 --poles 1 -o m.json --plot m.svg");
    let model: Value = serde_json::from_slice(&fs::read(folder.path("m.json")).unwrap()).unwrap();
    assert_near(&numbers(&model["numerators"][0][0]), &[0.5, -0.25], 1e-9);
    assert_near(&numbers(&model["numerators"][1][0]), &[0.0, 2.0], 1e-9);
    assert_near(&numbers(&model["denominator"]), &[1.0, -0.8], 1e-9);
    assert_near(&[model["offset"].as_f64().unwrap()], &[7.0], 1e-6);
    assert!(summary["validation_nmse_db"].as_f64().unwrap() < -150.0);
    assert!(fs::read_to_string(folder.path("m.svg")).unwrap().contains("Frequency response"));
}

#[test]
fn a_sparse_fit_keeps_only_the_true_taps() {
    let folder = Folder::with_signals(4000);
    assert_eq!(folder.json("identify x.npy d.npy --taps 100 --sparse -o b.npy")["coefficients"], 3);
    assert_near(&folder.load_npy("b.npy")[..3], &PLANT, 1e-3);
}

#[test]
fn an_amplifier_needs_the_polynomial() {
    let (folder, (input, _)) = (Folder::new(), signals::<Complex64>(2000));
    let squashed: Vec<_> =
        input.iter().map(|x| x - Complex64::new(3.0, 1.0) * x * x.norm_sqr()).collect();
    folder.save_npy("x.npy", &input);
    folder.save_npy("y.npy", &convolve(&squashed, &[Complex64::ONE, Complex64::I]));
    let error = |degree| {
        folder.json(&format!("identify x.npy y.npy --taps 2 --degree {degree}"))["validation_nmse_db"].as_f64().unwrap()
    };
    assert!(error(1) > -30.0 && error(3) < -150.0);
}

#[test]
fn the_second_half_does_not_shape_the_fit() {
    let (folder, (_, mut desired)) = (Folder::with_signals(2000), signals::<f64>(2000));
    desired[1000..].iter_mut().for_each(|d| *d = -*d);
    folder.save_npy("d.npy", &desired);
    let error =
        folder.json("identify x.npy d.npy --taps 3")["validation_nmse_db"].as_f64().unwrap();
    assert_near(&[error], &[decibels(4.0)], 0.05);
}

#[test]
fn wandering_hum_and_its_harmonics_are_removed_at_any_level() {
    for (rate, level) in [(500.0, 1.0), (8000.0, 1e-9), (48_000.0, 1e9)] {
        let (folder, len, mut phase) = (Folder::new(), 20 * rate as usize, 0.0);
        let slow: Vec<f64> =
            (0..len).map(|n| level * (5.0 + (TAU * 3.0 * n as f64 / rate).sin())).collect();
        let hum = (0..len).map(|n| {
            phase += TAU * (50.3 + 0.1 * n as f64 / len as f64) / rate;
            level * (phase.sin() + 0.3 * (3.0 * phase).cos())
        });
        folder.save_npy("x.npy", &hum.zip(&slow).map(|(a, b)| a + b).collect::<Vec<_>>());
        let summary = folder
            .json(&format!("notch x.npy --frequency 50 --rate {rate} -o clean.npy --plot p.svg"));
        let clean = folder.load_npy::<f64>("clean.npy");
        let left: Vec<f64> =
            clean.iter().zip(&slow).skip(len / 2).map(|(a, b)| (a - b) / level).collect();
        assert!(decibels(power(&left)) < -35.0, "{rate} Hz: {} dB", decibels(power(&left)));
        assert_near(&[summary["frequency_hz"].as_f64().unwrap()], &[50.4], 0.02);
    }
}

#[test]
fn refusals_name_their_cause() {
    let folder = Folder::with_signals(200);
    folder.save_npy("flat.npy", &[1.0; 200]);
    let messages = [
        "identify x.npy d.npy --taps 0",
        "identify x.npy d.npy --taps 100",
        "identify x.npy d.npy --taps 1000000000",
        "identify flat.npy d.npy --taps 2",
        "identify - d.npy --taps 2",
        "notch x.npy --frequency 50",
        "notch x.npy --frequency 50 --rate 90",
        "notch x.npy --frequency NaN --rate 900",
        "notch x.npy --frequency 50 --rate 900 -o -",
    ]
    .map(|arguments| {
        let output = folder.run(arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        format!("$ {arguments}\n{}", String::from_utf8_lossy(&output.stderr))
    });
    insta::assert_snapshot!(messages.concat());
}
