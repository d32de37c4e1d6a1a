"""Call an agent however it takes its questions: one by one, in batches, in threads or async."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import isawaitable, iscoroutinefunction
from typing import Any

from axioms.preferences.design import Design
from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from bayescheck.audit.event_loop import EventLoop
from bayescheck.audit.queries import event_text
from bayescheck.audit.transcript import Call

CONCURRENCY = 8  # calls in flight to an async agent, which few providers' limits forbid
# The serial number of the call in hand. A cache that keys on it cannot repeat an answer.
SERIAL: ContextVar[int] = ContextVar("call number", default=0)


class Caller:
    """Each answer goes to `receive` as it comes. An agent that `reads` takes a question's text.

    With a `batch_size` the agent takes a list of questions and returns a list.
    """

    def __init__(
        self,
        agent: Callable[..., Any],
        design: Design,
        receive: Callable[[Call, Any], None],
        *,
        reads: bool,
        batch_size: int | None,
        concurrency: int | None,
    ) -> None:
        if not callable(agent):
            raise InputError("the agent should be a function compare(f, g, event).")
        self.agent, self.design, self.receive, self.reads = agent, design, receive, reads
        self.batch_size, self.concurrency = (
            None if value is None else whole_number(option, value, 1)
            for option, value in (("batch_size", batch_size), ("concurrency", concurrency))
        )
        self.loop, self._is_async = EventLoop(), iscoroutinefunction(agent)

    def put(self, calls: list[Call]) -> None:
        size = self.batch_size or 1
        batches = [calls[start : start + size] for start in range(0, len(calls), size)]
        waiting, begun = iter(batches), None
        if not self._is_async and (self.concurrency or 1) == 1:
            for batch in waiting:
                with self._explained(batch):
                    answer = self._call(batch)
                    if isawaitable(answer):  # only calling it shows that a lambda is async
                        self._is_async, begun = True, (batch, answer)
                        break
                    self._deliver(batch, answer)
            if begun is None:
                return
        if batches and (errors := self.loop.run(self._put_batches(waiting, begun))):
            raise errors[0]
        self.loop.require_wanted()

    async def _put_batches(self, waiting: Iterator[list[Call]], begun: Any) -> list[BaseException]:
        """After a failure no call is begun, but those in flight are paid for, and so are kept."""
        errors: list[BaseException] = []

        async def finish(batch: list[Call], answer: Any = None) -> None:
            try:
                with self._explained(batch):
                    if answer is None and self._is_async:
                        answer = self._call(batch)
                    elif answer is None:
                        answer = await asyncio.to_thread(self._call, batch)
                    self._deliver(batch, await answer if isawaitable(answer) else answer)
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
        SERIAL.set(batch[0].serial)
        if self.batch_size:
            return self.agent([call.question if self.reads else call.query for call in batch])
        return self.agent(batch[0].question) if self.reads else self.agent(*batch[0].query)

    def _deliver(self, batch: list[Call], answer: Any) -> None:
        answers = answer if self.batch_size else [answer]
        if (
            isinstance(answers, str)
            or not hasattr(answers, "__len__")
            or len(answers) != len(batch)
        ):
            raise InputError(f"a batch of {len(batch)} questions needs a list of as many answers.")
        for call, each in zip(batch, answers, strict=True):
            self.receive(call, each)

    @contextmanager
    def _explained(self, batch: list[Call]) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self.reads and self.batch_size is None:
                left, right, event = batch[0].query
                given = event_text(self.design, event)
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
