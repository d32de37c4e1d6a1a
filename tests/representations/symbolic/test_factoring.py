import sympy
from sympy.core.random import rng
from sympy.polys import polyconfig

from representations.symbolic.factoring import factored


def test_sympy_is_left_as_it_was_found():
    x, y, z = sympy.symbols("x y z")
    product = (x * y + z + 1) * (x + y * z + 2)
    with polyconfig.using(EEZ_NUMBER_OF_CONFIGS=5):
        state = rng.getstate()
        assert factored(product.expand()) == product
        assert (polyconfig.query("EEZ_NUMBER_OF_CONFIGS"), rng.getstate()) == (5, state)
