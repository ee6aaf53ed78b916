//! Each binary format, in and out.

use std::fs;

use adaptive::{Complex32, Complex64, Scalar};
use npyz::WriterBuilder;

use crate::support::Folder;
use crate::{PLANT, assert_near, signals};

/// With no input the error is the desired signal, so this copies `from` to `to`.
fn convert(folder: &Folder, from: &str, to: &str, len: usize) {
    folder.save_npy("zeros.npy", &vec![0f32; len]);
    folder.summary(&format!("zeros.npy {from} --taps 1 --rate 8000 -o {to}"));
}

#[test]
fn wav_of_each_depth_is_read_and_float_is_written() {
    let (folder, (input, desired)) = (Folder::new(), signals::<f64>(5000));
    for (bits, scalar) in [(8, "f32"), (16, "f32"), (24, "f32"), (32, "f64")] {
        folder.save_wav("in.WAV", 8000, bits, &[&input, &desired]);
        assert_eq!(folder.summary("in.WAV:1 in.WAV:2 --taps 3")["scalar"], scalar);
        convert(&folder, "in.WAV:2", "out.wav", 5000);
        let reader = hound::WavReader::open(folder.path("out.wav")).unwrap();
        assert_eq!(reader.spec().sample_rate, 8000);
        let copy: Vec<f64> = reader.into_samples::<f32>().map(|x| x.unwrap().into()).collect();
        assert_near(&copy, &desired, 2f64.powi(1 - i32::from(bits.min(24))));
    }
}

#[test]
fn wrong_or_unknown_lengths_in_a_wav_header_lose_no_samples() {
    let (folder, (input, _)) = (Folder::new(), signals::<f64>(5000));
    folder.save_wav("in.wav", 8000, 16, &[&input]);
    let mut bytes = fs::read(folder.path("in.wav")).unwrap();
    for (at, length) in [(4, 10_000), (40, u32::MAX)] {
        bytes[at..at + 4].copy_from_slice(&length.to_le_bytes());
        folder.save("in.wav", &bytes);
        assert_eq!(folder.summary("in.wav --predict 1 --taps 1")["samples"], 5000);
    }
}

#[test]
fn real_and_complex_signals_survive_each_format() {
    let (folder, (real, _), (complex, _)) =
        (Folder::new(), signals::<f32>(9000), signals::<Complex32>(9000));
    folder.save_npy("real.npy", &real);
    for format in ["wav", "csv", "tsv", "npy"] {
        convert(&folder, "real.npy", &format!("copy.{format}"), 9000);
        convert(&folder, &format!("copy.{format}"), "back.npy --precision f32", 9000);
        assert!(folder.load_npy::<f32>("back.npy") == real, "{format}");
    }
    folder.save_npy("complex.npy", &complex);
    for format in ["cf32", "csv", "npy"] {
        convert(&folder, "complex.npy", &format!("copy.{format}"), 9000);
        convert(&folder, &format!("copy.{format}"), "back.npy --precision f32", 9000);
        assert!(folder.load_npy::<Complex32>("back.npy") == complex, "{format}");
    }
    let first = [complex[0].re.to_le_bytes(), complex[0].im.to_le_bytes()].concat();
    assert!(fs::read(folder.path("copy.cf32")).unwrap().starts_with(&first));

    convert(&folder, "complex.npy", "iq.wav", 9000);
    folder.save_npy("zeros.npy", &vec![Complex32::ZERO; 9000]);
    folder.summary("zeros.npy iq.wav --iq --taps 1 -o back.npy");
    assert!(folder.load_npy::<Complex32>("back.npy") == complex);
}

#[test]
fn complex_taps_are_written_unconjugated() {
    let (folder, (input, _)) = (Folder::new(), signals::<Complex64>(3000));
    let channel = [Complex64::ONE, Complex64::new(0.4, 0.3), Complex64::new(0.0, -0.2)];
    folder.save_npy("x.npy", &input);
    folder.save_npy("d.npy", &simulate::convolve(&input, &channel));
    folder.summary("x.npy d.npy --taps 3 --save-taps w.npy");
    assert_near(&folder.load_npy("w.npy"), &channel, 1e-9);
}

#[test]
fn npy_columns_are_channels_in_either_order_and_byte_order() {
    const ROWS: usize = 7000;
    let (folder, (input, desired)) = (Folder::new(), signals::<f64>(ROWS));
    let columns = [simulate::Random::new(5).white(ROWS, 0.1), desired, input];
    for (order, dtype) in [(npyz::Order::C, "<f8"), (npyz::Order::Fortran, ">f8")] {
        let options = npyz::WriteOptions::new().dtype(npyz::DType::Plain(dtype.parse().unwrap()));
        let file = fs::File::create(folder.path("table.npy")).unwrap();
        let mut writer =
            options.order(order).shape(&[ROWS as u64, 3]).writer(file).begin_nd().unwrap();
        let by_row = order == npyz::Order::C;
        let value =
            |i: usize| if by_row { columns[i % 3][i / 3] } else { columns[i / ROWS][i % ROWS] };
        writer.extend((0..3 * ROWS).map(value)).unwrap();
        writer.finish().unwrap();

        folder.summary("table.npy:3,1 table.npy:2 --taps 3 --save-taps w.npy");
        let expected: Vec<f64> = PLANT.iter().flat_map(|&tap| [tap, 0.0]).collect();
        assert_near(&folder.load_npy("w.npy"), &expected, 1e-3);
    }
}

#[test]
fn integer_npy_keeps_its_values() {
    let folder = Folder::new();
    folder.save_npy("counts.npy", &[-32768i16, 0, 32767]);
    convert(&folder, "counts.npy", "copy.npy", 3);
    assert_eq!(
        folder.load_npy::<f32>("copy.npy"),
        [-32768.0, 0.0, 32767.0].map(Scalar::cast::<f32>)
    );
}
