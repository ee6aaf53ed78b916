"""Linear systems."""

from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Array, array, matrix, optional_count, optional_real, real, widest


def solve(
    a: Any,
    b: ArrayLike,
    method: str = "cg",
    *,
    omega: float | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    precondition: bool = True,
    delta: float = 0,
) -> Array:
    """Solves `a @ x = b` by iteration, for a NumPy or SciPy sparse matrix, with the options of `liapunov solve`.

    If the true residual does not reach the tolerance it raises ValueError.
    """
    dtype = widest(a, b)
    limits = optional_real("tolerance", tolerance), optional_count("max_iterations", max_iterations)
    settings = (*limits, real("delta", delta), bool(precondition))
    return _native.solve(matrix("a", a, dtype), array("b", b, dtype), method, optional_real("omega", omega), settings)


class Margins(NamedTuple):
    """Any δ under `small_gain` converges, and a constant one up to `constant_limit`. `thesis_bound` is no guarantee."""

    small_gain: float
    constant_limit: float
    thesis_bound: float


def margin(a: Any, method: str, *, omega: float | None = None) -> Margins:
    """How large an error δ in its steps jacobi, gauss-seidel, sor or richardson can bear on this matrix."""
    return Margins(*_native.margins(matrix("a", a, complex), method, optional_real("omega", omega)))
