//! With all parameters given and clean data, each filter is its published recursion.

use adaptive::{
    ChangWillson, Complex64 as C, ConjugateGradient, Direction, Filter, Liapunov, Lms, Method,
    Nlms, Rls, StandardConjugateGradient, SteepestDescent,
};
use simulate::Random;

use crate::{distance, observe, run};

const LAMBDA: f64 = 0.99;
const RIDGE: f64 = 0.5;

fn dot(a: &[C], b: &[C]) -> C {
    a.iter().zip(b).map(|(a, b)| a.conj() * b).sum()
}

fn plus(y: &[C], a: C, x: &[C]) -> Vec<C> {
    y.iter().zip(x).map(|(y, x)| y + a * x).collect()
}

fn quotient(numerator: C, denominator: C) -> C {
    if denominator.re > 0.0 { numerator / denominator.re } else { C::ZERO }
}

/// A matrix by rows.
struct Rows(Vec<Vec<C>>);

impl Rows {
    fn diagonal(order: usize, value: f64) -> Self {
        let row = |i| (0..order).map(|j| C::from(if i == j { value } else { 0.0 })).collect();
        Self((0..order).map(row).collect())
    }

    fn times(&self, x: &[C]) -> Vec<C> {
        self.0.iter().map(|row| row.iter().zip(x).map(|(a, x)| a * x).sum()).collect()
    }

    /// `A ← scale·A + weight·uuᴴ`.
    fn update(&mut self, scale: f64, weight: f64, u: &[C]) {
        for (row, ui) in self.0.iter_mut().zip(u) {
            row.iter_mut().zip(u).for_each(|(a, uj)| *a = *a * scale + ui * uj.conj() * weight);
        }
    }
}

/// `recursion(taps)` makes the plain update, which takes `(w, x, e)` and returns the next `w`.
fn assert_follows<F: FnMut(&[C], &[C], C) -> Vec<C>>(
    method: impl Method<C> + Copy,
    samples: usize,
    recursion: impl Fn(usize) -> F,
) {
    for taps in [3, 11, 40] {
        let random = &mut Random::new(taps as u64);
        let (input, plant) = (random.white::<C>(samples, 1.0), random.plant(taps));
        let desired = observe(random, &input, &plant, 0.1);
        let (mut update, mut w, mut x) =
            (recursion(taps), vec![C::ZERO; taps], vec![C::ZERO; taps]);
        let plain = input.iter().zip(&desired).map(|(&newest, d)| {
            x.rotate_right(1);
            x[0] = newest;
            let e = d - dot(&w, &x);
            w = update(&w, &x, e);
            e
        });
        let fast = run(&mut Filter::new(taps, method).unwrap(), &input, &desired);
        let gap = distance(&fast, &plain.collect::<Vec<_>>());
        assert!(gap < 1e-9, "{taps} taps: off by {gap:e}");
    }
}

#[test]
fn lms() {
    assert_follows(Lms::default().step_size(0.01), 3000, |_| {
        |w: &[C], x: &[C], e: C| plus(w, 0.01 * e.conj(), x)
    });
}

#[test]
fn nlms() {
    assert_follows(Nlms::default().step_size(0.7).regularization(RIDGE), 3000, |_| {
        |w: &[C], x: &[C], e: C| plus(w, 0.7 * e.conj() / (RIDGE + dot(x, x)), x)
    });
}

#[test]
fn rls() {
    assert_follows(Rls::default().forgetting_factor(LAMBDA).regularization(RIDGE), 3000, |taps| {
        let mut inverse = Rows::diagonal(taps, 1.0 / RIDGE);
        move |w: &[C], x: &[C], e: C| {
            let u = inverse.times(x);
            let c = 1.0 / (LAMBDA + dot(x, &u).re);
            inverse.update(1.0 / LAMBDA, -c / LAMBDA, &u);
            plus(w, c * e.conj(), &u)
        }
    });
}

#[derive(Clone, Copy)]
enum Law {
    Conjugate,
    ProportionalIntegral,
    Steepest(Liapunov, Direction),
    ChangWillson,
    Standard,
}

/// The iterative filters, sharing `R` and `g`. Their paths are chaotic, so rounding differences
/// grow, and they can be compared sample by sample for only a short while.
fn iterative(law: Law, taps: usize) -> impl FnMut(&[C], &[C], C) -> Vec<C> {
    let mut r = Rows::diagonal(taps, RIDGE);
    let [mut g, mut p, mut z] = [(); 3].map(|()| vec![C::ZERO; taps]);
    // `v` made R-conjugate to `z`.
    let conjugate = |r: &Rows, v: &[C], z: &[C]| {
        let q = r.times(z);
        plus(v, -quotient(dot(&q, v), dot(z, &q)), z)
    };
    move |w, x, e| {
        z = conjugate(&r, &g, &z);
        r.update(LAMBDA, 1.0, x);
        let fresh = plus(&crate::scaled(&g, LAMBDA), e.conj(), x);
        if let Law::Steepest(_, direction) = law {
            p = if direction == Direction::Fresh { fresh.clone() } else { g.clone() };
        }
        let q = r.times(&p);
        let alpha = match law {
            Law::Steepest(Liapunov::Residual, _) => quotient(dot(&q, &fresh), dot(&q, &q)),
            Law::ChangWillson => quotient(LAMBDA * dot(&p, &g), dot(&p, &q)),
            Law::Standard => quotient(dot(&g, &g), dot(&p, &q)),
            _ => quotient(dot(&p, &fresh), dot(&p, &q)),
        };
        let (w, next) = (plus(w, alpha, &p), plus(&fresh, -alpha, &q));
        let rise = plus(&next, -C::ONE, &g);
        p = match law {
            Law::ProportionalIntegral => conjugate(&r, &next, &z),
            Law::ChangWillson => plus(&next, quotient(dot(&rise, &next), dot(&g, &g)), &p),
            Law::Standard => plus(&next, quotient(dot(&next, &next), dot(&g, &g)), &p),
            _ => conjugate(&r, &next, &p),
        };
        g = next;
        w
    }
}

#[test]
fn cg_clf() {
    let method = ConjugateGradient::default().forgetting_factor(LAMBDA).regularization(RIDGE);
    assert_follows(method, 50, |taps| iterative(Law::Conjugate, taps));
}

#[test]
fn pi_clf_is_cg_clf() {
    let method = ConjugateGradient::default().forgetting_factor(LAMBDA).regularization(RIDGE);
    assert_follows(method, 50, |taps| iterative(Law::ProportionalIntegral, taps));

    // With the same rounding on both sides, the two agree to the bit however long they run.
    let [mut cg, mut pi] = [Law::Conjugate, Law::ProportionalIntegral].map(|law| iterative(law, 8));
    let (mut random, mut w) = (Random::new(1), vec![C::ZERO; 8]);
    for _ in 0..3000 {
        let (x, e) = (random.white(8, 1.0), random.gaussian());
        let from_pi = pi(&w, &x, e);
        w = cg(&w, &x, e);
        assert_eq!(from_pi, w);
    }
}

#[test]
fn sd_clf() {
    let method = SteepestDescent::default().forgetting_factor(LAMBDA).regularization(RIDGE);
    for liapunov in [Liapunov::Residual, Liapunov::Cost] {
        for direction in [Direction::Fresh, Direction::Printed] {
            let law = Law::Steepest(liapunov, direction);
            assert_follows(method.liapunov(liapunov).direction(direction), 50, |m| {
                iterative(law, m)
            });
        }
    }
}

#[test]
fn cg_cw() {
    let method = ChangWillson::default().forgetting_factor(LAMBDA).regularization(RIDGE);
    assert_follows(method, 20, |taps| iterative(Law::ChangWillson, taps));
}

#[test]
fn standard_cg() {
    let method =
        StandardConjugateGradient::default().forgetting_factor(LAMBDA).regularization(RIDGE);
    assert_follows(method, 20, |taps| iterative(Law::Standard, taps));
}

#[test]
fn a_short_call_of_silence_between_blocks_leaves_no_stale_energy() {
    // The first call ends with one sample left in the taps, and the second sees none.
    let random = &mut Random::new(1);
    let mut input = random.white::<f64>(64, 1.0);
    input[20..32].fill(0.0);
    input[19] = 3.0;
    input[32..35].fill(0.0);
    let desired = random.white(64, 1.0);
    let new = || Filter::new(13, Nlms::default().regularization(RIDGE)).unwrap();
    let (mut blocks, mut steps) = (new(), new());
    let chunked = [0..32, 32..35, 35..64].map(|n| run(&mut blocks, &input[n.clone()], &desired[n]));
    let stepped: Vec<f64> = (0..64).map(|n| steps.step(input[n], desired[n]).unwrap()).collect();
    assert!(distance(&chunked.concat(), &stepped) < 1e-12);
}
