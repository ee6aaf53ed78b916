//! Each method at its defaults, under the name that its tests get.

use adaptive::*;

pub fn cg() -> ConjugateGradient {
    ConjugateGradient::default()
}

pub fn sd() -> SteepestDescent {
    SteepestDescent::default()
}

pub fn rls() -> Rls {
    Rls::default()
}

pub fn nlms() -> Nlms {
    Nlms::default()
}

pub fn lms() -> Lms {
    Lms::default()
}

pub fn lattice() -> Lattice {
    Lattice::default()
}

pub fn partitioned() -> Partitioned {
    Partitioned::default()
}

pub fn fixed_step_partitioned() -> Partitioned {
    Partitioned::default().step_size(1.0)
}

pub fn block_cg() -> ConjugateGradient {
    ConjugateGradient::default().update_every(16)
}

pub fn block_sd() -> SteepestDescent {
    SteepestDescent::default().update_every(16)
}

pub fn spectral_cg() -> ConjugateGradient {
    ConjugateGradient::default().store(Store::Spectral)
}

pub fn leaky_lms() -> LmsVariant {
    Lms::default().leakage(1e-9)
}

pub fn sign_error() -> LmsVariant {
    Lms::default().sign(Sign::Error)
}

pub fn sign_data() -> LmsVariant {
    Lms::default().sign(Sign::Data)
}

pub fn sign_sign() -> LmsVariant {
    Lms::default().sign(Sign::Both)
}

pub fn affine_projection() -> AffineProjection {
    AffineProjection::default()
}

pub fn sliding_window() -> SlidingWindow {
    SlidingWindow::default()
}
