"""Options that several commands share."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from axioms.support.errors import InputError
from bayescheck.extras import need


def stacked(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
reading = stacked(
    click.option("--by", metavar="COL,COL", help="Group rows by these columns [subject]."),
    click.option(
        "--choices",
        type=click.Choice(["strict", "weak"]),
        help="A chosen act is always strictly better, or only at least as good. By default it is "
        "strictly better, unless the design makes the acts equal.",
    ),
    click.option(
        "--repeats",
        type=click.Choice(["all", "majority"]),
        default="all",
        help="Keep every answer to a repeated question [all], or the commonest.",
    ),
    click.option(
        "--sheet", metavar="NAME", help="The workbook's sheet, or z-Tree's table, to read."
    ),
)
running = stacked(
    click.option(
        "--time-limit",
        type=click.FloatRange(min=0),
        default=60.0,
        metavar="S",
        help="Seconds for each subject [60].",
    ),
    click.option(
        "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use [all, when it pays]."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
sampling = stacked(
    click.option(
        "--samples",
        type=click.IntRange(1, 1_000_000),
        default=1000,
        metavar="N",
        help="Random responders to draw for power [1000].",
    ),
    click.option(
        "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Their seed [0]."
    ),
)


@contextmanager
def cluster(address: str | None) -> Iterator[Any]:
    """A client of the Dask scheduler at this address, if there is one."""
    if address is None:
        yield None
        return
    try:
        client = need("distributed", "dask").Client(address, set_as_default=False)
    except ValueError as error:
        raise InputError(str(error), ("--scheduler",)) from None
    for name in ("distributed", "tornado.application"):  # they log a traceback for each lost task
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with client:
        yield client
