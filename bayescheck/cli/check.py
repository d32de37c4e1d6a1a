"""`bayescheck check`."""

import json

import click

EXIT_STATUS = {"violated": 1, "undecided": 3, "bayesian-if-null": 4, "bayesian": 0}


@click.command()
@click.argument("family")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each family.")
@click.option(
    "--time-limit", type=float, default=60.0, metavar="S", help="Seconds for each subject [60]."
)
def check(family: str, as_json: bool, time_limit: float) -> None:
    """Check a FAMILY file."""
    import bayescheck

    result = bayescheck.check(bayescheck.load(family), time_limit)
    click.echo(json.dumps(result.to_dict()) if as_json else str(result))
    raise click.exceptions.Exit(EXIT_STATUS[result.verdict])
