//! Random damage to files, for fuzzing what reads them.

use simulate::Random;

/// What parsers stumble over, as text and as little-endian numbers.
const TOKENS: [&[u8]; 24] = [
    b"\n",
    b"\r",
    b",",
    b";",
    b"\t",
    b" ",
    b"\"",
    b"#",
    b"-",
    b"0",
    b"1",
    b"4000000000",
    b"18446744073709551615",
    b"1e308",
    b"1e-320",
    b"nan",
    b"2j",
    "\u{2212}".as_bytes(),
    &[0; 8],
    &[0xff; 8],
    &[0xff, 0xff, 0xff, 0x7f],
    &[0, 0, 0x80, 0x7f],
    &[1, 0, 0, 0],
    &[0xff, 0xfe],
];

pub struct Vandal(pub Random);

impl Vandal {
    fn below(&mut self, limit: usize) -> usize {
        (self.0.uniform() * limit as f64) as usize
    }

    /// Overwrites a few places of `bytes`. Half are near the start, where headers are.
    pub fn overwrite(&mut self, bytes: &mut [u8]) {
        for _ in 0..1 + self.below(3) {
            let (at, any) = (self.place(bytes.len()), [self.below(256) as u8]);
            let new = if self.below(2) == 0 { &any } else { TOKENS[self.below(TOKENS.len())] };
            bytes[at..].iter_mut().zip(new).for_each(|(byte, &new)| *byte = new);
        }
    }

    /// Overwrites, inserts, deletes, repeats or cuts off.
    pub fn damage(&mut self, bytes: &mut Vec<u8>) {
        for _ in 0..1 + self.below(2) {
            let at = self.place(bytes.len());
            let span = at..bytes.len().min(at + self.below(16));
            match self.below(8) {
                0 => bytes.truncate(at),
                1 => drop(bytes.drain(span)),
                2 => drop(bytes.splice(at..at, bytes[span].to_vec())),
                3 | 4 => {
                    drop(bytes.splice(at..at, TOKENS[self.below(TOKENS.len())].iter().copied()))
                }
                _ => self.overwrite(bytes),
            }
        }
    }

    fn place(&mut self, len: usize) -> usize {
        let reach = if self.below(2) == 0 { len.min(128) } else { len };
        self.below(reach)
    }
}

/// How many damaged copies to try of each file: `FUZZ_RUNS`, if that is set.
pub fn fuzz_runs(usual: usize) -> usize {
    std::env::var("FUZZ_RUNS").map_or(usual, |runs| runs.parse().expect("FUZZ_RUNS is a number"))
}
