//! `filter` in a pipe, and over several runs.

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Stdio};

use crate::support::Folder;
use crate::{assert_near, signals};

fn spawn(folder: &Folder, arguments: &str) -> Child {
    let mut command = folder.command(&format!("filter {arguments}"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

fn bytes(samples: impl IntoIterator<Item = f32>) -> Vec<u8> {
    samples.into_iter().flat_map(f32::to_le_bytes).collect()
}

#[test]
fn a_pipe_answers_each_piece_as_it_comes_with_what_a_file_would_give() {
    let (folder, (input, desired)) = (Folder::new(), signals::<f32>(1000));
    folder.save_npy("x.npy", &input);
    folder.save_npy("d.npy", &desired);
    folder.summary("x.npy d.npy --taps 3 -o e.f32");
    let expected = fs::read(folder.path("e.f32")).unwrap();

    let mut child = spawn(&folder, "stdin:2 stdin:1 --channels 2 --taps 3 -o -");
    let frames = bytes(input.iter().zip(&desired).flat_map(|(&x, &d)| [d, x]));
    for (piece, expected) in frames.chunks(80).zip(expected.chunks(40)) {
        let mut answer = [0; 40];
        child.stdin.as_mut().unwrap().write_all(piece).unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut answer).unwrap();
        assert_eq!(answer, expected);
    }
    let end = child.wait_with_output().unwrap();
    assert!(end.status.success() && end.stdout.is_empty());
}

#[test]
fn a_run_split_by_a_state_equals_one_run() {
    let (folder, (input, desired)) = (Folder::with_signals(9000), signals::<f64>(9000));
    for job in
        ["d.npy", "d.npy --method nlms", "--predict 5 --method lattice", "d.npy --update-every 16"]
    {
        let run = |range: std::ops::Range<usize>, state: &str| {
            folder.save_npy("x.npy", &input[range.clone()]);
            folder.save_npy("d.npy", &desired[range]);
            folder.summary(&format!("x.npy {job} --taps 8 -o e.npy{state}"));
            folder.load_npy::<f64>("e.npy")
        };
        let parts = [0..3, 3..4321, 4321..9000].map(|range| run(range, " --state s.json"));
        // NLMS works in blocks, so a cut changes its rounding, with or without a state.
        let tolerance = if job.contains("nlms") { 1e-15 } else { 0.0 };
        assert_near(&parts.concat(), &run(0..9000, ""), tolerance);
        fs::remove_file(folder.path("s.json")).unwrap();
    }
}

#[test]
fn a_state_that_does_not_fit_is_refused_and_left_as_it_was() {
    let folder = Folder::with_signals(500);
    folder.summary("x.npy d.npy --taps 8 --state s.json");
    let saved = fs::read(folder.path("s.json")).unwrap();
    for (options, cause) in [
        ("d.npy --taps 9", "saved with taps 8, but the filter has taps 9"),
        ("d.npy --taps 8 --method rls", "not of \"filter, rls, f64\""),
        ("d.npy --taps 8 --precision f32", "not of \"filter, cg, f32\""),
        ("d.npy --taps 8 --forgetting-factor 0.99", "forgetting_factor 0.99"),
        ("--predict 2 --taps 8", "delay of 0, not 2"),
    ] {
        let output = folder.filter(&format!("x.npy {options} --state s.json"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{message}");
        assert!(fs::read(folder.path("s.json")).unwrap() == saved);
    }
}

#[test]
fn a_kill_while_writing_leaves_the_old_state_and_output_whole() {
    let (folder, (input, _)) = (Folder::new(), signals::<f32>(500_000));
    let job = "--predict 1 --taps 4 --state s.json -o e.npy";
    folder.save_npy("x.npy", &input[..100]);
    folder.summary(&format!("x.npy {job}"));
    let files = || ["s.json", "e.npy"].map(|name| fs::read(folder.path(name)).unwrap());
    let before = files();

    // This is far more than a pipe holds, so most of it has been filtered and written on return.
    let mut child = spawn(&folder, &format!("- {job}"));
    child.stdin.as_mut().unwrap().write_all(&bytes(input)).unwrap();
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success() && files() == before);
}

#[test]
fn each_command_has_an_example_and_completes() {
    let folder = Folder::new();
    let script = String::from_utf8(folder.run("completions bash").stdout).unwrap();
    for command in
        "filter echo identify notch equalize beamform train predict solve margin completions"
            .split(' ')
    {
        let help = String::from_utf8(folder.run(&format!("{command} --help")).stdout).unwrap();
        assert!(
            help.contains(&format!("\n  liapunov {command} ")) && script.contains(command),
            "{command}"
        );
    }
}
