"""The lightest set of items that meets every core, by branch and bound in integers.

Sets are bit masks. A bound is a packing: amounts on cores that overload no item. Greedy packing
serves for small cases; for the rest, a linear programme suggests the amounts.
"""

from collections.abc import Callable, Iterator

from representations.exact.budget import Budget

_GREEDY_NODES = 400  # about the cost of the few programmes that would replace them
Packing = Callable[[list[int], list[int], Budget], tuple[int, int | None]]


class _TooLong(Exception):
    pass


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def lightest(
    cores: list[int], weights: list[int], at_least: int, below: int, budget: Budget
) -> int | None:
    """A hitting set of least weight, known to be `at_least`, or None if none is `below` that."""
    try:
        return _search(cores, weights, at_least, below, budget, _greedy_packing, _GREEDY_NODES)
    except _TooLong:
        return _search(cores, weights, at_least, below, budget, best_packing, float("inf"))


def _search(
    cores: list[int],
    weights: list[int],
    at_least: int,
    below: int,
    budget: Budget,
    pack: Packing,
    nodes: float,
) -> int | None:
    best, pending = None, [(0, 0, cores, 0, 0)]
    while pending and below > at_least:
        chosen, weight, unmet, taken, barred = pending.pop()
        budget.spend(4 + len(unmet))
        unmet = sorted({core & ~barred for core in unmet if not core & taken}, key=int.bit_count)
        if weight >= below or (unmet and not unmet[0]):
            continue
        if not unmet:
            best, below = chosen, weight
            continue
        if unmet[0].bit_count() == 1:
            forced = sum(core for core in unmet if core.bit_count() == 1)
            pending.append(
                (
                    chosen | forced,
                    weight + sum(weights[i] for i in members(forced)),
                    unmet,
                    forced,
                    0,
                )
            )
            continue
        if (nodes := nodes - 1) < 0:
            raise _TooLong
        bound, item = pack(unmet, weights, budget)
        if weight + bound >= below:
            continue
        if item is None:
            item = max(
                members(unmet[0]), key=lambda i: sum(core >> i & 1 for core in unmet) / weights[i]
            )
        pending.append((chosen, weight, unmet, 0, 1 << item))
        pending.append((chosen | 1 << item, weight + weights[item], unmet, 1 << item, 0))
    return best


def _greedy_packing(cores: list[int], weights: list[int], _: Budget) -> tuple[int, None]:
    room, full, bound = weights.copy(), 0, 0
    for core in cores:
        if not core & full:
            items = list(members(core))
            amount = min([room[item] for item in items])
            bound += amount
            for item in items:
                room[item] -= amount
                full |= (not room[item]) << item
    return bound, None


def best_packing(cores: list[int], weights: list[int], budget: Budget) -> tuple[int, int | None]:
    """A lower bound on the weight of a hitting set, and the item that most belongs in one."""
    from representations.exact.highs import fractional_cover

    items = [list(members(core)) for core in cores]
    found = fractional_cover(items, weights, budget)
    if found is None:
        return _greedy_packing(cores, weights, budget)
    shares, amounts = found
    unit, loads, packed = 1 << 30, [0] * len(weights), 0
    for core, amount in zip(items, amounts.tolist(), strict=True):
        whole = max(0, int(amount * unit))
        packed += whole
        for item in core if whole else ():
            loads[item] += whole
    # Whatever rounding has overloaded comes off the bound, so it holds however the floats erred.
    packed -= sum(max(0, load - weight * unit) for load, weight in zip(loads, weights, strict=True))
    return -(-packed // unit), int(shares.argmax())
