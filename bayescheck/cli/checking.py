"""`bayescheck check`: the run, from files to printed and saved reports."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import click

from axioms.support.errors import InputError, located
from bayescheck.analysis.check import check
from bayescheck.analysis.clock import Clock
from bayescheck.analysis.queries import require_answerable
from bayescheck.analysis.request import Request
from bayescheck.analysis.result import Result
from bayescheck.cli import options
from bayescheck.files.escaping import printable
from bayescheck.files.families import load
from bayescheck.files.proofs import save_proof
from bayescheck.files.studies import load_study
from bayescheck.files.writing import require_safe_outputs, write_file
from bayescheck.records.power import Power
from bayescheck.records.subject import Record
from bayescheck.records.treatments import Treatments
from bayescheck.report.answers import answers_csv
from bayescheck.report.data import record_data
from bayescheck.report.latex import outline_latex
from bayescheck.report.outline import result_outline
from bayescheck.report.sections import Section
from bayescheck.report.study_outline import power_section, study_outline, subject_line
from bayescheck.report.subject_table import subject_csv
from bayescheck.report.text import outline_text
from bayescheck.report.treatments import treatment_data
from bayescheck.study.answers import answers_of
from bayescheck.study.power import power
from bayescheck.study.running import Results
from bayescheck.study.treatments import compare_arms
from bayescheck.subjects.arms import Arms


@dataclass(frozen=True)
class Checking:
    """The command's arguments. `reading` has those that go to `load_study`."""

    family: str
    tables: tuple[str, ...]
    request: Request
    reading: dict[str, Any]
    as_json: bool
    power: bool
    full: bool
    proof: str | None
    html: str | None
    latex: str | None
    csv: str | None
    answers: str | None
    time_limit: float
    jobs: int | None
    scheduler: str | None
    samples: int
    seed: int

    @classmethod
    def of(cls, arguments: dict[str, Any]) -> "Checking":
        def taken(record: Any) -> dict[str, Any]:
            return {f.name: arguments.pop(f.name) for f in fields(record) if f.name in arguments}

        arguments["distance"] |= bool(arguments["compare"] or arguments["answers"])
        return cls(request=Request.of(**taken(Request)), **taken(cls), reading=arguments)

    def run(self) -> set[str]:
        """Returns the verdicts that occur."""
        outputs = [self.proof, self.html, self.latex, self.csv, self.answers]
        require_safe_outputs([self.family, *self.tables], outputs)
        if self.power and self.as_json:
            raise InputError(
                "--json prints only families. For power as JSON, use: bayescheck power --json"
            )
        with options.cluster(self.scheduler) as executor:
            return self._check_study(executor) if self.tables else self._check_family(executor)

    def _check_family(self, executor: Any) -> set[str]:
        for name, value in self.reading.items():
            if value not in (None, {"repeats": "all", "choices": "strict"}.get(name)):
                raise InputError(f"--{name} needs a table of answers.")
        family = load(self.family)
        require_answerable(family.design, self.request.range_of, self.request.implies)
        result = check(family, self.time_limit)
        result.request = replace(self.request, ranges=True)
        record = result.full_record()
        self._save_data([result])
        self._print(result)
        more = [power_section(self._power(family, executor))] if self.power else []
        _echo(more, after=True)
        if self.html or self.latex:
            self._save_pages(result_outline(record, worked=True) + more, [record], None)
        return {result.verdict}

    def _check_study(self, executor: Any) -> set[str]:
        table = self.tables[0] if len(self.tables) == 1 else list(self.tables)
        study = load_study(self.family, table, **self.reading)
        request, is_alone = self.request, len(study) == 1 and not self.as_json
        column, distance = self.reading["compare"], request.distance or bool(self.html)
        request = replace(request, distance=distance, ranges=request.ranges or is_alone)
        request = replace(request, rough_distances=not self.as_json)
        clock, has_queries = Clock(self.time_limit), bool(request.range_of or request.implies)
        with located(self.tables[0]):
            results = Results(study, request, clock, self.jobs, executor)
            arms = Arms.of(study, column) if column else None
        for design in dict.fromkeys(subject.design for subject in study) if has_queries else ():
            require_answerable(design, request.range_of, request.implies)
        verdicts = self._print_subjects(
            results, self.as_json or self.full or is_alone or has_queries
        )
        for note in study.reading.notes if self.as_json else ():
            click.echo(printable(note), err=True)
        if self.as_json and (count := len(study.unanswered)):
            click.echo(f"No verdict for {count:,} with no answer to check.", err=True)
        treatments = arms and compare_arms(arms, [r.record() for r in results], self.seed)
        if self.as_json and treatments:
            click.echo(json.dumps({"compare": treatment_data(treatments)}))
        if not self.as_json or self.html or self.latex:
            self._summarise(results, treatments, executor)
        return verdicts

    def _print_subjects(self, results: Results, in_full: bool) -> set[str]:
        """Those who are finished get saved, whatever ends the run."""
        task = Result.full_record if in_full or self.proof else Result.record
        try:
            with closing(results.run(task)) as stream:
                for result in _with_progress(stream, len(results)):
                    if in_full:
                        self._print(result)
                    else:
                        click.echo(printable(subject_line(result.record())))
        finally:
            finished = results.finished(task)
            self._save_data(finished)
            if 0 < len(finished) < len(results) and (self.csv or self.proof or self.answers):
                click.echo(f"Saved the {len(finished):,} finished, of {len(results):,}.", err=True)
        return {result.verdict for result in finished}

    def _summarise(self, results: Results, treatments: Treatments | None, executor: Any) -> None:
        record = results.record(self._power(results, executor) if self.power else None)
        record = replace(record, treatments=treatments)
        sections, records, random = study_outline(record), record.subjects, None
        if not self.as_json:
            _echo(sections, after=True)
        if len(results) == 1 and (self.html or self.latex):
            records = [alone := results[0].full_record(ranges=True)]
            sections = result_outline(alone, worked=True) + sections[-1:] * self.power
        elif self.html:
            random = power(
                results,
                100,
                self.seed,
                False,
                True,
                self.time_limit,
                self.jobs,
                executor,
                theories=(),
            )
        self._save_pages(sections, records, random)

    def _power(self, subjects: Any, executor: Any) -> Power:
        where = {"time_limit": self.time_limit, "jobs": self.jobs, "executor": executor}
        return power(subjects, self.samples, self.seed, **where, theories=self.request.theories)

    def _print(self, result: Result) -> None:
        record = result.full_record()
        if self.as_json:
            click.echo(json.dumps(record_data(record)))
        else:
            _echo(result_outline(record), after=bool(record.group))

    def _save_data(self, results: list[Result]) -> None:
        if self.csv and results:
            write_file(self.csv, subject_csv([result.record() for result in results]))
        if self.proof and results:
            save_proof(results if self.tables else results[0], self.proof)
        if self.answers and results:
            records = [result.record() for result in results]
            answers = answers_of([r.subject for r in records], [r.distance for r in records])
            write_file(self.answers, answers_csv(list(records[0].group), answers))

    def _save_pages(
        self, sections: list[Section], records: Sequence[Record], random: Power | None
    ) -> None:
        if self.html:
            from bayescheck.report.page import page

            title = Path((*self.tables, self.family)[0]).name
            write_file(self.html, page(title, sections, records, random))
        if self.latex:
            write_file(self.latex, outline_latex(sections))


def _echo(sections: list[Section], after: bool) -> None:
    if sections:
        click.echo("\n" * after + outline_text(sections))


def _with_progress(results: Iterator[Result], count: int) -> Iterator[Result]:
    if not sys.stderr.isatty():
        yield from results
        return
    from tqdm import tqdm

    with tqdm(total=count, unit=" families", leave=False) as bar:
        for result in results:
            bar.update()
            with tqdm.external_write_mode() if sys.stdout.isatty() else nullcontext():
                yield result
