"""Check every subject of a study, on as many cores as pay, and give the results in order."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from axioms.support.errors import InputError
from bayescheck.analysis.check import TIME_LIMIT, seconds
from bayescheck.analysis.result import Result
from bayescheck.study.pooling import Pool
from bayescheck.study.workers import Job, cores, on_cores, on_executor, work_on
from bayescheck.subjects.study import Study
from representations.diagnostics.distance import Distance
from representations.exact.budget import Budget
from representations.theories.bayes.verdict import BAYESIAN

if TYPE_CHECKING:
    import pandas as pd

    from bayescheck.report.sections import Section
    from bayescheck.study.power import Power
    from bayescheck.study.summary import Summary

SUMMARY = ("axioms", "fails_at", "other_prior", "slack")
EVERYTHING = (*SUMMARY, "conflict", "representation", "bayes_rule", "updating")
_WORTH_WORKERS = 2.5  # seconds of work left; starting them takes about one


class Results(Sequence[Result]):
    """A study's results, in order of first appearance. Each is worked out when first reached."""

    def __init__(
        self,
        study: Study,
        time_limit: float,
        wanted: tuple[str, ...],
        jobs: int | None,
        executor: Any,
    ) -> None:
        self.study, self.wanted, self.jobs, self.executor = study, wanted, jobs, executor
        shared: dict[Any, dict[str, Any]] = {}
        self._known = [
            shared.setdefault((id(s.book), s.codes.tobytes()), {"seconds": time_limit})
            for s in study.subjects
        ]
        self._results: list[Result] = []
        self._pending: Iterator[Result] | None = None
        self._pool = Pool.of(study.subjects)
        for known, verdict in zip(
            self._known, self._pool.verdicts_by_ranking() if self._pool else (), strict=False
        ):
            known["verdict"] = verdict
            if verdict == BAYESIAN and wanted:
                known.update(distance=Distance(0, 0, []), done=wanted)

    def __len__(self) -> int:
        return len(self.study)

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        if isinstance(places, range):
            return [self[place] for place in places]
        if places >= len(self._results):
            # An interrupt ends the stream, so it is kept only once it has delivered.
            pending, self._pending = self._pending or self.stream(start=len(self._results)), None
            while places >= len(self._results):
                self._results.append(next(pending))
            self._pending = pending if len(self._results) < len(self) else None
        return self._results[places]

    def stream(self, wanted: Iterable[str] = (), start: int = 0) -> Iterator[Result]:
        """The results in order, with these of their attributes already worked out."""
        wanted = (*self.wanted, *wanted)
        jobs = list(zip(self.study.subjects[start:], self._known[start:], strict=True))
        todo: dict[int, Job] = {}
        for job in jobs:
            if not _is_done(job[1], wanted):
                todo.setdefault(id(job[1]), job)
        finished = self._work(list(todo.values()), wanted)
        try:
            for subject, known in jobs:
                if todo.pop(id(known), None):
                    next(finished)
                yield Result(known["verdict"], subject, known)
        finally:
            finished.close()

    def summary(self) -> "Summary":
        """Counts by verdict, by `fails_at` and by axiom."""
        from bayescheck.study.summary import summarise

        return summarise(self.study, list(self.stream(SUMMARY)))

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame with a row for each subject."""
        import pandas as pd

        from bayescheck.report.subject_table import tidy_row

        return pd.DataFrame([tidy_row(result) for result in self.stream(SUMMARY)])

    def to_csv(self, path: Any) -> None:
        """Write the same table as CSV."""
        from bayescheck.files.writing import write_file
        from bayescheck.report.subject_table import tidy_csv

        write_file(path, tidy_csv(list(self.stream(SUMMARY))))

    def to_html(self, title: str | None = "Study", power: "Power | None" = None) -> str:
        """The summary and a table of subjects as one web page, or with no title as a fragment."""
        from bayescheck.report.page import page

        return page(title, self._outline(power), list(self), power)

    def to_latex(self, power: "Power | None" = None) -> str:
        """The summary as LaTeX that needs no package."""
        from bayescheck.report.latex import outline_latex

        return outline_latex(self._outline(power))

    def _repr_html_(self) -> str:
        return self.to_html(None)

    def __str__(self) -> str:
        from bayescheck.report.text import outline_text

        return outline_text(self._outline(None))

    def _outline(self, power: "Power | None") -> "list[Section]":
        from bayescheck.report.study_outline import power_section, study_outline

        sections = study_outline(self.study, list(self.stream(SUMMARY)))
        return sections if power is None else [*sections, power_section(power)]

    def __repr__(self) -> str:
        return f"<Results for {len(self)} families>"

    def _work(self, todo: list[Job], wanted: tuple[str, ...]) -> Generator[None, None, None]:
        """Do the jobs in order, pausing after each: here, until workers would pay."""
        if self.executor is not None:
            yield from on_executor(todo, wanted, self.executor)
            return
        spent = 0.0
        for done, (subject, known) in enumerate(todo):
            left = len(todo) - done
            is_long = spent > 0.3 and spent / done * left > _WORTH_WORKERS
            if (is_long or self.jobs) and left > 1 and cores(self.jobs) > 1:
                yield from on_cores(todo[done:], wanted, cores(self.jobs))
                return
            started = time.monotonic()
            if not wanted and self._pool and self._pool.is_small:
                known["verdict"] = self._pool.verdict(subject, Budget(known["seconds"]))
                known["seconds"] -= time.monotonic() - started
            else:
                work_on([(subject, known)], wanted)
            spent += time.monotonic() - started
            yield


def check_study(
    study: Study,
    time_limit: float | None = TIME_LIMIT,
    distance: bool = False,
    jobs: int | None = None,
    executor: Any = None,
) -> Results:
    """Check each subject, with `time_limit` seconds for each, and find distances if asked.

    All cores are used once that pays, or `jobs` of them from the start. An `executor`, such as a
    Dask client, does the work instead.
    """
    if not isinstance(study, Study):
        raise TypeError(
            "check_study takes a Study. Make one with bayescheck.load_study(design, table)."
        )
    if not len(study):
        raise InputError(
            "there are no comparisons: every answer is blank, or lost to a drawn vote."
        )
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be 1 or more.")
    return Results(study, seconds(time_limit), ("distance",) if distance else (), jobs, executor)


def _is_done(known: dict[str, Any], wanted: tuple[str, ...]) -> bool:
    return "verdict" in known and all(name in known.get("done", ()) for name in wanted)
