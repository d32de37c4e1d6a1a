"""One audit from start to end: choose the search, and report whatever ends it."""

from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction

from axioms.support.errors import InputError
from bayescheck.audit.coarse_search import CoarseSearch
from bayescheck.audit.confirmation import Referee
from bayescheck.audit.fine_search import fine_search
from bayescheck.audit.instances import NARROW, schemas_of
from bayescheck.audit.interview import Interview
from bayescheck.audit.progress import STATED_ODDS, Progress
from bayescheck.audit.prompts import Prompter
from bayescheck.audit.queries import to_family
from bayescheck.audit.redaction import without_secrets
from bayescheck.audit.respondent import OutOfQueries, Respondent
from bayescheck.audit.result import Audit, bet_prices, legend, violation
from bayescheck.audit.wording import FOR_PEOPLE, Wording
from bayescheck.records.audit import INCONCLUSIVE
from bayescheck.records.noise import NOT_REFUTED
from representations.theories.bayes.verdict import VIOLATED

MOSTLY_BLANK = "Most questions got no answer that could be read as a choice."
_LONGEST_CAUSE = 300  # characters of an error, which may hold a whole request


@dataclass(frozen=True)
class AuditOptions:
    """The options of an audit, once read. `has_design` means that there is a story to tell."""

    axiom: str | None
    seed: int
    alpha: Fraction
    margin: Fraction | None = None
    has_design: bool = False
    whole_percent: bool = False
    stated_odds: bool = False
    thorough: bool = False


def run_audit(respondent: Respondent, options: AuditOptions) -> Audit:
    """Whatever is raised on the way carries the audit so far, as `.audit`."""
    schemas = schemas_of(options.axiom)
    if not respondent.scenario.has_news and all(schema.needs_news for schema in schemas):
        raise InputError(f"{options.axiom} is about news, so it needs an event other than Ω.")
    referee, progress = Referee(respondent, options.alpha), Progress()
    try:
        with closing(respondent.caller.loop), suppress(OutOfQueries):
            interview = Interview(respondent, options.margin)
            if options.whole_percent or not fine_search(
                interview, referee, progress, schemas, options.seed, any_axiom=options.axiom is None
            ):
                odds = options.stated_odds and options.axiom is None
                CoarseSearch(
                    referee,
                    progress,
                    schemas,
                    options.seed,
                    stated_odds=odds,
                    thorough=options.thorough,
                ).run()
    except BaseException as error:
        keep_with(error, "audit", _result(referee, progress, options, stopped_by(error)))
        raise
    return _result(referee, progress, options, None)


def keep_with(error: BaseException, name: str, found: object) -> None:
    setattr(error, name, found)
    error.add_note(f"The answers so far are kept in this exception's `.{name}`.")


def stopped_by(error: BaseException) -> str:
    if not isinstance(error, Exception):
        return "It was interrupted."
    cause = " ".join(without_secrets(str(error)).split())[:_LONGEST_CAUSE]
    return f"It was stopped by {type(error).__name__}{': ' * bool(cause)}{cause.rstrip('.')}."


def _result(
    referee: Referee, progress: Progress, options: AuditOptions, stopped: str | None
) -> Audit:
    respondent = referee.respondent
    scenario = respondent.scenario
    prompter = respondent.prompter or Prompter(scenario, Wording(), FOR_PEOPLE)
    found = sorted(progress.confirmed.values(), key=lambda each: each.target == STATED_ODDS)
    if options.axiom == NARROW:
        found = [each._replace(target=NARROW) for each in found]
    answers = dict.fromkeys(answer for each in found for answer in each.answers)
    established = to_family(scenario.design, answers) if found else None

    doubt = progress.doubt
    if respondent.is_mostly_blank:
        doubt = MOSTLY_BLANK
    elif stopped:
        doubt = "The audit did not finish."
    elif not doubt and (untested := [t for t in progress.required if not progress.tests[t]]):
        names = " or ".join(untested).replace("constant_", "constant-").replace("_", " ")
        doubt = f"It answered too few questions to finish a test of {names}."
    news = (2 ** len(s.event) - 2 if s.news is None else len(s.news) for s in scenario.starts)
    return Audit(
        name=respondent.name,
        verdict=VIOLATED if found else INCONCLUSIVE if doubt else NOT_REFUTED,
        p=referee.p,
        confidence=1 - options.alpha,
        violations=tuple(violation(each, prompter) for each in found),
        doubt=None if found else doubt,
        stopped=stopped,
        tests=dict(progress.tests),
        habits=respondent.habits(),
        prices=bet_prices(progress, prompter),
        stories={
            start.name: prompter.story(start) for start in scenario.starts if options.has_design
        },
        queries=respondent.queries,
        max_queries=int(respondent.max_queries),
        attempts=referee.attempts,
        margin=progress.margin,
        seed=options.seed,
        events_tried=len(progress.visited),
        events=len(scenario.starts) + sum(news),
        legend={} if established is None else legend(established, prompter),
        established=established,
        transcript=respondent.transcript,
        resumed=respondent.resumed,
    )
