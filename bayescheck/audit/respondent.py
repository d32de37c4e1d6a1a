"""Put questions to an agent, up to a limit, and keep every answer."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from random import Random
from typing import Any

import numpy as np

from axioms.support.errors import InputError, quoted
from bayescheck.audit.calling import Caller
from bayescheck.audit.prompts import Prompter
from bayescheck.audit.queries import Query
from bayescheck.audit.redaction import without_secrets
from bayescheck.audit.replies import read_choice
from bayescheck.audit.scenario import Scenario
from bayescheck.audit.transcript import Call, Transcript, TranscriptFile
from bayescheck.files.disk import FilePath
from bayescheck.records.audit import Habits
from representations.inference.sequential import fair_coin_p


class OutOfQueries(Exception):
    """The next questions would pass the limit."""


class Respondent:
    """With a `prompter` the agent takes a question's text and replies in text."""

    def __init__(
        self,
        agent: Callable[..., Any],
        scenario: Scenario,
        seed: int,
        max_queries: float = math.inf,
        *,
        name: str = "agent",
        prompter: Prompter | None = None,
        transcript: FilePath | None = None,
        batch_size: int | None = None,
        concurrency: int | None = None,
        on_answer: Callable[[int], object] | None = None,
    ) -> None:
        self.scenario, self.max_queries, self.name = scenario, max_queries, name
        self.prompter, self.on_answer = prompter, on_answer
        self.caller = Caller(
            agent,
            scenario.design,
            self._receive,
            reads=prompter is not None,
            batch_size=batch_size,
            concurrency=concurrency,
        )
        self.file = None if transcript is None else TranscriptFile(transcript, scenario, name)
        self.calls: list[Call] = []
        self.resumed = 0
        self._serials = count(1 + (self.file.last_serial if self.file else 0))
        # Not `Random(seed)`, from which a simulated agent may well draw its own slips.
        self._coin = Random(f"sides {seed}")

    @property
    def queries(self) -> int:
        return len(self.calls)

    @property
    def transcript(self) -> Transcript:
        return Transcript(tuple(self.calls), self.scenario, self.name)

    @property
    def is_mostly_blank(self) -> bool:
        return 2 * sum(call.sign is None for call in self.calls) > self.queries

    @contextmanager
    def reserving(self, queries: int) -> Iterator[None]:
        self.max_queries -= queries
        try:
            yield
        finally:
            self.max_queries += queries

    def ask(self, queries: Sequence[Query], stage: str, is_fair: bool = False) -> list[int | None]:
        """1 for the left act, -1 for the right, 0 for a tie, and None where the agent declines."""
        self.caller.loop.require_wanted()
        first = self.queries
        if first + len(queries) > self.max_queries:
            raise OutOfQueries
        fresh = []
        for number, query in enumerate(queries, first + 1):
            call = Call(
                number, stage, query, is_fair, self.prompter(query) if self.prompter else ""
            )
            if recalled := self.file and self.file.recall(call):
                self.resumed += 1
                self._keep(recalled)
            else:
                fresh.append(call._replace(serial=next(self._serials)))
        self.caller.put(fresh)
        self.calls[first:] = sorted(self.calls[first:], key=lambda call: call.number)
        return [call.sign for call in self.calls[first:]]

    def ask_fairly(self, queries: Sequence[Query], stage: str) -> list[int | None]:
        """As `ask`, but a coin decides which act is shown on which side."""
        turns = [self._coin.choice([1, -1]) for _ in queries]
        shown = [q if turn > 0 else q.swapped() for q, turn in zip(queries, turns, strict=True)]
        signs = self.ask(shown, stage, is_fair=True)
        return [sign and sign * turn for sign, turn in zip(signs, turns, strict=True)]

    def habits(self) -> Habits:
        """Only calls whose sides a coin set can show a lean. They hold all the repeats too."""
        fair = [call for call in self.calls if call.is_fair and call.sign is not None]
        sides = Counter(call.sign for call in fair)
        alike = Counter(
            (frozenset(query[:2]), query.event, query[sign < 0] if sign else None)
            for query, sign in ((call.query, call.sign) for call in fair)
        )
        asked: Counter[Any] = Counter()
        for key, times in alike.items():
            asked[key[:2]] += times
        return Habits(
            sum(call.sign is None for call in self.calls),
            sides[1],
            sides[-1],
            fair_coin_p(sides[1], sides[-1]),
            *(sum(math.comb(n, 2) for n in each.values()) for each in (asked, alike)),
        )

    def _receive(self, call: Call, answer: Any) -> None:
        if answer is not None and self.prompter:
            if not isinstance(answer, str):
                raise InputError(f"the model replied {quoted(repr(answer))}, which is not text.")
            call = call._replace(sign=read_choice(answer), reply=without_secrets(answer))
        elif answer is not None:
            call = call._replace(sign=_sign(answer))
        if self.file:
            self.file.add(call)
        self._keep(call)

    def _keep(self, call: Call) -> None:
        self.calls.append(call)
        if self.on_answer:
            self.on_answer(self.queries)


def _sign(answer: Any) -> int:
    if not isinstance(answer, bool | np.bool_ | str):
        for sign, holds in ((0, answer == 0), (1, answer > 0), (-1, answer < 0)):
            if holds:
                return sign
    raise InputError(
        f"the agent answered {answer!r}. It should answer with a number: positive for f, negative "
        "for g, and 0 for a tie; or None to decline. For replies in words, use audit_model."
    )
