//! The supervised methods that `bench` and `soak` go through.

use catalog::{MethodName, Parameters, SignName};
use clap::ValueEnum;

/// Each method at its defaults, and the variants that run other code, by name.
pub fn every_method(taps: usize) -> Vec<(String, Parameters)> {
    let plain = |method| Parameters { method, ..Default::default() };
    let signed = |sign| Parameters { sign: Some(sign), ..plain(MethodName::Lms) };
    let framed = |frame| Parameters { update_every: Some(frame), ..plain(MethodName::Partitioned) };
    let variants = [
        (
            "block-cg",
            Parameters { update_every: Some(taps.div_ceil(8).max(2)), ..plain(MethodName::Cg) },
        ),
        ("leaky-lms", Parameters { leakage: Some(1e-6), ..plain(MethodName::Lms) }),
        ("sign-error", signed(SignName::Error)),
        ("sign-data", signed(SignName::Data)),
        ("sign-sign", signed(SignName::Both)),
        (
            "partitioned-fixed",
            Parameters { step_size: Some(0.5), ..plain(MethodName::Partitioned) },
        ),
        ("partitioned64", framed(64)),
        ("partitioned160", framed(160)),
        ("partitioned256", framed(256)),
    ];
    let named =
        MethodName::value_variants().iter().map(|&method| (method.to_string(), plain(method)));
    named.chain(variants.map(|(name, parameters)| (name.into(), parameters))).collect()
}
