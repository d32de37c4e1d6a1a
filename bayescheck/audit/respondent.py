"""Call an agent within a budget, however it takes its questions, and keep every answer."""

import asyncio
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import isawaitable, iscoroutinefunction
from random import Random
from typing import Any

import numpy as np

from axioms.support.errors import InputError, quoted
from axioms.support.numbers import whole_number
from bayescheck.audit.loops import Loop
from bayescheck.audit.prompts import Prompter, read_choice
from bayescheck.audit.scenario import Scenario
from bayescheck.audit.table import Call, Transcript, TranscriptFile
from bayescheck.audit.transcript import Query, event_text
from bayescheck.files.disk import FilePath
from bayescheck.records.audit import Habits
from representations.inference.sequential import fair_coin_p

CONCURRENCY = 8  # calls in flight to an async agent, which few providers' limits forbid
# The number of the call in hand. A cache that keys on it cannot pass off an old answer as fresh.
CALL_NUMBER: ContextVar[int] = ContextVar("call number", default=0)
_SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8  # anything shorter is a placeholder, and may be an ordinary word


class OutOfQueries(Exception):
    """The budget is spent."""


class Respondent:
    """With a `prompter` the agent takes a question's text and replies in text.

    With a `batch_size` it takes a list of questions and returns a list.
    """

    def __init__(
        self,
        agent: Callable[..., Any],
        scenario: Scenario,
        seed: int,
        budget: float = math.inf,
        *,
        name: str = "agent",
        prompter: Prompter | None = None,
        transcript: FilePath | None = None,
        batch_size: int | None = None,
        concurrency: int | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        if not callable(agent):
            raise InputError("the agent should be a function compare(f, g, event).")
        self.agent, self.scenario, self.budget, self.name = agent, scenario, budget, name
        self.prompter, self.progress = prompter, progress
        self.batch_size, self.concurrency = (
            None if value is None else whole_number(option, value, 1)
            for option, value in (("batch_size", batch_size), ("concurrency", concurrency))
        )
        self.file = None if transcript is None else TranscriptFile(transcript, scenario, name)
        self.calls: list[Call] = []
        self.resumed = 0
        self.loop, self._is_async = Loop(), iscoroutinefunction(agent)
        # Not `Random(seed)`, from which a simulated agent may well draw its own slips.
        self._coin = Random(f"sides {seed}")

    @property
    def queries(self) -> int:
        return len(self.calls)

    @property
    def transcript(self) -> Transcript:
        return Transcript(tuple(self.calls), self.scenario, self.name)

    @contextmanager
    def reserving(self, queries: int) -> Iterator[None]:
        self.budget -= queries
        try:
            yield
        finally:
            self.budget += queries

    def ask(self, queries: Sequence[Query], stage: str, is_fair: bool = False) -> list[int | None]:
        """1 for the left act, -1 for the right, 0 for a tie, and None where the agent declines."""
        self.loop.require_wanted()
        first = self.queries
        if first + len(queries) > self.budget:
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
                fresh.append(call)
        size = self.batch_size or 1
        self._put([fresh[start : start + size] for start in range(0, len(fresh), size)])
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

    def _put(self, batches: list[list[Call]]) -> None:
        waiting, begun = iter(batches), None
        if not self._is_async and (self.concurrency or 1) == 1:
            for batch in waiting:
                with self._explained(batch):
                    answer = self._call(batch)
                    if isawaitable(answer):  # only calling it shows that a lambda is async
                        self._is_async, begun = True, (batch, answer)
                        break
                    self._read(batch, answer)
            if begun is None:
                return
        if batches and (errors := self.loop.run(self._put_together(waiting, begun))):
            raise errors[0]
        self.loop.require_wanted()

    async def _put_together(self, waiting: Iterator[list[Call]], begun: Any) -> list[BaseException]:
        """After a failure no call is begun, but those in flight are paid for, and so are kept."""
        errors: list[BaseException] = []

        async def finish(batch: list[Call], answer: Any = None) -> None:
            try:
                with self._explained(batch):
                    if answer is None and self._is_async:
                        answer = self._call(batch)
                    elif answer is None:
                        answer = await asyncio.to_thread(self._call, batch)
                    self._read(batch, await answer if isawaitable(answer) else answer)
            except (Exception, KeyboardInterrupt, SystemExit) as error:
                errors.append(error)

        async def work(begun: Any) -> None:
            if begun:
                await finish(*begun)
            while not (errors or self.loop.cancelled.is_set()) and (batch := next(waiting, None)):
                await finish(batch)

        await asyncio.gather(*map(work, [begun, *[None] * ((self.concurrency or CONCURRENCY) - 1)]))
        return errors

    def _call(self, batch: list[Call]) -> Any:
        CALL_NUMBER.set(batch[0].number)
        if self.batch_size:
            return self.agent([call.question if self.prompter else call.query for call in batch])
        return self.agent(batch[0].question) if self.prompter else self.agent(*batch[0].query)

    def _read(self, batch: list[Call], answer: Any) -> None:
        answers = answer if self.batch_size else [answer]
        if (
            isinstance(answers, str)
            or not hasattr(answers, "__len__")
            or len(answers) != len(batch)
        ):
            raise InputError(f"a batch of {len(batch)} questions needs a list of as many answers.")
        for call, each in zip(batch, answers, strict=True):
            if each is not None and self.prompter:
                if not isinstance(each, str):
                    raise InputError(f"the model replied {quoted(repr(each))}, which is not text.")
                call = call._replace(sign=read_choice(each), reply=without_secrets(each))
            elif each is not None:
                call = call._replace(sign=_sign(each))
            if self.file:
                self.file.add(call)
            self._keep(call)

    def _keep(self, call: Call) -> None:
        self.calls.append(call)
        if self.progress:
            self.progress(self.queries)

    @contextmanager
    def _explained(self, batch: list[Call]) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.prompter is None and self.batch_size is None:
                left, right, event = batch[0].query
                given = event_text(self.scenario.design, event)
                error.add_note(
                    f"The agent was asked to compare {left} with {right}, given {given}."
                )
                if isinstance(error, TypeError):
                    error.add_note(
                        "An agent is compare(f, g, event). by_value adapts value(f, event)."
                    )
                if isinstance(error, ZeroDivisionError):
                    error.add_note(
                        "A null event needs a belief too, unless `events` leaves it out."
                    )
            raise


def without_secrets(text: str) -> str:
    """The text less any key from the environment, which a server may echo in a reply or error."""
    secrets = (value.strip() for name, value in os.environ.items() if _SECRET.search(name))
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[secret]")
    return re.sub(r"(?<=://)[^/@\s]+@", "[secret]@", text)


def _sign(answer: Any) -> int:
    if not isinstance(answer, bool | np.bool_ | str):
        for sign, holds in ((0, answer == 0), (1, answer > 0), (-1, answer < 0)):
            if holds:
                return sign
    raise InputError(
        f"the agent answered {answer!r}. It should answer with a number: positive for f, negative "
        "for g, and 0 for a tie; or None to decline. For replies in words, use audit_model."
    )
