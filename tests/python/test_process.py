"""How the package behaves in its process: imports, signals, threads and forks."""

import subprocess
import sys

import pytest

TABLE = """
import numpy as np, evenhand
random = np.random.default_rng(0)
X = random.normal(size=(100_000, 20))
roles = {"label": X[:, 0] + random.normal(size=len(X)) > 0, "group": X[:, 1] > 0}
"""


@pytest.fixture
def output_of(child_environment):
    def run(code):
        words = [sys.executable, "-c", code]
        return subprocess.check_output(words, env=child_environment, text=True, timeout=120).strip()

    return run


def test_importing_it_imports_no_optional_package(output_of):
    code = "import sys, evenhand; print({'pandas', 'sklearn', 'scipy', 'pyspark'} & {*sys.modules})"
    assert output_of(code) == "set()"


def test_openssl_still_works_after_it(output_of):
    code = "import evenhand, hashlib, ssl; print(hashlib.sha256(b'abc').hexdigest()[:8])"
    assert output_of(code) == "ba7816bf"


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_call(output_of):
    # The call would take hours. The signal comes from Python code that needs the GIL.
    code = """
import os, signal, threading, time

def interrupt():
    while sys._current_frames()[threading.main_thread().ident].f_code.co_name != "run":
        time.sleep(0.01)
    time.sleep(1)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
evenhand.audit(prediction=roles["label"], group=roles["group"])
threading.Thread(target=interrupt).start()
try:
    evenhand.frontier(X, method="repair", points=1000, folds=100, **roles)
except KeyboardInterrupt:
    print("stopped, then", evenhand.fit(X, **roles).rows.used)
"""
    assert output_of("import sys" + TABLE + code) == "stopped, then 100000"


def test_it_works_after_a_fork_and_from_several_threads(output_of):
    code = """
import multiprocessing, multiprocessing.pool

def fit(_):
    return evenhand.fit(X, threads=2, **roles).coefficients

first = fit(0)
with multiprocessing.get_context("fork").Pool(1) as children:
    forked = children.map(fit, [0])
print(forked + multiprocessing.pool.ThreadPool(3).map(fit, range(3)) == [first] * 4)
"""
    assert output_of(TABLE + code) == "True"
