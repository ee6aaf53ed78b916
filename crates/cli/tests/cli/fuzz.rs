//! Damaged files of each format that is parsed here end in a result or a message, within bounded memory and work.

#![cfg(unix)]

#[path = "../../../catalog/tests/saved/damage.rs"]
mod damage;

use std::fs;
use std::process::Command;

use simulate::Random;

use crate::signals;
use crate::support::Folder;
use damage::{Vandal, fuzz_runs};

fn fuzz(folder: &Folder, name: &str, arguments: &str) {
    let (sound, mut failures) = (fs::read(folder.path(name)).unwrap(), Vec::new());
    let run = || {
        let limited = format!("ulimit -v 1000000; ulimit -t 20; \"$0\" {arguments}");
        let mut command = Command::new("sh");
        command
            .args(["-c", &limited, env!("CARGO_BIN_EXE_liapunov")])
            .current_dir(folder.path(""))
            .output()
            .unwrap()
    };
    assert!(run().status.success(), "{arguments}");
    for seed in 0..fuzz_runs(100) as u64 {
        let mut bytes = sound.clone();
        Vandal(Random::new(seed)).damage(&mut bytes);
        folder.save(name, &bytes);
        fs::remove_file(folder.path("out.csv")).ok();
        let output = run();
        let (message, written) =
            (String::from_utf8_lossy(&output.stderr), fs::read_to_string(folder.path("out.csv")));
        let is_sound = match (output.status.code(), written) {
            (Some(0), Ok(written)) => !["NaN", "inf"].iter().any(|word| written.contains(word)),
            (Some(1 | 2), Err(_)) => message.contains("error: "),
            _ => false,
        };
        if !is_sound {
            failures.push(format!("{name}, seed {seed}: {}: {message}", output.status));
        }
    }
    folder.save(name, sound);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn damaged_binary_signals_do_no_harm() {
    let (folder, (x, d)) = (Folder::with_signals(40), signals::<f64>(40));
    folder.save_wav("plain.wav", 8000, 16, &[&x]);
    folder.save_wav("extensible.wav", 8000, 24, &[&x, &d, &x]);
    let body = &fs::read(folder.path("plain.wav")).unwrap()[12..];
    let sizes = [0u64, 80, 40].map(u64::to_le_bytes).concat();
    folder.save(
        "long.wav",
        [b"RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0", &sizes[..], &[0; 4], body].concat(),
    );
    folder.save("radio.sigmf-data", body[32..].repeat(4));
    folder.save(
        "radio.sigmf-meta",
        r#"{"global":{"core:datatype":"ci16_le","core:sample_rate":1e3,"core:num_channels":2},"captures":[{"core:header_bytes":0}]}"#,
    );
    for name in ["plain.wav", "extensible.wav", "long.wav", "x.npy", "radio.sigmf-meta"] {
        fuzz(&folder, name, &format!("filter {name} d.npy --taps 2 -o out.csv"));
    }
}

#[test]
fn damaged_tables_and_models_do_no_harm() {
    let folder = Folder::new();
    folder.save(
        "comma.csv",
        "# run 7\ntime,x,d\ns,V,V\n0,0.5,1\n1,-1e-3,\"2\"\n\n2,0.25,(1+2j)\n3,4,5\n",
    );
    folder.save("semicolon.csv", "Titel;;\r\nx;d;n\r\n1,5;2,25;1\r\n-3,5;4;2\r\n5;6,125;3\r\n");
    folder.save("blank.dat", "  1.0   2.0  3\n -3.0   4.5  1\n  5.0   6.0  2\n");
    for name in ["comma.csv", "semicolon.csv", "blank.dat"] {
        fuzz(&folder, name, &format!("filter {name} {name}:2 --taps 2 -o out.csv"));
    }
    folder
        .save("classes.csv", "a,b,kind\n1,2,cat\n2,1.5,cat\n5,7,dog\n6,5,dog\n9,1,eel\n8,0,eel\n");
    fuzz(
        &folder,
        "classes.csv",
        "train classes.csv --label kind -o model.json && \"$0\" predict model.json classes.csv -o out.csv",
    );
    folder.json("train classes.csv --label kind -o model.json");
    fuzz(&folder, "model.json", "predict model.json classes.csv -o out.csv");
}

#[test]
fn damaged_matrices_do_no_harm() {
    let folder = Folder::new();
    folder.save(
        "sparse.mtx",
        "%%MatrixMarket matrix coordinate real symmetric\n% c\n3 3 4\n1 1 4\n2 1 1\n2 2 3\n3 3 2\n",
    );
    folder.save("dense.mtx", "%%MatrixMarket matrix array complex hermitian\n2 2\n4 0\n1 1\n3 0\n");
    for name in ["sparse.mtx", "dense.mtx"] {
        fuzz(&folder, name, &format!("solve {name} -o out.csv"));
    }
}
