//! Text tables as people save them give the clean table's values.

use adaptive::Complex64;

use crate::support::Folder;

fn read<T: npyz::Deserialize>(contents: &[u8], column: &str) -> Vec<T> {
    let folder = Folder::new();
    folder.save("table.csv", contents);
    folder.save_npy("zeros.npy", &[0.0; 10]);
    folder.summary(&format!("zeros.npy table.csv{column} --taps 1 -o copy.npy"));
    folder.load_npy("copy.npy")
}

#[test]
fn every_dialect_gives_the_same_column() {
    let tables = [
        "t,volts\n0,1.5\n1,-2.25\n2,3e-2\n",
        "t,VOLTS\r\n0,1.5\r\n1,-2.25\r\n2,0.03",
        "t,volts\r0,1.5\r1,-2.25\r2,0.03\r",
        "\u{feff}volts,t\n1.5,0\n-2.25,1\n0.03,2\n",
        "t;volts\n0;1,5\n1;-2,25\n2;0,03\n",
        "t\tvolts\n0\t1,5\n1\t-2,25\n2\t0,03\n",
        "t|volts\n0|1.5\n1|-2.25\n2|0.03\n",
        "  t   volts\n  0    1.5\n  1   -2.25\n  2    0.03\n",
        "t volts\n0,0 1,5\n1,0 -2,25\n2,0 0,03\n",
        "t, volts\n0, +1.5\n1, −2.25\n2, .03\n",
        "t,volts,\n0,1.5,\n1,-2.25,\n2,0.03,\n",
        "\"t\",\"volts\"\n\"0\",\"1,5\"\n\"1\",\"-2,25\"\n\"2\",\"0,03\"\n",
        "Bench test, run A\n\nt,volts\ns,V\n0,1.5\n\n1,-2.25\n,\n2,0.03\n\n",
        "Model,DSO\nPoints,3\nt,volts\n0,1.5\n1,-2.25\n2,0.03\n",
        "# made by a logger\n# t volts\n0 1.5\n1 -2.25\n# a pause\n2 0.03\n",
        "date,volts\n2026-01-02 10:00,1.5\n2026-01-02 10:01,-2.25\n2026-01-02 10:02,0.03\n",
        "volts\n1.5\n-2.25\n0.03\n",
        "volts\n1,5\n-2,25\n0,03\n",
    ];
    for table in tables {
        assert_eq!(read::<f64>(table.as_bytes(), ":volts"), [1.5, -2.25, 0.03], "{table:?}");
    }
    let utf16 = format!("\u{feff}{}", tables[5])
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    assert_eq!(read::<f64>(&utf16, ":volts"), [1.5, -2.25, 0.03]);
    assert_eq!(read::<f64>(b"t;Gr\xf6\xdfe\n0;1,5\n", ":GRÖßE"), [1.5]);
    assert_eq!(read::<f64>(b"\xb5s;Temp\xe9rature\n0;1,5\n", ":température"), [1.5]);
}

#[test]
fn a_table_needs_no_heading() {
    assert_eq!(read::<f64>(b"1\n2\n3\n", ""), [1.0, 2.0, 3.0]);
    assert_eq!(read::<f64>(b"995,1011\n996,1012\n", ":2"), [1011.0, 1012.0]);
    assert_eq!(read::<f64>(b"0.5,1\n0.25,2\n", ":1"), [0.5, 0.25]);
}

#[test]
fn complex_values_read_as_numpy_and_matlab_write_them() {
    let expected = [Complex64::new(1.0, -0.02), Complex64::new(-3.0, 0.0)];
    for table in
        [" (1.0e+00-2.0e-02j)\n (-3.0e+00+0.0e+00j)\n", "i\n1-0.02i\n-3\n", "1 - 0.02i\n-3 + 0i\n"]
    {
        assert_eq!(read::<Complex64>(table.as_bytes(), ""), expected, "{table:?}");
    }
}

#[test]
fn totals_and_grouped_thousands_are_named_and_not_misread() {
    let folder = Folder::new();
    for (table, command, cause) in [
        (
            "day,x\nMo,1\nTu,2\nTotal,3\n",
            "filter t.csv:x --predict 1 --taps 1",
            "line 4 is a summary",
        ),
        (
            "x;y\n1.234,5;1\n2.345,6;2\n",
            "notch t.csv --frequency 1 --rate 9",
            "line 2, column 1 (x): \"1.234,5\" groups",
        ),
        ("x;y;k\n1 234;1;a\n2 345;2;b\n", "train t.csv --label k", "\"1 234\" groups"),
    ] {
        folder.save("t.csv", table);
        let message = String::from_utf8(folder.run(command).stderr).unwrap();
        assert!(message.contains(cause), "{message}");
    }
}
