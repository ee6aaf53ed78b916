"""From what people pass to what the compiled module takes."""

import json
import math
import numbers
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
# The number of columns, the values by row, and the rest of CSR form if it is sparse.
Matrix: TypeAlias = tuple[int, Array, tuple[Array, Array] | None]


def array(name: str, values: ArrayLike, dtype: DTypeLike | None = None, ndim: tuple[int, ...] = (1,)) -> Array:
    """Contiguous numbers, copied only if they must be."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values")
    try:
        found = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if found.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, not {found.dtype}")
    if found.dtype.kind == "c" and dtype is not None and np.dtype(dtype).kind != "c":
        raise TypeError(f"{name} is complex, but {np.dtype(dtype)} is needed here")
    if found.ndim not in ndim:
        raise ValueError(f"{name} has shape {found.shape}, but must be {' or '.join(f'{n}-D' for n in ndim)}")
    found = np.asarray(found, dtype, order="C")
    return found if found.flags.aligned else found.copy()


def frames(name: str, values: ArrayLike, channels: int, dtype: DTypeLike) -> Array:
    """Interleaved samples, from a column for each channel."""
    found = array(name, values, dtype, (1, 2))
    if (found.shape[1:] or (1,)) != (channels,):
        raise ValueError(f"{name} has shape {found.shape}, but must be (samples, {channels})")
    return found.reshape(-1)


def widest(*values: Any) -> type:
    """complex if any of them is, and otherwise float."""
    return complex if any(np.iscomplexobj(value) for value in values) else float


def matrix(name: str, values: Any, dtype: DTypeLike) -> Matrix:
    """From an array, or any of SciPy's sparse forms."""
    if not hasattr(values, "tocsr"):
        dense = array(name, values, dtype, (2,))
        return dense.shape[1], dense.reshape(-1), None
    rows = values.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows.shape[1], array(name, rows.data, dtype), (rows.indptr.astype(np.uintp), rows.indices.astype(np.uint32))


def count(name: str, value: Any) -> int:
    """A whole number that fits any of the library's."""
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not 0 <= int(value) < 2**32:
        raise ValueError(f"{name} is {value}, which is out of range")
    return int(value)


def real(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a real number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} is {value}, but must be finite")
    return float(value)


def optional_count(name: str, value: Any) -> int | None:
    return None if value is None else count(name, value)


def optional_real(name: str, value: Any) -> float | None:
    return None if value is None else real(name, value)


def keywords(parameters: dict[str, Any]) -> dict[str, str]:
    """A method's parameters, each as JSON."""

    def plain(name: str, value: Any) -> Any:
        if isinstance(value, str):
            return value.lower().replace("_", "-")
        return count(name, value) if isinstance(value, numbers.Integral) else optional_real(name, value)

    return {name: json.dumps(plain(name, value)) for name, value in parameters.items()}
