"""Keep BLAS on one thread while searching.

The matrices are small. NumPy's and SciPy's thread pools only spin against each other on them, and
on a busy machine that makes a step a hundred times slower.
"""

from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def one_thread() -> Any:
    return _controller().limit(limits=1, user_api="blas")
