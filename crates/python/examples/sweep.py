"""Tries several step sizes on every call in a folder, on a Dask cluster.

    python sweep.py FOLDER [SCHEDULER]

A call is NAME_far.wav and NAME_mic.wav. With no scheduler's address it starts two workers on this machine.
"""

import sys
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path

import numpy as np
from distributed import Client
from scipy.io import wavfile

import liapunov

STEP_SIZES = (0.1, 0.3, 1.0)
Job = tuple[Path, liapunov.Filter]


def reduction_db(job: Job) -> float:
    path, nlms = job
    far, microphone = (wavfile.read(name)[1] for name in (path, path.with_name(path.name.replace("_far.", "_mic."))))
    length = min(len(far), len(microphone))
    echo, rest = nlms.process(far[:length], microphone[:length])
    return float(20 * np.log10(np.linalg.norm(echo + rest) / np.linalg.norm(rest)))


def sweep(folder: Path, run: Callable[[list[Job]], Iterable[float]]) -> dict[tuple[str, float], float]:
    """`run` gives the `reduction_db` of each job, wherever it likes. The filters travel as pickles."""
    cases = list(product(sorted(folder.resolve().glob("*_far.wav")), STEP_SIZES))
    results = run([(path, liapunov.Filter(1024, "nlms", step_size=step)) for path, step in cases])
    return {(path.name, step): result for (path, step), result in zip(cases, results, strict=True)}


def local_cluster() -> Client:
    return Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


if __name__ == "__main__":
    with Client(sys.argv[2]) if len(sys.argv) > 2 else local_cluster() as client:
        table = sweep(Path(sys.argv[1]), lambda jobs: client.gather(client.map(reduction_db, jobs)))
    for (name, step), result in table.items():
        print(f"{name}\t{step}\t{result:.1f} dB")
