import ast
import importlib
import inspect
import pkgutil
import subprocess
import sys

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

import xcorpus
import xcorpus_acoustics
from acoustics.voices import utterance
from xcorpus_acoustics.dsp import compilation
from xcorpus_acoustics.sets.is12 import Is12
from xcorpus_acoustics.sets.supra1406 import Supra1406


def kernels():
    for found in pkgutil.walk_packages(xcorpus_acoustics.__path__, "xcorpus_acoustics."):
        module = importlib.import_module(found.name)
        yield from ((module, k) for k in vars(module).values() if isinstance(k, Dispatcher))


def test_no_kernel_can_go_stale_through_another_file():
    checked = 0
    for module, kernel in kernels():
        nodes = ast.walk(ast.parse(inspect.getsource(module)))
        imported = {name.name for n in nodes if isinstance(n, ast.ImportFrom) for name in n.names}
        assert not imported & set(kernel.py_func.__code__.co_names), kernel
        checked += 1
    assert checked


def test_each_kernel_is_compiled_once_whatever_it_is_handed():
    frozen = utterance()
    frozen.flags.writeable = False
    for signal in (frozen, utterance()[::2], utterance()[:1600].astype(np.float64)):
        Is12().extract(signal)
        Supra1406().extract(signal)
    again = {kernel.__name__ for _, kernel in kernels() if len(kernel.signatures) > 1}
    # Once for each precision, and for each of the two numbers of harmonics that a kernel passes on
    assert {"apply_bank"} <= again <= {"apply_bank", "_mean_fundamental"}


def test_with_nowhere_to_cache_a_kernel_still_works_and_says_what_to_do():
    homeless = eval("lambda x: x + 1")  # it has no file, so numba finds no folder for it
    compilation._warn_of_no_cache.cache_clear()
    with pytest.warns(UserWarning, match="NUMBA_CACHE_DIR"):
        assert compilation.kernel(homeless)(1) == 2


def test_compiled_kernels_give_the_same_values_in_a_process_that_sets_up_no_compiler():
    script = """
import sys, numpy, xcorpus
signal = numpy.frombuffer(sys.stdin.buffer.read(), "f4")
sys.stdout.buffer.write(xcorpus.feature_set("is12+supra1406").extract(signal, 16_000))
assert "scipy.linalg" not in sys.modules
"""
    signal = utterance().astype(np.float32)
    expected = xcorpus.feature_set("is12+supra1406").extract(signal, 16_000)
    found = subprocess.check_output([sys.executable, "-c", script], input=signal.tobytes())
    assert found == expected.tobytes()
