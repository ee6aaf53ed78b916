//! Makes the examples in the README and the docs into tests.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/filters.md")]
struct Examples;
