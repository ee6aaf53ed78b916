//! `train` and `predict`.

use std::fs;

use simulate::Random;

use crate::support::Folder;

/// Three kinds of fruit, by length in metres and weight in milligrams.
fn fruit(seed: u64) -> Vec<[String; 3]> {
    let (mut random, kinds) = (
        Random::new(seed),
        [("plum", 0.05, 6e4), ("green apple", 0.07, 2e5), ("banana", 0.2, 1.2e5)],
    );
    let row = |i: usize| {
        let ((name, length, weight), mut vary) =
            (kinds[i % 3], |x: f64| x * (1.0 + 0.05 * random.gaussian::<f64>()));
        [format!("{:.4}", vary(length)), format!("{:.1}", vary(weight)), name.into()]
    };
    (0..90).map(row).collect()
}

fn text(
    heading: &str,
    rows: &[[String; 3]],
    row: impl Fn(usize, &[String; 3]) -> String,
) -> String {
    rows.iter().enumerate().fold(heading.into(), |text, (i, cells)| text + &row(i, cells) + "\n")
}

fn trained() -> Folder {
    let folder = Folder::new();
    folder.save("a.csv", text("length,weight,kind\n", &fruit(1), |_, row| row.join(",")));
    let summary = folder.json("train a.csv --label kind -o model.json --plot training.svg");
    assert_eq!(summary["accuracy"], 1.0);
    assert_eq!(summary["separability"][0]["verdict"], "separable");
    folder
}

#[test]
fn columns_are_matched_by_name_and_labels_come_back_as_text() {
    let (folder, rows) = (trained(), fruit(2));
    folder.save(
        "b.tsv",
        text("KIND\tnote\tWeight\tlength\n", &rows, |_, [l, w, k]| format!("{k}\tripe\t{w}\t{l}")),
    );
    assert_eq!(
        folder.json("predict model.json b.tsv -o kinds.csv --plot leads.svg")["accuracy"],
        1.0
    );
    let expected = text("prediction\n", &rows, |_, row| row[2].clone());
    assert_eq!(fs::read_to_string(folder.path("kinds.csv")).unwrap(), expected);

    folder.save("c.csv", text("", &rows, |_, [l, w, _]| format!("{w},{l}")));
    assert_eq!(folder.run("predict model.json c.csv:2,1").stdout, expected.as_bytes());
    assert!(folder.json("predict model.json c.csv:2,1")["accuracy"].is_null());
}

#[test]
fn a_table_as_people_save_it_gives_the_same_model() {
    let (folder, rows) = (trained(), fruit(1));
    let model = |name: &str| fs::read_to_string(folder.path(name)).unwrap();
    for table in [
        text("\u{feff}Harvest 2026;;\r\nlength;weight;kind\r\nm;mg;\r\n", &rows, |_, row| {
            row.join(";").replace('.', ",") + "\r"
        }),
        text(",length,weight,kind,picked\n", &rows, |i, row| {
            format!("{i},{},2026-09-30", row.join(","))
        }),
        text("length,weight,kind,\n\n", &rows, |i, [l, w, k]| {
            format!("{l}, {w},\"{}\",", if i > 9 { k.to_uppercase() + "." } else { k.clone() })
        }),
    ] {
        folder.save("b.CSV", &table);
        folder.json("train b.CSV --label Kind -o again.json");
        assert_eq!(model("again.json"), model("model.json"), "{table}");
    }
}

#[test]
fn numbers_can_name_columns_and_a_label_is_never_a_formula() {
    let folder = Folder::new();
    folder.save("a.csv", "1,0,y\n5,1,=A1\n4,2,=A1\n1,5,-1\n2,4,-1.0\n");
    assert_eq!(folder.json("train a.csv --label y -o model.json")["rows"], 4);
    folder.save("b.csv", "0,1,y\n1,6,\n6,1,-1\n");
    assert_eq!(folder.json("predict model.json b.csv -o c.csv")["labelled_rows"], 1);
    assert_eq!(fs::read_to_string(folder.path("c.csv")).unwrap(), "prediction\n'=A1\n-1\n");
}

#[test]
fn a_model_of_version_1_opens() {
    let folder = Folder::new();
    let model = r#"{"format": "liapunov-classifier", "version": 1, "label": 3, "features": ["x", 2],
        "classes": ["no", "yes"], "hyperplanes": [[1.0, -1.0, 0.5]]}"#;
    folder.save("model.json", model);
    folder.save("a.csv", "x,y\n1,2\n1,1\n");
    assert_eq!(folder.run("predict model.json a.csv").stdout, b"prediction\nno\nyes\n");
}

#[test]
fn refusals_name_their_cause() {
    let folder = trained();
    let model = fs::read_to_string(folder.path("model.json")).unwrap();
    for (name, text) in [
        ("one.csv", "x,y\n1,a\n2,a\n"),
        ("gap.csv", "x,z,y\n1,2,a\n2,,b\n3,4,a\n4,5,b\n"),
        ("typo.csv", "x,z,y\n1,2,a\n2,?,b\n3,4,a\n4,5,b\n"),
        ("words.csv", "x,z,y\n1,red,a\n2,blue,b\n"),
        ("unlabelled.csv", "x,y\n1,a\n2,\n3,b\n"),
        ("twins.csv", "x,x,y\n1,2,a\n2,1,b\n"),
        ("new.json", &model.replace("\"version\": 1", "\"version\": 2")),
        ("short.json", &model.replace("\"length\",", "")),
    ] {
        folder.save(name, text);
    }
    insta::assert_snapshot!(folder.refusals(&[
        "train one.csv --label y -o m.json",
        "train gap.csv --label y -o m.json",
        "train typo.csv --label y -o m.json",
        "train words.csv:x,z --label y -o m.json",
        "train unlabelled.csv --label y -o m.json",
        "train twins.csv --label y -o m.json",
        "train a.csv --label species -o m.json",
        "train a.csv:kind --label kind -o m.json",
        "train a.csv --label kind -C 0 -o m.json",
        "train a.csv --label kind -o a.csv",
        "predict model.json one.csv -o p.csv",
        "predict model.json a.csv:1 -o p.csv",
        "predict model.json a.csv -o p.wav",
        "predict a.csv a.csv -o p.csv",
        "predict new.json a.csv -o p.csv",
        "predict short.json a.csv -o p.csv",
    ]));
}
