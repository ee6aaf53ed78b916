import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import signal, sparse
from scipy.io import wavfile

import liapunov
import sweep


@pytest.fixture
def random():
    return np.random.default_rng(1)


def db(part, whole):
    return 10 * np.log10(np.mean(np.abs(part) ** 2) / np.mean(np.abs(whole) ** 2))


def resumed(stream, *signals):
    """The output for the second half, which a pickled copy must match."""
    halves = [np.split(values, 2) for values in signals]
    stream.process(*(half[0] for half in halves))
    copy, own = (s.process(*(half[1] for half in halves)) for s in (pickle.loads(pickle.dumps(stream)), stream))
    assert np.allclose(copy, own, rtol=0, atol=1e-5)
    return own


def test_the_examples_in_the_docs_run():
    page = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) == 2
    exec("".join(examples), {})


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_echo(random, dtype):
    far = random.normal(size=80_000).astype(dtype)
    microphone = np.r_[np.zeros(900, dtype), far[:-900] / 2]
    clean, delay, _ = liapunov.echo(far[:-100], microphone, 16_000)
    assert clean.dtype == dtype and len(clean) == 80_000 and round(delay) == 900 and db(clean, microphone) < -25
    assert db(resumed(liapunov.EchoCanceller(16_000), far, microphone), microphone) < -25
    assert np.array_equal(liapunov.echo(0 * far, microphone, 16_000).clean, microphone)


def test_equalizers(random):
    sent = np.exp(0.5j * np.pi * (random.integers(4, size=8000) + 0.5))
    received = signal.lfilter([1, 0.3j, 0.1], 1, sent)
    output = resumed(liapunov.Equalizer("QPSK", criterion="multi-modulus"), received)
    assert np.std(np.abs(output)) < 0.05
    found = liapunov.equalize(received, "qpsk", training=sent[1000:1100])
    start = found.training_delay
    assert found.evm_db < -20 and np.allclose(found.symbols[start : start + 5000], sent[1000:6000], atol=0.3)
    with pytest.raises(ValueError, match="no lock"):
        liapunov.equalize(random.normal(size=16_000).view(complex), "qpsk")


def test_beamformers(random):
    positions = np.c_[np.zeros(8), np.arange(8) / 2]
    wanted, jammer = random.normal(size=(2, 16_000)).view(complex)
    look, other = np.exp(2j * np.pi * np.outer(np.sin(np.radians([10, -40])), positions[:, 1]))
    x = np.outer(wanted, look) + 10 * np.outer(jammer, other)
    x += 0.01 * random.normal(size=x.shape)
    assert db(resumed(liapunov.Beamformer(positions, 10, wavelength=1), x) - wanted[4000:], wanted) < -15
    x[:, 3] = 0
    beam = liapunov.beamform(x, positions, wavelength=1)
    assert beam.left_out == [3] and abs(np.sin(np.radians(beam.bearing)) - np.sin(np.radians(-40))) < 0.01
    talker = wanted.real
    channels = talker[:, None] + 0.01 * random.normal(size=(8000, 4))
    assert db(liapunov.beamform(channels, np.arange(4) * 0.05, 90, rate=8000).output - talker, talker) < -20


def test_identify(random):
    x = random.normal(size=(2000, 2))
    y = signal.lfilter([1, 2], [1, -0.5], x[:, 0]) + signal.lfilter([0, 3j], [1, -0.5], x[:, 1])
    model = liapunov.identify(x, y, 2, poles=1)
    assert np.allclose(model.numerators[:, 0], [[1, 2], [0, 3j]]) and np.allclose(model.denominator, [1, -0.5])
    assert np.allclose(model.free_run, y[1000:])


def test_notch():
    hum = np.sin(2 * np.pi * 50.2 * np.arange(10_000) / 500)
    assert np.allclose(liapunov.notch(np.c_[hum + 1, hum - 2], 50, 500)[-100:], [1, -2], atol=0.01)
    stream = liapunov.Notch(50, 500)
    assert db(resumed(stream, hum), hum) < -40 and abs(stream.frequency - 50.2) < 0.01


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_solve_and_margin(form):
    a = 2 * np.eye(3, dtype=int) - np.eye(3, k=1, dtype=int) - np.eye(3, k=-1, dtype=int)
    for method, b in [("cg", [1, 2, 3]), ("gauss_seidel", [1j, 0, 1])]:
        assert np.allclose(a @ liapunov.solve(form(a), b, method), b)
    assert np.allclose(liapunov.margin(form(a), "gauss-seidel")[:2], [0.6413, 1], atol=1e-4)


def test_the_sparse_forecast_settles_on_the_plant():
    options = {"step_size": 0.02, "penalty": 1e-4, "noise_variance": 1e-3, "start": 0.1}
    weights, error = liapunov.sparse_forecast([0.8, 0, -0.5], [1, 0, 0], 2000, **options)
    assert np.allclose(weights[-1], [0.8, 0, -0.5], atol=0.01) and error[-1] < 1e-3 < error[0]


def test_a_learning_curve_ends_at_theorys_misadjustment():
    curve = liapunov.learning_curve(16, "lms", samples=2000, noise_variance=0.01, step_size=0.01)
    assert curve[1000:].mean() == pytest.approx(0.01 * (1 + 0.16 / (2 - 0.18)), rel=0.02)
    assert liapunov.learning_curve(11, channel=[0.3, 1, 0.3], delay=6)[500:].mean() < 0.01


def test_a_cluster_gives_the_results_of_one_process(tmp_path, random):
    for name in "abc":
        far = (3000 * random.normal(size=8000)).astype("i2")
        wavfile.write(tmp_path / f"{name}_far.wav", 8000, far)
        wavfile.write(tmp_path / f"{name}_mic.wav", 8000, np.roll(far, 5) // 2)
    alone = sweep.sweep(tmp_path, lambda jobs: map(sweep.reduction_db, jobs))
    with sweep.local_cluster() as client:
        assert sweep.sweep(tmp_path, lambda jobs: client.gather(client.map(sweep.reduction_db, jobs))) == alone
    assert len(set(alone.values())) == 9


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: liapunov.solve([[1, 2], [3, 4]], [1, 1]), "Hermitian|symmetric"),
        (lambda: liapunov.solve([[1, 2], [2, 1]], [1, 0], "jacobi"), "converge|diverge"),
        (lambda: liapunov.solve(np.eye(2), [1, 2, 3]), "3"),
        (lambda: liapunov.solve(np.eye(0), []), "0 × 0"),
        (lambda: liapunov.solve(np.eye(2), [1, 1], tolerance=2), "tolerance"),
        (lambda: liapunov.echo([0], [0], 100), "rate"),
        (lambda: liapunov.EchoCanceller(8000).process([0], [0, 0]), "far"),
        (lambda: liapunov.Equalizer("ook"), "constellation"),
        (lambda: liapunov.Equalizer("qpsk", 0), "samples.per.symbol"),
        (lambda: liapunov.Equalizer("qpsk", 2).process([1]), "samples"),
        (lambda: liapunov.Equalizer("qpsk", criterion="luck"), "criterion"),
        (lambda: liapunov.Beamformer([0, 1], 0, wavelength=0), "wavelength"),
        (lambda: liapunov.beamform(np.zeros((100, 2)), [0, 1], wavelength=1), "no signal"),
        (lambda: liapunov.identify([], [], 2), "input|samples"),
        (lambda: liapunov.identify([1, 2], [1], 2), "x has 2"),
        (lambda: liapunov.notch([1.0], 50, 60), "frequency"),
        (lambda: liapunov.learning_curve(4, trials=0), "trials"),
        (lambda: liapunov.learning_curve(0), "taps"),
        (lambda: liapunov.learning_curve(4, channel=[np.nan]), "finite"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
