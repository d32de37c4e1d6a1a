"""Keep BLAS on one thread while searching.

The matrices are small. NumPy's and SciPy's thread pools only spin against each other on them, and
on a busy machine that makes a step a hundred times slower.
"""

from contextlib import nullcontext
from functools import cache
from typing import Any


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401 - its BLAS must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_thread(entries: int) -> Any:
    """A context for work on this many matrix entries. BLAS starts no threads for very few."""
    return _controller().limit(limits=1, user_api="blas") if entries > 2000 else nullcontext()
