//! The echo paths of ITU-T G.168, from `g168/d2.csv` to `d9.csv` in the folder that `RECORDINGS` names.

#[path = "sparse/support.rs"]
mod support;

use adaptive::Nlms;
use simulate::Random;
use sparse_l1::{Lasso, Nnlms, Proportionate};
use support::{misalignment, trial};

#[test]
fn the_lasso_finds_each_g168_path_in_3000_samples() {
    let folder = std::env::var("RECORDINGS").expect("RECORDINGS names the folder of recordings");
    for model in 2..=9 {
        let table = std::fs::read_to_string(format!("{folder}/g168/d{model}.csv")).unwrap();
        let mut path = vec![0f32; 512];
        for (tap, row) in path[100..].iter_mut().zip(table.lines().skip(1)) {
            *tap = row.split(',').nth(1).unwrap().parse().unwrap();
        }
        let trial = trial(&mut Random::new(model), &path, 0.8, 3000);
        let [lasso, sparse] =
            [Lasso::default(), Lasso::sparse()].map(|lasso| misalignment(lasso, &path, &trial));
        let nnlms = misalignment(Nnlms::default(), &path, &trial);
        let ipnlms = misalignment(Proportionate::default(), &path, &trial);
        let nlms = misalignment(Nlms::default(), &path, &trial);
        println!(
            "D.{model}: lasso {lasso:.1}, sparse {sparse:.1}, ℓ1-NNLMS {nnlms:.1}, IPNLMS {ipnlms:.1}, NLMS {nlms:.1} dB"
        );
        assert!(lasso < -20.0 && lasso < nlms - 10.0);
    }
}
