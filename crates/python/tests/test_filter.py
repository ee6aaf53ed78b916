import pickle
import signal
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import padasip
import pandas as pd
import pytest

import liapunov
from liapunov import Filter

PLANT = np.array([0.5, 0.25, 0.125])


def signals(samples=4000, dtype=float, noise=1e-4):
    random = np.random.default_rng(1)
    x = random.normal(size=samples)
    if np.dtype(dtype).kind == "c":
        x = x + 1j * random.normal(size=samples)
    return x.astype(dtype), (np.convolve(x, PLANT)[:samples] + noise * random.normal(size=samples)).astype(dtype)


@pytest.mark.parametrize("method", liapunov.METHODS)
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_every_method_learns_and_pickles_in_mid_stream(method, dtype):
    x, d = signals(20_000, dtype)
    if x.dtype.kind == "c" and liapunov.METHODS.index(method) >= liapunov.METHODS.index("nn-lasso"):
        with pytest.raises(ValueError, match="for real"):
            Filter(8, method, dtype)
        return
    first = Filter(8, method, dtype)
    first.process(x[:777], d[:777])
    second = pickle.loads(pickle.dumps(first))
    (y, e), (_, resumed) = (f.process(x[777:], d[777:]) for f in (first, second))
    assert e.dtype == dtype and np.array_equal(e, resumed) and np.array_equal(y, d[777:] - e)
    assert np.allclose(first.taps[:3], PLANT, atol=0.02)


def test_a_pickle_of_version_1_opens():
    f = pickle.loads(Path(__file__).with_name("version-1.pickle").read_bytes())
    x, d = signals()
    assert f.position == 1000 and np.abs(f.process(x[1000:], d[1000:])[1]).max() < 1e-3


@pytest.mark.parametrize(
    ("method", "ours", "theirs"),
    [
        ("lms", {"step_size": 0.005}, {"mu": 0.005}),
        ("nlms", {"step_size": 0.5, "regularization": 0.001}, {"mu": 0.5, "eps": 0.001}),
        ("rls", {"forgetting_factor": 0.99, "regularization": 0.1}, {"mu": 0.99, "eps": 0.1}),
    ],
)
def test_agrees_with_padasip(method, ours, theirs):
    x, d = signals(2000)
    regressors = np.lib.stride_tricks.sliding_window_view(np.r_[np.zeros(63), x], 64)[:, ::-1]
    peer = padasip.filters.AdaptiveFilter(model=method, n=64, w="zeros", **theirs)
    expected = peer.run(d, regressors)[1]
    for f, inputs in [(Filter(64, method, **ours), x), (Filter(1, method, channels=64, **ours), regressors)]:
        assert np.abs(f.process(inputs, d)[1] - expected).max() < 1e-9
        assert np.abs(f.taps.ravel() - peer.w).max() < 1e-9


def test_any_container_gives_the_same_result():
    x, d = (np.round(100 * signal) for signal in signals(200))
    expected = Filter(4).process(x, d)[1]
    unaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1)
    for form in [
        x.tolist(),
        x.astype("i2"),
        x.astype(">f8"),
        np.repeat(x, 2)[::2],
        pd.Series(x),
        x[:, None],
        unaligned,
    ]:
        assert np.array_equal(Filter(4).process(form, d)[1], expected)


def test_contiguous_input_is_not_copied():
    x, d = signals(100_000, "float32")
    f = Filter(4, "nlms", "float32")
    tracemalloc.start()
    f.process(x, d)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 2 * x.nbytes <= peak < 2.5 * x.nbytes


def test_constraints_hold_and_survive_a_pickle():
    x, d = signals(dtype=complex)
    column = np.array([1, 1j, 2, 0])
    f = Filter(4, "rls", complex, constraints=(column, 1 + 1j))
    f.process(x, d)
    assert np.isclose(column.conj() @ pickle.loads(pickle.dumps(f)).taps.conj(), 1 + 1j)


def test_a_frozen_filter_convolves():
    x, d = signals()
    f = Filter(3)
    f.start_from([1, 2, 3])
    f.freeze()
    assert np.allclose(f.process(x, np.zeros(4000))[0], np.convolve(x, [1, 2, 3])[:4000])
    f.unfreeze()
    f.reset()
    assert f.position == 0 and not f.taps.any()


def test_another_thread_runs_and_ctrl_c_stops_a_long_call():
    x, d = signals(2_000_000)
    f = Filter(512, "rls")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        f.process(x, d)
    assert 0 < f.position < len(x)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: Filter(0), ValueError, "taps"),
        (lambda: Filter(-1), ValueError, "taps"),
        (lambda: Filter(10**9), ValueError, "taps"),
        (lambda: Filter(4.5), TypeError, "taps"),
        (lambda: Filter(4, channels=0), ValueError, "channels"),
        (lambda: Filter(4, "kalman"), ValueError, "method .* cg, sd"),
        (lambda: Filter(4, dtype=int), ValueError, "dtype"),
        (lambda: Filter(4, mu=0.1), TypeError, "mu: unknown field"),
        (lambda: Filter(4, step_size=0.1), ValueError, "cg takes no step_size"),
        (lambda: Filter(4, "nlms", step_size=np.nan), ValueError, "step_size"),
        (lambda: Filter(4, "nlms", step_size="big"), TypeError, "step_size"),
        (lambda: Filter(4, constraints=([1j, 0, 0, 0], 1)), TypeError, "constraints is complex"),
        (lambda: Filter(4, "lasso", constraints=([1, 0, 0, 0], 1)), ValueError, "lasso"),
        (lambda: Filter(4).process([1j], [1]), TypeError, "x is complex"),
        (lambda: Filter(4).process([1], ["1"]), TypeError, "d must hold numbers"),
        (lambda: Filter(4).process([1, 2], [1]), ValueError, "x"),
        (lambda: Filter(4).process([1, np.nan], [1, 2]), ValueError, "sample 1"),
        (lambda: Filter(4).process(np.ma.masked_equal([1, 2], 2), [1, 2]), ValueError, "x has masked"),
        (lambda: Filter(4, channels=2).process(np.ones((2, 5)), np.ones(5)), ValueError, r"\(samples, 2\)"),
    ],
)
def test_bad_input_is_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
