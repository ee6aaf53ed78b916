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
        [-32768.0, 0.0, 32767.0].map(Scalar::convert::<f32>)
    );
}

/// 16-bit samples under a header with this start, byte order and format.
fn riff(start: &str, tag: u16, channels: u16, samples: &[i16]) -> Vec<u8> {
    let number = |value: usize, size: usize| {
        let mut bytes = (value as u64).to_le_bytes()[..size].to_vec();
        if start == "RIFX" {
            bytes.reverse();
        }
        bytes
    };
    let (size, channels, long) = (2 * samples.len(), usize::from(channels), start == "RF64");
    let mut bytes = [start.as_bytes(), &number(size + 48, 4), b"WAVE"].concat();
    if long {
        bytes.extend(
            [b"ds64".into(), number(24, 4), number(0, 8), number(size, 8), number(0, 8)].concat(),
        );
    }
    bytes.extend([b"note".into(), number(3, 4), b"odd\0fmt ".into()].concat());
    let fields = [
        (16, 4),
        (tag.into(), 2),
        (channels, 2),
        (8000, 4),
        (16_000 * channels, 4),
        (2 * channels, 2),
        (16, 2),
    ];
    bytes.extend(fields.into_iter().flat_map(|(value, size)| number(value, size)));
    bytes.extend([b"data".into(), number(if long { u32::MAX as usize } else { size }, 4)].concat());
    bytes.extend(samples.iter().flat_map(|&sample| number(sample as usize, 2)));
    [&bytes[..], b"LIST\0\0\0\0"].concat()
}

#[test]
fn wav_may_be_big_endian_or_rf64_and_have_many_channels() {
    let (folder, samples) = (Folder::new(), (-64..64).collect::<Vec<i16>>());
    for start in ["RIFF", "RIFX", "RF64"] {
        folder.save("in.wav", riff(start, 1, 64, &samples));
        convert(&folder, "in.wav:40", "copy.npy", 10);
        assert_eq!(
            folder.load_npy::<f32>("copy.npy"),
            [-25.0 / 32768.0, 39.0 / 32768.0],
            "{start}"
        );
    }
    folder.save("in.wav", riff("RIFF", 7, 1, &samples));
    let refusal = folder.filter("in.wav --predict 1 --taps 1").stderr;
    assert!(String::from_utf8_lossy(&refusal).contains("µ-law is not read"));
}

#[test]
fn flac_is_read_whole_or_refused() {
    // 10,000 frames of 16 bits: n in the first channel, and −2n in the second.
    let (folder, flac) = (Folder::new(), include_bytes!("ramps.flac"));
    folder.save("in.FLAC", flac);
    convert(&folder, "in.FLAC:2", "copy.npy", 20_000);
    let expected: Vec<f32> = (0..10_000).map(|n| n as f32 / -16384.0).collect();
    assert!(folder.load_npy::<f32>("copy.npy") == expected);

    let mut damaged = flac.to_vec();
    damaged[flac.len() - 30] ^= 1;
    for bytes in [&damaged, &flac[..flac.len() - 30]] {
        folder.save("in.flac", bytes);
        assert_eq!(folder.filter("in.flac:1 in.flac:2 --taps 1").status.code(), Some(2));
    }
}
