//! `liapunov equalize`.

use std::fs;

use adaptive::{Complex32, Complex64, Scalar};
use blind_cma::Constellation;
use simulate::{Link, Random};

use crate::refusals::transcript;
use crate::support::Folder;

const JOB: &str = "--constellation 16QAM --samples-per-symbol 2";

fn capture() -> (Vec<Complex64>, Vec<Complex64>) {
    let random = &mut Random::new(1);
    let paths = vec![(0.0, Complex64::new(0.3, 0.1)), (1.0, Complex64::new(0.05, -0.08))];
    let sent = random.choose(Constellation::qam16().points(), 5000);
    let samples =
        Link { paths, carrier_offset: 0.005, ..Link::clear(2.0, 30.0) }.receive(random, &sent);
    (sent, samples)
}

#[test]
fn every_iq_format_gives_the_same_symbols() {
    let (folder, (sent, samples)) = (Folder::new(), capture());
    let parts = || samples.iter().flat_map(|x| [x.re, x.im]);
    folder.save_npy("in.npy", &samples);
    folder.save("in.cf32", parts().flat_map(|x| (x as f32).to_le_bytes()).collect::<Vec<_>>());
    folder.save(
        "in.cs16",
        parts().flat_map(|x| ((x * 32768.0) as i16).to_le_bytes()).collect::<Vec<_>>(),
    );
    folder.save("in.cu8", parts().map(|x| (x * 128.0 + 127.5).round() as u8).collect::<Vec<_>>());
    folder.save(
        "in.sigmf-data",
        parts().flat_map(|x| ((x * 32768.0) as i16).to_be_bytes()).collect::<Vec<_>>(),
    );
    folder.save(
        "in.sigmf-meta",
        r#"{"global": {"core:datatype": "ci16_be", "core:sample_rate": 9600.0}}"#,
    );
    let [i, q] = [0, 1].map(|part| parts().skip(part).step_by(2).collect::<Vec<_>>());
    folder.save_wav("in.wav", 9600, 16, &[&i, &q]);
    folder.save_npy("training.npy", &sent[321..821]);

    for format in ["npy", "cf32", "cs16", "cu8", "sigmf-meta", "sigmf-data", "wav"] {
        let summary =
            folder.json(&format!("equalize in.{format} {JOB} --training training.npy -o out.npy"));
        assert!(
            summary["locked"] == true && summary["evm_db"].as_f64().unwrap() < -27.0,
            "{format}: {summary}"
        );
        assert_eq!(summary["training_delay"], 321);
        let (symbols, qam) = (folder.load_npy::<Complex32>("out.npy"), Constellation::qam16());
        assert!((0..4990).all(|n| qam.nearest(symbols[n].convert()) == sent[n]), "{format}");
    }
}

#[test]
fn a_file_of_points_is_a_constellation_and_the_plot_shows_it() {
    let (folder, (_, samples)) = (Folder::new(), capture());
    folder.save_npy("in.npy", &samples);
    let points = [-3, -1, 1, 3].iter().flat_map(|i| [-3, -1, 1, 3].map(|q| format!("{i},{q}\n")));
    folder.save("points.csv", format!("i,q\n{}", points.collect::<String>()));
    let own = folder
        .json("equalize in.npy --constellation points.csv --samples-per-symbol 2 --plot p.svg");
    assert!(own["evm_db"].as_f64().unwrap() < -27.0);
    let plot = fs::read_to_string(folder.path("p.svg")).unwrap();
    assert!(plot.contains("EVM (dB)") && plot.matches("<circle").count() > 1000);
}

#[test]
fn noise_exits_1_with_no_lock_and_no_file() {
    let folder = Folder::new();
    folder.save_npy("noise.npy", &Random::new(2).white::<Complex32>(20_000, 1.0));
    let output = folder.run(&format!("equalize noise.npy {JOB} -o out.npy --json"));
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        output.status.code() == Some(1)
            && summary["locked"] == false
            && summary["evm_db"].is_null()
    );
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("no lock")
            && !folder.path("out.npy").exists()
    );
}

#[test]
fn refusals_name_their_cause() {
    let (folder, (sent, mut samples)) = (Folder::new(), capture());
    samples[9000].im = f64::NAN;
    folder.save_npy("nan.npy", &samples);
    folder.save_npy("short.npy", &sent[..10]);
    folder.save("odd.cs16", "123456");
    folder.save("lone.sigmf-meta", r#"{"global": {"core:datatype": "cf32_le"}}"#);
    folder.save("strange.sigmf-meta", r#"{"global": {"core:datatype": "cq7"}}"#);
    folder.save("strange.sigmf-data", "12345678");
    let runs = [
        "nan.npy --constellation 16qam --samples-per-symbol 2",
        "short.npy --constellation 32qam",
        "short.npy --constellation qpsk --samples-per-symbol 1.5",
        "short.npy --constellation qpsk --samples-per-symbol NaN",
        "nan.npy --constellation qpsk --training short.npy",
        "odd.cs16 --constellation qpsk",
        "lone.sigmf-meta --constellation qpsk",
        "strange.sigmf-data --constellation qpsk",
    ];
    insta::assert_snapshot!(transcript(&folder, "equalize", &runs));
}
