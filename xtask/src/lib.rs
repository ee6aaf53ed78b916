//! Makes the examples in the README and the docs into tests.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/filters.md")]
#[doc = include_str!("../../docs/theory.md")]
#[doc = include_str!("../../docs/echo.md")]
#[doc = include_str!("../../docs/systems.md")]
#[doc = include_str!("../../docs/arrays.md")]
#[doc = include_str!("../../docs/blind.md")]
#[doc = include_str!("../../docs/sparse.md")]
#[doc = include_str!("../../docs/classifiers.md")]
#[doc = include_str!("../../docs/solvers.md")]
struct Examples;
