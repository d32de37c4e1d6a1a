"""`bayescheck questions`."""

from pathlib import Path
from typing import Any

import click

from axioms.support.errors import InputError
from bayescheck.files.escaping import csv_text, printable

news = click.option(
    "--news", multiple=True, metavar="EVENT", help="An event that can be told [the design's own]."
)
wording = click.option("--wording", metavar="FILE", help="Your own words for the questions.")


@click.command()
@click.argument("design")
@click.option("-o", "--output", metavar="FILE", help="Write the table here, not to the screen.")
@click.option("--seed", type=int, default=0, metavar="N", help="Chooses the questions [0].")
@click.option("--rounds", type=int, default=4, metavar="N", help="Tests of each axiom [4].")
@click.option("--repeats", type=int, default=1, metavar="N", help="Ask each question N times [1].")
@click.option("--both-orders", is_flag=True, help="Ask each again with its sides swapped.")
@news
@wording
@click.option("--force", is_flag=True, help="Replace FILE, and any answers in it.")
def questions(
    design: str, output: str | None, force: bool, news: tuple[str, ...], **options: Any
) -> None:
    """Write a table of questions that tests every axiom on a DESIGN's states and outcomes.

    Fill in its `choice` column with left, right or indifferent, and give the design and the table
    to `bayescheck check`.
    """
    import bayescheck
    from bayescheck.files.disk import read_bytes
    from bayescheck.files.writing import require_safe_outputs, write_file

    require_safe_outputs([design, options["wording"]], [output])
    rows = bayescheck.questions(design, events=news or None, **options)
    table = csv_text([rows[0].keys(), *(row.values() for row in rows)]).encode()
    if output is None:
        click.echo(table, nl=False)
    elif force or not Path(output).is_file() or read_bytes(output) in (table, b""):
        write_file(output, table)
        click.echo(printable(f"Wrote {len(rows):,} questions to {output}."), err=True)
    else:
        cause = "it exists, and may hold answers. Choose another name, or add --force."
        raise InputError(cause, (output,))
    try:
        bayescheck.load_study(design, rows[:1])
    except InputError as error:
        warning = f"Warning: as the design stands, `check` will not read the answers. {error}"
        click.echo(printable(warning), err=True)
