//! Run-time choice of the instruction set.

use pulp::{Scalar128b, Simd, WithSimd};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Isa(Token);

#[derive(Clone, Copy, Debug)]
enum Token {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Scalar,
}

impl Isa {
    /// The fastest set available.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self(Token::Scalar))
    }

    /// Every set available, fastest first. The last is plain scalar code.
    pub fn available() -> impl Iterator<Item = Self> {
        let tokens = [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Token::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Token::Avx2),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Token::Neon),
            Some(Token::Scalar),
        ];
        tokens.into_iter().flatten().map(Self)
    }

    /// `avx512`, `avx2`, `neon` or `scalar`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "neon",
            Token::Scalar => "scalar",
        }
    }

    /// Runs `task` compiled for this set. Only code that is inlined into the task gets the
    /// set's instructions, so mark whatever takes the token `#[inline(always)]`.
    #[inline(always)]
    pub fn run<Task: WithSimd>(self, task: Task) -> Task::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(simd) => Simd::vectorize(simd, task),
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(simd) => Simd::vectorize(simd, task),
            #[cfg(target_arch = "aarch64")]
            Token::Neon(simd) => Simd::vectorize(simd, task),
            // The kernels need a register that holds a whole complex number.
            Token::Scalar => run_portable(task),
        }
    }
}

/// Runs a block compiled for the fastest instruction set. A closure cannot be generic over the token, so
/// the block lists the variables that it takes, with `'a` on each reference.
///
/// ```
/// use core_linalg::{Vector, dispatch, kernels};
///
/// let x = &Vector::from(&[1.0, -3.0][..]);
/// assert_eq!(dispatch!(|simd, x: &'a Vector<f64>| -> f64 { kernels::peak(simd, x) }), 3.0);
/// ```
#[macro_export]
macro_rules! dispatch {
    ($(<$T:ident>)? |$simd:ident, $($name:ident: $type:ty),+| -> $output:ty $body:block) => {{
        struct Task<'a $(, $T: $crate::Scalar)?> { $($name: $type),+ }

        impl<'a $(, $T: $crate::Scalar)?> $crate::WithSimd for Task<'a $(, $T)?> {
            type Output = $output;

            #[inline(always)]
            fn with_simd<S: $crate::Simd>(self, $simd: S) -> $output {
                let Self { $($name),+ } = self;
                $body
            }
        }
        $crate::Isa::best().run(Task { $($name),+ })
    }};
}

/// Kept out of line so that the fallback does not weigh on the callers of the fast paths.
#[inline(never)]
fn run_portable<Task: WithSimd>(task: Task) -> Task::Output {
    task.with_simd(Scalar128b)
}

/// Runs `$body` with the token `$simd` narrowed to registers of at most 256 bits.
macro_rules! narrowed {
    ($simd:ident: $S:ty => $body:expr) => {
        cfg_select! {
            target_arch = "x86_64" => {
                if size_of::<<$S as Simd>::f32s>() > 32
                    && let Some($simd) = pulp::x86::V3::try_new()
                {
                    $body
                } else {
                    $body
                }
            }
            _ => $body,
        }
    };
}
pub(crate) use narrowed;
