//! `solve` and `margin`.

use adaptive::Complex64 as C;

use crate::assert_near;
use crate::support::Folder;

impl Folder {
    /// Lines are given with bars between them.
    fn save_matrix(&self, name: &str, text: &str) {
        self.save(name, format!("%%MatrixMarket matrix {}\n", text.replace('|', "\n")));
    }
}

#[test]
fn every_real_form_is_read() {
    let folder = Folder::new();
    for (text, expected) in [
        ("coordinate real general|% a note||2 2 4|1 1 2.0|2 2 1|1 2 1|2 2 0.3D+1", [0.375, 0.25]),
        ("ARRAY Real General\r|2 2\r|2\r|0\r|1\r|4\r", [0.375, 0.25]),
        ("coordinate integer symmetric|2 2 3|1 1 2|2 1 1|2 2 3", [0.4, 0.2]),
        ("coordinate real symmetric|2 2 3|1 1 2|1 2 1|2 2 3", [0.4, 0.2]),
        ("array real symmetric|2 2|2|1|3", [0.4, 0.2]),
        ("coordinate pattern general|2 2 3|1 1|1 2|2 2", [0.0, 1.0]),
        ("array real skew-symmetric|2 2|2", [0.5, -0.5]),
    ] {
        folder.save_matrix("a.mtx", text);
        folder.json("solve a.mtx --method least-squares -o x.npy");
        assert_near(&folder.load_npy::<f64>("x.npy"), &expected, 1e-12);
    }
}

#[test]
fn complex_systems_are_solved_and_the_answer_reads_back() {
    let folder = Folder::new();
    folder.save_matrix("a.mtx", "coordinate complex hermitian|2 2 3|1 1 2 0|2 1 0 1|2 2 2 0");
    folder.save("b.csv", "b\n3\n3j\n");
    for method in
        ["cg", "sd", "pi", "standard-cg", "jacobi", "gauss-seidel", "sor", "richardson --omega 0.5"]
    {
        let summary = folder.json(&format!(
            "solve a.mtx b.csv --method {method} --tolerance 1e-12 -o x.MTX --plot r.svg"
        ));
        assert!(
            summary["converged"] == true && summary["relative_residual"].as_f64().unwrap() <= 1e-12
        );
    }
    folder.save_matrix("one.mtx", "coordinate pattern general|2 2 2|1 1|2 2");
    folder.json("solve one.mtx x.MTX -o x.npy");
    assert_near(&folder.load_npy::<C>("x.npy"), &[C::ONE, C::I], 1e-11);
}

#[test]
fn a_solve_that_fails_says_so_and_writes_no_answer() {
    let folder = Folder::new();
    folder.save_matrix("a.mtx", "array real general|2 2|1|-0.9|0.9|1");
    let output = folder.run("solve a.mtx --method jacobi --delta 0.2 -o x.csv --json");
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        output.status.code() == Some(1)
            && summary["converged"] == false
            && !folder.path("x.csv").exists()
    );
    assert_eq!(folder.run("solve a.mtx --method sd --max-iterations 1").status.code(), Some(1));
    assert_eq!(folder.run("margin a.mtx --method sor").status.code(), Some(1));
}

#[test]
fn margins_are_the_known_ones() {
    let folder = Folder::new();
    for (text, method, expected) in [
        ("array real general|2 2|1|-0.9|0.9|1", "jacobi", [0.0743, 0.1050]),
        ("array real symmetric|3 3|2|-1|0|2|-1|2", "gauss-seidel", [0.6413, 1.0]),
    ] {
        folder.save_matrix("a.mtx", text);
        let summary = folder.json(&format!("margin a.mtx --method {method} --plot margins.svg"));
        assert_near(
            &["small_gain", "constant_limit"].map(|key| summary[key].as_f64().unwrap()),
            &expected,
            5e-5,
        );
    }
}

#[test]
fn refusals_name_their_cause() {
    let folder = Folder::new();
    let files = [
        ("tall", "array real general|2 1|1|2"),
        ("skew", "array real general|2 2|2|1|0|2"),
        ("saddle", "array real symmetric|2 2|1|3|2"),
        ("hollow", "coordinate real general|2 2 2|1 2 1|2 1 1"),
        ("huge", "coordinate real general|4000000000 4000000000 1|1 1 1"),
        ("vacant", "coordinate real general|200000000 200000000 1|1 1 1"),
        ("cut", "array real general|100000 100000|1"),
        ("long", "array real general|1 1|1|2"),
        ("outside", "coordinate real general|2 2 1|0 1 1"),
        ("nan", "coordinate real general|1 1 1|1 1 nan"),
        ("parts", "coordinate real general|1 1 1|1 1 1 2"),
        ("both", "coordinate real symmetric|2 2 2|1 2 1|2 1 1"),
        ("kind", "coordinate real diagonal|1 1 0"),
    ];
    files.iter().for_each(|(name, text)| folder.save_matrix(&format!("{name}.mtx"), text));
    folder.save("b.csv", "1\n2\n3\n");
    let solves = files.map(|(name, _)| format!("solve {name}.mtx -o x.csv"));
    let others = [
        "solve b.csv",
        "solve hollow.mtx --method jacobi",
        "solve skew.mtx b.csv --method sor",
        "solve skew.mtx --method sd --omega 1",
        "solve skew.mtx --method sd --tolerance NaN",
        "margin skew.mtx --method cg",
        "margin hollow.mtx --method sor",
    ];
    insta::assert_snapshot!(
        folder.refusals(&solves.iter().map(String::as_str).chain(others).collect::<Vec<_>>())
    );
}
