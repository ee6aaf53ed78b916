//! Bad input gets a message that names the cause, and leaves the folder as it was.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::signals;
use crate::support::Folder;

fn contents(folder: &Folder) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn refusals_name_their_cause_and_write_nothing() {
    let (folder, (mut input, desired)) = (Folder::with_signals(20_000), signals::<f64>(20_000));
    folder.save_wav("8k.wav", 8000, 16, &[&input]);
    folder.save_wav("16k.wav", 16_000, 16, &[&desired]);
    folder.save("cut.wav", &fs::read(folder.path("8k.wav")).unwrap()[..10_044]);
    folder.save("cut.npy", &fs::read(folder.path("x.npy")).unwrap()[..928]);
    input[19_000] = f64::NAN;
    folder.save_npy("nan.npy", &input);
    folder.save_npy("huge.npy", &[1e100; 20_000]);
    folder.save_npy("none.npy", &[0.0; 0]);
    for (name, text) in [
        ("empty.csv", ""),
        ("words.csv", "no numbers here\n"),
        ("text.wav", "this is not audio"),
        ("odd.cf32", "123456789"),
        ("two.csv", "x,d\n1,2\n3,4\n"),
        ("twins.csv", "x,x\n1,2\n3,4\n"),
        ("typo.csv", "x,d\r\n1,2\r\n\r\n3,4o\r\n5,6\r\n7,8\r\n"),
        ("first.csv", "x,d\n1,2o\n3,4\n5,6\n7,8\n"),
        ("gap.csv", "x,d\n1,2\n3,\n5,6\n7,8\n"),
        ("excel.csv", "x,d\n1,2\n#N/A,4\n5,6\n7,8\n"),
        ("nan.csv", "x,d\n1,2\n3,NaN\n"),
        ("ragged.csv", "x,d\n1,2\n3,4,5\n5,6\n7,8\n9,1\n"),
        ("commas.csv", "1,5\n2,25\n"),
        ("grouped.csv", "x;d\n1,500;2\n2,250;3\n"),
    ] {
        folder.save(name, text);
    }

    let runs = [
        "x.npy d.npy --taps 0",
        "x.npy d.npy --taps 1000000000",
        "x.npy d.npy --taps 20000 --method rls",
        "x.npy d.npy --taps 4 --forgetting-factor NaN",
        "x.npy d.npy --taps 4 --method nlms --step-size -1",
        "x.npy d.npy --taps 4 --step-size 0.1",
        "x.npy d.npy --taps 4 --method ipnlms --penalty 0.1",
        "x.npy d.npy --taps 4 --method lasso --form plain",
        "x.npy d.npy --taps 4 --method lasso --penalty -1",
        "x.npy d.npy --taps 4 --method lms --step-size 100",
        "nan.npy d.npy --taps 4 --save-taps w.csv --plot p.svg",
        "x.npy nan.npy --taps 4",
        "x.npy huge.npy --taps 4 --save-taps w.cf32",
        "8k.wav 16k.wav --taps 4",
        "8k.wav d.npy --taps 4 --rate 44100",
        "x.npy d.npy --taps 4 --save-taps w.wav",
        "x.npy d.npy --taps 4 --save-taps w.mp3",
        "x.npy d.npy --taps 4 --plot p.png",
        "x.npy d.npy --taps 4 --save-taps ./x.npy",
        "x.npy d.npy --taps 4 --save-taps old.npy",
        "x.npy d.npy --taps 4 --save-taps nowhere/w.npy",
        "x.npy d.npy --taps 4 --iq",
        "missing.npy d.npy --taps 4",
        "cut.wav d.npy --taps 4",
        "cut.npy d.npy --taps 4",
        "none.npy d.npy --taps 4",
        "empty.csv d.npy --taps 4",
        "words.csv d.npy --taps 4",
        "text.wav d.npy --taps 4",
        "odd.cf32 d.npy --taps 4",
        "x.npy two.csv --taps 4",
        "x.npy two.csv:y --taps 4",
        "x.npy 8k.wav:2 --taps 4",
        "x.npy twins.csv:x --taps 4",
        "x.npy typo.csv:d --taps 4",
        "x.npy first.csv:d --taps 4",
        "x.npy gap.csv:d --taps 4",
        "x.npy excel.csv:x --taps 4",
        "x.npy nan.csv:d --taps 4",
        "x.npy ragged.csv:d --taps 4",
        "commas.csv d.npy --taps 4",
        "x.npy grouped.csv:x --taps 4",
    ];
    insta::assert_snapshot!(transcript(&folder, "filter", &runs));
}

/// The status and message of a run, which must not change the folder.
fn refusal(folder: &Folder, arguments: &str) -> String {
    let (before, output) = (contents(folder), folder.run(arguments));
    assert!(contents(folder) == before && output.stdout.is_empty(), "{arguments}");
    format!("  [{}] {}", output.status.code().unwrap(), String::from_utf8_lossy(&output.stderr))
}

/// Those of each run of one command, over an earlier result.
pub fn transcript(folder: &Folder, command: &str, runs: &[&str]) -> String {
    folder.save("old.npy", "an earlier result");
    let entry = |run| format!("{run}\n{}", refusal(folder, &format!("{command} {run} -o old.npy")));
    runs.iter().map(entry).collect()
}

impl Folder {
    /// Those of whole command lines.
    pub fn refusals(&self, runs: &[&str]) -> String {
        runs.iter().map(|run| format!("{run}\n{}", refusal(self, run))).collect()
    }
}
