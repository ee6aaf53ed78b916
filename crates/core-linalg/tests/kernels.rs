//! Every kernel against a plain twin in double precision: each scalar, each length, and each
//! instruction set that this machine has. A portable register as wide as AVX-512's
//! covers that tiling on any machine.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use core_linalg::kernels::{self, BLOCK, BlockLms, Hermitian, RankOne};
use core_linalg::{Archive, Complex32, Complex64, Isa, Real, Scalar, Simd, Vector, WithSimd};
use num_traits::Float;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

type C = Complex64;

struct Data<T>(ChaCha8Rng, PhantomData<T>);

impl<T: Scalar> Data<T> {
    fn scalar(&mut self) -> T {
        let mut part = || f64::from(self.0.next_u32() as i32) / 2f64.powi(31);
        C::new(part(), part()).convert()
    }

    fn vector(&mut self, len: usize) -> Vector<T> {
        Vector::from(&(0..len).map(|_| self.scalar()).collect::<Vec<_>>()[..])
    }
}

fn wide<T: Scalar>(x: &[T]) -> Vec<C> {
    x.iter().map(|x| x.convert()).collect()
}

fn dot(a: &[C], b: &[C]) -> C {
    a.iter().zip(b).map(|(a, b)| a.conj() * b).sum()
}

/// `terms` is how many products of size about 1 make up each value.
#[track_caller]
fn assert_close<T: Scalar>(fast: &[T], plain: impl IntoIterator<Item = C>, terms: usize) {
    let tolerance = 8.0 * T::Real::epsilon().wide() * (terms + 1) as f64;
    let plain: Vec<C> = plain.into_iter().collect();
    assert_eq!(fast.len(), plain.len());
    for (i, (fast, plain)) in wide(fast).into_iter().zip(plain).enumerate() {
        assert!((fast - plain).norm() <= tolerance, "{} [{i}]: {fast} ≠ {plain}", T::NAME);
    }
}

#[track_caller]
fn assert_vector<T: Scalar>(fast: &Vector<T>, plain: impl IntoIterator<Item = C>, terms: usize) {
    assert_close(fast, plain, terms);
    assert!(fast.padded()[fast.len()..].iter().all(|x| x.is_zero()), "padding was written");
}

trait Check: Copy {
    const LENGTHS: RangeInclusive<usize>;
    fn check<T: Scalar, S: Simd>(simd: S, data: &mut Data<T>, len: usize);
}

struct Everywhere<K>(K);

impl<K: Check> WithSimd for Everywhere<K> {
    type Output = ();

    fn with_simd<S: Simd>(self, simd: S) {
        for len in K::LENGTHS {
            let rng = || ChaCha8Rng::seed_from_u64(len as u64);
            K::check::<f32, S>(simd, &mut Data(rng(), PhantomData), len);
            K::check::<f64, S>(simd, &mut Data(rng(), PhantomData), len);
            K::check::<Complex32, S>(simd, &mut Data(rng(), PhantomData), len);
            K::check::<Complex64, S>(simd, &mut Data(rng(), PhantomData), len);
        }
    }
}

fn everywhere(check: impl Check) {
    Isa::available().for_each(|isa| isa.run(Everywhere(check)));
    Everywhere(check).with_simd(pulp::Scalar512b);
}

#[derive(Clone, Copy)]
struct Vectors;

impl Check for Vectors {
    const LENGTHS: RangeInclusive<usize> = 1..=300;

    fn check<T: Scalar, S: Simd>(simd: S, data: &mut Data<T>, len: usize) {
        let (x, y, a, b) = (data.vector(len), data.vector(len), data.scalar(), data.scalar());
        let (xs, ys) = (wide(&x), wide(&y));
        let mix = |a: T, b: T| (0..len).map(move |i| (i, a.convert::<C>(), b.convert::<C>()));
        let mixed = |a, b| mix(a, b).map(|(i, a, b)| a * ys[i] + b * xs[i]);

        let mut out = y.clone();
        kernels::combine(simd, a, &mut out, b, &x);
        assert_vector(&out, mixed(a, b), 2);

        kernels::copy(simd, &mut out, &y);
        assert_eq!(*out, *y);
        kernels::add_scaled(simd, &mut out, b, &x);
        assert_vector(&out, mixed(T::one(), b), 2);

        let mut out = y.clone();
        kernels::scale(simd, &mut out, a.re());
        assert_vector(&out, mixed(T::from_real(a.re()), T::zero()), 1);

        let mut sum = Vector::from(&y.iter().map(|y| y.convert()).collect::<Vec<T::Wide>>()[..]);
        kernels::accumulate_wide(simd, a.re().wide(), &mut sum, b, &x, &mut out);
        assert_vector(&sum, mixed(T::from_real(a.re()), b), 2);
        assert_vector(&out, mixed(T::from_real(a.re()), b), 2);

        let peak = xs.iter().map(|x| x.re.abs().max(x.im.abs())).fold(0.0, f64::max);
        let level = kernels::level(simd, &x);
        assert_eq!(level.peak.wide(), peak);
        assert_close(&[level.energy], [dot(&xs, &xs)], len);
        assert_close(&[kernels::wide_energy(&x)], [dot(&xs, &xs)], 8 * len);
        assert_eq!(kernels::peak(simd, &x).wide(), peak);
        kernels::assign(simd, &mut out, b, &x);
        assert_vector(&out, mixed(T::zero(), b), 1);

        assert_close(&kernels::dots(simd, &x, [&y, &x]), [dot(&xs, &ys), dot(&xs, &xs)], len);

        let window = data.vector(len + 3 + Vector::<T>::PADDING);
        let mut regressor = wide(&window[3..3 + len]);
        regressor[0] = a.convert();
        let (output, energy) = kernels::gather_and_filter(simd, &mut out, a, &window[3..], &y);
        assert_vector(&out, regressor.clone(), 0);
        assert_close(&[output], [dot(&ys, &regressor)], len);
        assert_close(&[energy], [dot(&regressor, &regressor)], len);

        let (mut line, mut w) = (window.clone(), y.clone());
        let (output, energy) = kernels::step_and_look_ahead(simd, &mut w, b, a, &mut line[2..]);
        assert_eq!(line[3], a);
        let moved: Vec<C> = (0..len).map(|i| ys[i] + b.convert::<C>() * regressor[i]).collect();
        assert_close(&[output], [dot(&moved[1..], &regressor)], 2 * len);
        assert_close(&[energy], [dot(&regressor[..len - 1], &regressor)], len);
        assert_vector(&w, moved, 2);

        let mut scratch = data.vector(2 * len + Vector::<T>::PADDING);
        for by in 0..=len {
            kernels::rotate(simd, &mut out, &x, by, &mut scratch);
            assert_vector(&out, (0..len).map(|i| xs[(i + by) % len]), 0);
        }

        for at in 0..len {
            let mut spoiled = x.clone();
            spoiled[at] = T::from_real(Float::nan());
            assert!(!kernels::level(simd, &spoiled).is_within(T::Real::SAMPLE_LIMIT));
        }
    }
}

#[derive(Clone, Copy)]
struct Correlate;

impl Check for Correlate {
    const LENGTHS: RangeInclusive<usize> = 0..=150;

    fn check<T: Scalar, S: Simd>(simd: S, data: &mut Data<T>, len: usize) {
        for (taps, count) in [(len, 32), (32, len), (len, 150 - len)] {
            let (c, before) = (data.vector(taps), data.vector(count + 5));
            let signal = data.vector(taps + count + Vector::<T>::PADDING);
            let mut out = before.clone();
            kernels::correlate(simd, &mut out, count, &c, &signal);
            let (c, signal, mut plain) = (wide(&c), wide(&signal), wide(&before));
            (0..count).for_each(|u| plain[u] += dot(&c, &signal[u..]));
            assert_vector(&out, plain, taps);
        }
    }
}

#[derive(Clone, Copy)]
struct Products;

impl Check for Products {
    const LENGTHS: RangeInclusive<usize> = 1..=100;

    fn check<T: Scalar, S: Simd>(simd: S, data: &mut Data<T>, len: usize) {
        let mut fast = Hermitian::<T>::zeros(len);
        fast.set_identity(Real::of(0.5));
        let mut plain = vec![vec![C::ZERO; len]; len];
        (0..len).for_each(|i| plain[i][i] = C::from(0.5));
        // Rows hold conjugates, so that `dot` gives the product.
        for k in (0..len).step_by(3) {
            let mut column = data.vector(len);
            column[k] = T::from_real(column[k].re());
            fast.set_column(simd, k, &column);
            for (i, value) in wide(&column).into_iter().enumerate() {
                (plain[i][k], plain[k][i]) = (value.conj(), value);
            }
        }
        let (p, mut q) = (data.vector(len), data.vector(len));
        fast.multiply(simd, &mut q, &p);
        assert_vector(&q, plain.iter().map(|row| dot(row, &wide(&p))), len);

        // The second fading is deep enough to be multiplied into the elements.
        for (scale, weight) in [(0.75, 1.0), (0.03125, -0.7), (1.25, 0.3)] {
            let u = data.vector(len);
            let update = RankOne { scale: Real::of(scale), weight: Real::of(weight), u: &u };
            fast.update_and_multiply(simd, update, &mut q, &p);
            let u = wide(&u);
            for (row, ui) in plain.iter_mut().zip(&u) {
                row.iter_mut()
                    .zip(&u)
                    .for_each(|(a, uj)| *a = *a * scale + ui.conj() * uj * weight);
            }
            assert_vector(&q, plain.iter().map(|row| dot(row, &wide(&p))), 3 * len);
        }

        // Only a triangle is saved, and it gives the whole matrix back.
        let (bytes, mut loaded) = (Archive::save(&mut fast), Hermitian::<T>::zeros(len));
        assert_eq!(bytes.len(), len * (len + 1) / 2 * size_of::<T>() + size_of::<T::Real>());
        assert!(Archive::load(&mut loaded, &bytes));
        let mut again = data.vector(len);
        loaded.multiply(simd, &mut again, &p);
        assert!(again[..] == q[..]);

        // A product with a unit vector reads the elements as stored, on both sides of the diagonal.
        for column in 0..len {
            let mut unit = Vector::zeros(len);
            unit[column] = T::one();
            fast.multiply(simd, &mut q, &unit);
            assert!((0..len).all(|row| q[row] == fast.get(column, row).conj()), "not Hermitian");
            fast.get_column(simd, column, &mut unit);
            assert_vector(&unit, wide(&q), 0);
        }

        let mut column = data.vector(len);
        column[len - 1] = T::one();
        let corner = fast.get(0, 0).convert();
        fast.set_column(simd, len - 1, &column);
        assert!((0..len).all(|row| fast.get(row, len - 1) == column[row]));
        assert_close(&[fast.get(0, 0)], [if len > 1 { corner } else { C::ONE }], 0);
    }
}

#[derive(Clone, Copy)]
struct Sweep;

impl Check for Sweep {
    const LENGTHS: RangeInclusive<usize> = 1..=70;

    fn check<T: Scalar, S: Simd>(simd: S, data: &mut Data<T>, taps: usize) {
        let mut newest = BLOCK * (BLOCK + 1) / 2;
        let mut line = data.vector(newest + taps + BlockLms::<T>::REACH);
        // An offset keeps a one-tap regressor from fading by chance.
        line.iter_mut().for_each(|x| *x = (*x + T::one() + T::one()).scale(Real::of(0.3)));
        let mut blocks = BlockLms::default();
        let step = |energy: f64| 0.5 / (1.0 + energy);
        for count in 1..=BLOCK {
            newest -= count;
            let (mut w, mut errors) = (data.vector(taps), [(); BLOCK].map(|()| data.scalar()));
            let (mut plain_w, mut plain) = (wide(&w), wide(&errors[..count]));
            let rounded = |energy: T::Real| Real::of(step(energy.wide()));
            assert!(blocks.adapt(simd, &mut w, &line[newest..], count, &mut errors, rounded));

            for m in (0..count).rev() {
                let x = wide(&line[newest + m..][..taps]);
                plain[m] -= dot(&plain_w, &x);
                let k = plain[m] * step(dot(&x, &x).re);
                plain_w.iter_mut().zip(x).for_each(|(w, x)| *w += k.conj() * x);
            }
            assert_close(&errors[..count], plain, 4 * BLOCK);
            assert_vector(&w, plain_w, 4 * BLOCK);
        }
    }
}

#[test]
fn vector_kernels_match_their_twins() {
    everywhere(Vectors);
}

#[derive(Clone, Copy)]
struct Elementwise;

impl Check for Elementwise {
    const LENGTHS: RangeInclusive<usize> = 1..=70;

    fn check<T: Scalar, S: Simd>(simd: S, data: &mut Data<T>, len: usize) {
        let real = |x: Vector<T>| Vector::from(&x.iter().map(|x| x.re()).collect::<Vec<_>>()[..]);
        let [mut a, mut b, mut x] = [(); 3].map(|()| real(data.vector(len)));
        x[0] = Real::of(0.0);
        let [aa, bb, xx] = [&a, &b, &x].map(|v| v.iter().map(|v| v.wide()).collect::<Vec<f64>>());
        let two = T::Real::of(2.0);

        let sums = kernels::sum_each(simd, [&a, &x], |[s, t], [a, x]| [s + a.abs(), t + a * x - x]);
        let plain = [
            aa.iter().map(|a| a.abs()).sum::<f64>(),
            (0..len).map(|i| aa[i] * xx[i] - xx[i]).sum(),
        ];
        assert_close(&sums, plain.map(C::from), len);

        kernels::update_each(simd, [&mut a, &mut b], [&x], |[a, b], [x]| {
            [(a + two).sqrt() / (b + two), x.sign().mul_add(two, a).max(b)]
        });
        assert_eq!(
            kernels::position_of_peak(simd, &a),
            a.iter().position(|&x| a.iter().all(|&y| y <= x))
        );
        assert_vector(&a, (0..len).map(|i| C::from((aa[i] + 2.0).sqrt() / (bb[i] + 2.0))), 2);
        let sign = |x: f64| if x == 0.0 { 0.0 } else { x.signum() };
        assert_vector(&b, (0..len).map(|i| C::from((2.0 * sign(xx[i]) + aa[i]).max(bb[i]))), 2);
    }
}

#[test]
fn elementwise_formulas_match_their_twins() {
    everywhere(Elementwise);
}

#[test]
fn correlation_matches_its_twin() {
    everywhere(Correlate);
}

#[test]
fn hermitian_products_match_their_twins() {
    everywhere(Products);
}

#[test]
fn a_sweep_matches_updating_sample_by_sample() {
    everywhere(Sweep);
}
