"""`bayescheck power`."""

import json
from typing import Any

import click

from bayescheck.cli import options


@click.command()
@click.argument("design")
@click.argument("table", required=False)
@options.as_json
@click.option("--ties", is_flag=True, help='Let random responders say "indifferent" too.')
@options.sampling
@options.reading
@options.running
def power(
    design: str,
    table: str | None,
    as_json: bool,
    ties: bool,
    samples: int,
    seed: int,
    time_limit: float,
    jobs: int | None,
    scheduler: str | None,
    **reading: Any,
) -> None:
    """Say how often random answers would pass, before or after an experiment is run.

    The questions are the TABLE's, answered or not; else the DESIGN's [questions]; else the pairs
    in its comparisons.
    """
    import bayescheck
    from axioms.support.errors import located
    from bayescheck.files.families import read_design_file
    from bayescheck.report.data import power_data
    from bayescheck.report.study_outline import power_section
    from bayescheck.report.text import outline_text

    with located(design):
        is_study = table is not None or "questions" in read_design_file(design)
    subjects = (
        bayescheck.load_study(design, table, **reading) if is_study else bayescheck.load(design)
    )
    with options.cluster(scheduler) as executor:
        found = bayescheck.power(subjects, samples, seed, ties, False, time_limit, jobs, executor)
    click.echo(json.dumps(power_data(found)) if as_json else outline_text([power_section(found)]))
