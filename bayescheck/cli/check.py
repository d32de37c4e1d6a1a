"""`bayescheck check`."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from axioms.support.errors import InputError, located
from bayescheck.cli import options
from bayescheck.files.escaping import printable

if TYPE_CHECKING:
    from bayescheck.analysis.result import Result
    from bayescheck.report.sections import Section

# A study exits with the first of these that any subject has.
EXIT_STATUS = {"violated": 1, "undecided": 3, "bayesian-if-null": 4, "bayesian": 0}


@dataclass(frozen=True)
class _Request:
    family: str
    table: str | None
    as_json: bool
    distance: bool
    power: bool
    minimal: bool
    ranges: bool
    range_of: tuple[str, ...]
    implies: tuple[str, ...]
    full: bool
    proof: str | None
    html: str | None
    latex: str | None
    csv: str | None
    by: str | None
    choices: str
    repeats: str
    sheet: str | None
    time_limit: float
    jobs: int | None
    scheduler: str | None
    samples: int
    seed: int

    @property
    def wanted(self) -> list[str]:
        """What to work out for each result, besides what every report needs."""
        asked = {"minimal_conflict": self.minimal, "distance": self.distance, "ranges": self.ranges}
        return [name for name, is_asked in asked.items() if is_asked]


@click.command()
@click.argument("family")
@click.argument("table", required=False)
@options.as_json
@click.option("--distance", is_flag=True, help="Find the fewest answers to drop.")
@click.option("--power", is_flag=True, help="Say how often random answers would pass.")
@click.option("--minimal", is_flag=True, help="Shrink each conflict until all of it is needed.")
@click.option("--ranges", is_flag=True, help="Give ranges for a study's subjects too.")
@click.option(
    "--range",
    "range_of",
    multiple=True,
    metavar='"B | A"',
    help='Give the range of a probability, or of "u(x)".',
)
@click.option(
    "--implies", multiple=True, metavar='"f > g | A"', help="Ask whether the data imply this."
)
@click.option("--full", is_flag=True, help="Print each subject's whole report.")
@click.option("--proof", metavar="FILE", help="Save the evidence for `bayescheck verify`.")
@click.option("--html", metavar="FILE", help="Save the report as one web page.")
@click.option("--latex", metavar="FILE", help="Save the report as LaTeX.")
@click.option("--csv", metavar="FILE", help="Save a table with a row for each subject.")
@options.reading
@options.running
@options.sampling
def check(**arguments: Any) -> None:
    """Check a FAMILY file, or a design with its TABLE of answers.

    Exits 0 if bayesian, 1 if violated, 2 on bad input, 3 if undecided, 4 if bayesian-if-null.
    """
    from bayescheck.files.writing import require_safe_outputs

    request = _Request(**arguments)
    require_safe_outputs(
        [request.family, request.table], [request.proof, request.html, request.latex, request.csv]
    )
    if request.power and request.as_json:
        raise InputError(
            "--json prints only families. For power as JSON, use: bayescheck power --json"
        )
    with options.cluster(request.scheduler) as executor:
        results = (
            _check_family(request) if request.table is None else _check_study(request, executor)
        )
    verdicts = {result.verdict for result in results}
    raise click.exceptions.Exit(
        next(status for name, status in EXIT_STATUS.items() if name in verdicts)
    )


def _check_family(request: _Request) -> list["Result"]:
    import bayescheck
    from bayescheck.report.outline import result_outline

    if request.by or request.sheet or request.choices != "strict" or request.repeats != "all":
        raise InputError("--by, --choices, --repeats and --sheet need a table of answers.")
    result = bayescheck.check(bayescheck.load(request.family), request.time_limit)
    result.work_out([*request.wanted, "fails_at", "bayes_rule", "ranges"])
    more = _print_result(request, result)
    if request.power:
        from bayescheck.report.study_outline import power_section

        found = bayescheck.power(
            result.family,
            request.samples,
            request.seed,
            time_limit=request.time_limit,
            jobs=request.jobs,
        )
        more.append(power_section(found))
        _echo_sections(more[-1:], after=True)
    _save_data(request, [result])
    if request.html or request.latex:
        _save_pages(request, result_outline(result, worked=True) + more, [result], None)
    return [result]


def _check_study(request: _Request, executor: Any) -> list["Result"]:
    import bayescheck
    from bayescheck.report.outline import result_outline
    from bayescheck.report.study_outline import power_section, study_outline, subject_line
    from bayescheck.study.running import EVERYTHING, SUMMARY

    study = bayescheck.load_study(
        request.family,
        request.table,
        request.by,
        request.choices,
        request.repeats,
        sheet=request.sheet,
    )
    with located(str(request.table)):
        checked = bayescheck.check_study(
            study,
            request.time_limit,
            request.distance or bool(request.html),
            request.jobs,
            executor,
        )
    is_alone = len(study) == 1 and not request.as_json
    in_full = (
        request.as_json or request.full or is_alone or bool(request.range_of or request.implies)
    )
    details = EVERYTHING if in_full or request.proof else SUMMARY
    results: list[Result] = []
    try:
        for result in _with_progress(
            checked.stream([*request.wanted, *details, *["ranges"] * is_alone]), len(study)
        ):
            results.append(result)
            if in_full:
                _print_result(request, result)
            else:
                click.echo(printable(subject_line(result)))
    except KeyboardInterrupt:
        _save_data(request, results)
        raise
    _save_data(request, results)
    if request.as_json and study.unanswered:
        click.echo(f"No verdict for {len(study.unanswered):,} with no answer to check.", err=True)
    if request.as_json and not (request.html or request.latex):
        return results

    notes = [
        "A chosen act is at least as good as the rest."
        if request.choices == "weak"
        else "A chosen act is strictly better than the rest."
    ]
    notes += ["Of repeated answers, only the commonest is kept."] * (request.repeats == "majority")
    sections, where = (
        study_outline(study, results, notes),
        {"jobs": request.jobs, "executor": executor},
    )
    power = []
    if request.power:
        found = bayescheck.power(
            checked, request.samples, request.seed, time_limit=request.time_limit, **where
        )
        power = [power_section(found)]
    if not request.as_json:
        _echo_sections(sections + power, after=True)
    random = None
    if len(results) == 1:
        sections = result_outline(results[0], worked=True)
    elif request.html:
        # Random answers are far from Bayesian, where exact distances are dear.
        random = bayescheck.power(checked, 100, request.seed, distance=True, time_limit=1, **where)
    _save_pages(request, sections + power, results, random)
    return results


def _print_result(request: _Request, result: "Result") -> list["Section"]:
    """Print one result. Returns the sections that answer the user's own questions."""
    from bayescheck.report.outline import result_outline
    from bayescheck.report.queries import Queries

    queries = Queries.ask(result, request.range_of, request.implies, request.time_limit)
    answers = queries.sections()
    if request.as_json:
        click.echo(json.dumps(result.to_dict() | queries.data()))
    else:
        _echo_sections(result_outline(result) + answers, after=bool(result.group))
    return answers


def _echo_sections(sections: list["Section"], after: bool) -> None:
    from bayescheck.report.text import outline_text

    click.echo("\n" * after + outline_text(sections))


def _with_progress(results: Iterator["Result"], count: int) -> Iterator["Result"]:
    if not sys.stderr.isatty():
        yield from results
        return
    from tqdm import tqdm

    with tqdm(total=count, unit=" families", leave=False) as bar:
        for result in results:
            bar.update()
            with tqdm.external_write_mode() if sys.stdout.isatty() else nullcontext():
                yield result


def _save_data(request: _Request, results: list["Result"]) -> None:
    import bayescheck
    from bayescheck.files.writing import write_file
    from bayescheck.report.subject_table import tidy_csv

    if request.csv and results:
        write_file(request.csv, tidy_csv(results))
    if request.proof and results:
        bayescheck.save_proof(results if request.table else results[0], request.proof)


def _save_pages(
    request: _Request, sections: list["Section"], results: list["Result"], power: Any
) -> None:
    from bayescheck.files.writing import write_file

    if request.html:
        from bayescheck.report.page import page

        write_file(
            request.html, page(Path(request.table or request.family).name, sections, results, power)
        )
    if request.latex:
        from bayescheck.report.latex import outline_latex

        write_file(request.latex, outline_latex(sections))
