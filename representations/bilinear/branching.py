"""Choose the form whose sign to split a cell on.

If W were θφᵀ, a form on one side would have one sign against every fact on the other. The best
form is far from that in both directions, so that each of its cases cuts deep into the relaxation.
W is taken at the relaxation's analytic centre and depth is measured in Dikin's ellipsoid, which
makes the choice blind to scale: a state with a millionth of the mass counts if the rows turn on it.

The candidates are the forms that occur in the rows, since a proof often turns on exactly where one
of those is zero, and the deepest of all forms through the centre, which is an eigenvector.
"""

from dataclasses import dataclass

import numpy as np

from axioms.support.arrays import Array, primitive
from representations.bilinear.cells import Cell
from representations.bilinear.system import BELIEFS, TASTES, Point
from representations.exact.analytic_centre import analytic_centre
from representations.exact.budget import Budget

# Only speed rests on these.
_GENERIC_WEIGHT = 0.6  # a generic form must be this much deeper, since it ends no degeneracy
_MOST_ENTRIES = 160  # of a W centred in full. A larger one keeps to the coordinates in use
_MOST_CENTRED = 600  # entries, beyond which even that costs more than it saves
_MOST_FORMS = 100  # that are measured in the ellipsoid
_WIDENING = 0.01  # of weak rows, as a share of the margin, so that ties leave an interior
_BITS = np.array([1, 2, 3, 5, 7, 10, 14, 20, 28, 40])
_ROUGH = 0.9  # the share of its depth that a form must keep when rounded
_ROUNDS = 2  # of finding the deepest form, and weighing the views anew by it


@dataclass(frozen=True, eq=False)
class Centre:
    """A W inside a cell's relaxation, on the `kept` coordinates, and the ellipsoid around it."""

    matrix: Array
    kept: list[Array]
    ellipsoid: Array | None  # None is a ball

    @property
    def point(self) -> Point:
        """The beliefs and tastes that W has on average."""
        return self.matrix.sum(axis=1), self.matrix.sum(axis=0)


@dataclass(frozen=True, eq=False)
class Cut:
    """An exact form in one side's coordinates. `in_rows` says that it occurs in the system."""

    side: int
    form: Array
    in_rows: bool
    depth: float


def centre_of(cell: Cell, matrix: Array, budget: Budget) -> Centre:
    """The centre, from a W that meets the relaxation. Failing that, W itself."""
    frame, kept = cell.frame, [np.arange(size) for size in matrix.shape]
    for side in np.argsort(matrix.shape)[::-1].tolist():
        if len(kept[BELIEFS]) * len(kept[TASTES]) > _MOST_ENTRIES:
            kept[side] = np.flatnonzero(matrix.sum(axis=1 - side) > 0)
    shape, part = (len(kept[BELIEFS]), len(kept[TASTES])), np.ix_(*kept)
    size = shape[0] * shape[1]
    if not cell.margin or size > _MOST_CENTRED:
        return Centre(matrix, kept, None)
    beliefs, tastes = (_bounds(*each) for each in zip(cell.facts, kept, strict=True))
    products = (beliefs[:, None, :, None] * tastes[:, None, :]).reshape(-1, size)
    rows = frame.rows
    if size < matrix.size:
        rows = rows[:, (kept[BELIEFS][:, None] * matrix.shape[1] + kept[TASTES]).ravel()]
    widening = _WIDENING * cell.margin
    rows = np.vstack([rows + widening * ~frame.strict[:, None], products + widening])
    # The rows together weigh as much as the products do, however many those become.
    weights = np.full(len(rows), 1 / len(products))
    weights[: len(frame.rows)] = 1 / max(1, len(frame.rows))
    start = 0.9 * matrix[part].ravel() + 0.1 / size
    found = analytic_centre(rows, weights / weights.sum(), start, budget)
    if found is None:
        return Centre(matrix, kept, None)
    matrix = np.zeros_like(matrix)
    matrix[part] = found[0].reshape(shape) / found[0].sum()
    return Centre(matrix, kept, found[1].reshape(shape + shape))


def _bounds(facts: Array, kept: Array) -> Array:
    """The kept coordinates, and the facts that do not follow from their signs."""
    facts = facts[:, kept]
    return np.vstack([np.eye(len(kept)), facts[facts.min(axis=1) < 0]])


def deepest_cuts(cell: Cell, centre: Centre, budget: Budget) -> list[Cut]:
    """Each side's best cut of each kind, the best first. There are none if W has rank one."""
    cuts = []
    for side in (BELIEFS, TASTES):
        if len(centre.kept[side]) > 1:
            gauge = _Gauge(cell, centre, side, budget)
            cuts += [gauge.in_rows(), gauge.generic()]
    return sorted((cut for cut in cuts if cut and cut.depth > 0), key=lambda cut: -cut.depth)


class _Gauge:
    """How deep forms on one side cut.

    Column g of `views` is this side as the other's fact g sees it in W, and `shapes[g]` is the
    ellipsoid's shadow on that view.
    """

    def __init__(self, cell: Cell, centre: Centre, side: int, budget: Budget) -> None:
        self.side, self.kept, others = side, centre.kept[side], centre.kept[1 - side]
        self.exact, self.forms = cell.frame.forms[side]
        self.size, self.mean = centre.matrix.shape[side], centre.point[side][self.kept]
        facts, count = _bounds(cell.facts[1 - side], others), len(self.kept)
        budget.spend(200 + (self.forms.size + len(facts) * count**2) / 100)
        matrix = centre.matrix if side == BELIEFS else centre.matrix.T
        self.views = matrix[np.ix_(self.kept, others)] @ facts.T
        self.shapes = None
        if centre.ellipsoid is not None:
            order = (1, 3, 0, 2) if side == BELIEFS else (0, 2, 1, 3)
            squares = (facts[:, :, None] * facts[:, None, :]).reshape(len(facts), -1)
            shapes = squares @ centre.ellipsoid.transpose(order).reshape(-1, count**2)
            self.shapes = shapes.reshape(-1, count, count)

    def depths(self, forms: Array, roughly: bool = False) -> Array:
        """The geometric mean of how far each of a form's two cases is from holding."""
        values = forms @ self.views
        values[np.abs(values) < 1e-13 * np.abs(forms).max(axis=1, keepdims=True)] = 0
        if roughly or self.shapes is None:
            squares = (forms * forms).sum(axis=1, keepdims=True)
        else:
            squares = np.einsum("gci,ci->cg", forms @ self.shapes, forms)
        values /= np.sqrt(np.maximum(squares, 1e-100))
        above, below = np.maximum(values, 0), np.maximum(-values, 0)
        return ((above**2).sum(axis=1) * (below**2).sum(axis=1)) ** 0.25

    def in_rows(self) -> Cut | None:
        forms = self.forms[:, self.kept]
        if not len(forms):
            return None
        chosen = np.arange(len(forms))
        if len(forms) > _MOST_FORMS:
            chosen = np.argsort(-self.depths(forms, roughly=True), kind="stable")[:_MOST_FORMS]
        depths = self.depths(forms[chosen])
        return Cut(self.side, self.exact[chosen[depths.argmax()]], True, depths.max())

    def generic(self) -> Cut | None:
        from scipy.linalg.lapack import dsygv

        count = len(self.kept)
        if count < self.size:
            return None
        masses, unit = self.views.sum(axis=0), np.eye(count)
        shapes = unit[None].repeat(len(masses), axis=0) if self.shapes is None else self.shapes
        squares = np.einsum("gii->g", shapes)
        for _ in range(_ROUNDS):
            weights = 1 / np.maximum(squares, 1e-100)
            # The views' mean counts each by how well it is known, whatever its mass.
            mean = self.views @ (weights * masses)
            mean /= mean.sum()
            across = np.delete(unit - mean, mean.argmax(), axis=1)  # the forms that vanish there
            views = across.T @ self.views
            shape = (weights @ shapes.reshape(len(weights), -1)).reshape(count, count)
            _, vectors, failed = dsygv((views * weights) @ views.T, across.T @ shape @ across)
            if failed:
                return None
            form = across @ vectors[:, -1]
            squares = shapes @ form @ form
        # Short forms keep proofs short, and are the likelier to lie where something changes.
        forms = np.rint(2.0 ** _BITS[:, None] * form / np.abs(form).max())
        depths = self.depths(forms)
        pick = np.argmax(depths >= _ROUGH * depths[-1])
        exact = primitive(forms[pick].astype(np.int64))
        return Cut(self.side, exact, False, _GENERIC_WEIGHT * depths[pick])
