"""The cells of a table's row, read as a reply to a question."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import pairwise

from axioms.preferences.design import Design
from axioms.preferences.dominance import dominates
from axioms.support.errors import InputError, located, quoted, unknown
from axioms.support.relation import STRICT, WEAK, read_relation
from bayescheck.files.cells import NameFinder, bare, is_missing, read_chance
from bayescheck.files.layout import ANSWERING
from bayescheck.files.tables.table import folded
from bayescheck.subjects.question import Question, extremes
from bayescheck.subjects.subject import Reply

TIES = ("indifferent", "~", "∼")
_NEVER = "never"
_WORDS = ("", "left", "right", _NEVER)
_ANSWERED_UNDER = {
    "right": ("relation", "choice"),
    "menu": ("choice",),
    "event": ("probability",),
    "list": ("switch",),
}
_READ = {*_ANSWERED_UNDER, *ANSWERING}


class RowReader:
    """Reads the cells of a row, by role, as a reply. A blank answer is a reply with no links."""

    def __init__(self, design: Design, lists: Mapping[str, str], choices: str | None) -> None:
        self.design, self.names = design, NameFinder(design)
        self.relation, self.forced = WEAK if choices == "weak" else STRICT, choices is None
        self.lists = {folded(name): items for name, items in lists.items()}
        self._bets: dict[str, int] = {}
        self._listed: dict[str, tuple[tuple[int, ...], bool]] = {}

    def read(self, cells: Mapping[str, str], given: int) -> Reply:
        filled = [role for role in cells if role in _READ and self._has(role, cells)]
        forms = [role for role in filled if role in _ANSWERED_UNDER]
        answers = [role for role in filled if role in ANSWERING]
        if len(forms) > 1:
            raise InputError(
                f"it has both {forms[0]} and {forms[1]}, but a row holds one question. If one of "
                f'those columns means something else, write {forms[1]} = {{ value = "" }} or '
                "the like under [columns] in the design."
            )
        if not forms:
            found = "".join(f"it has {role} {quoted(cells[role])}, but " for role in answers[:1])
            blank = " or ".join(role for role in _ANSWERED_UNDER if role in cells)
            raise InputError(
                f"{found}the question is not complete: nothing is under {blank}. Fill it in, or "
                "leave such rows out with keep or drop under [table] in the design."
            )
        if answers and set(answers).isdisjoint(fitting := _ANSWERED_UNDER[forms[0]]):
            raise InputError(
                f"a row with {forms[0]} is answered under {' or '.join(fitting)}, not "
                f"{answers[0]}. Move the answer there."
            )
        if forms[0] == "event":
            return self._belief(cells, given)
        return {"right": self._pair, "menu": self._menu, "list": self._list}[forms[0]](cells, given)

    def is_start(self, given: int) -> bool:
        """Whether an event is no news: Ω, or a setting."""
        states = self.design.events[given]
        starts = (self.design.events[0], *(each for _, each in self.design.assumptions.settings))
        return states in starts

    def require_known(self, role: str, text: str) -> None:
        """Refuse a cell that is wrong whatever the rest of its row says."""
        if role in ("given", "event"):
            self.names.event(text)
        elif role in ("left", "right"):
            self.names.act(text)
        elif role == "menu" and text:
            self._acts(text)
        elif role == "list" and text:
            self._items(text)
        elif role in ("choice", "switch") and folded(text) not in (*TIES, *_WORDS):
            self._acts(text)

    def require_usable(self, cells: Mapping[str, str]) -> None:
        """Refuse a design that lacks what a row rightly asks of it."""
        if not is_missing(cells.get("event", "")):
            extremes(self.design)
        if folded(name := cells.get("list", "")) in self.lists:
            with located(f"list {quoted(name)}"):
                self._items(name)

    def _has(self, role: str, cells: Mapping[str, str]) -> bool:
        text = cells.get(role, "")
        if not text or not is_missing(text):
            return bool(text)
        find = self.names.event if role == "event" else self.names.act
        return role not in ("relation", "probability") and find(text) is not None

    def _act(self, text: str) -> int:
        act = self.names.act(text)
        if act is None:
            raise InputError("an act is left blank. Fill it in.")
        return act

    def _acts(self, text: str) -> tuple[int, ...]:
        return tuple(map(self._act, self.names.acts(text)))

    def _question(self, kind: str, given: int, acts: Iterable[int]) -> Question:
        return Question(self.design, kind, given, tuple(acts), self.relation, self.forced)

    def _pair(self, cells: Mapping[str, str], given: int) -> Reply:
        left, right = self._act(cells.get("left", "")), self._act(cells["right"])
        question = self._question("choice", given, (left, right))
        replies = []
        if self._has("relation", cells):
            relation, reverse = read_relation(
                "~" if folded(cells["relation"]) in TIES else cells["relation"]
            )
            replies.append(
                question.reply([(right, relation, left) if reverse else (left, relation, right)])
            )
        if self._has("choice", cells):
            if left == right and folded(bare(cells["choice"])) not in TIES:
                raise InputError("left and right are the same name, so the choice says nothing.")
            replies.append(self._choice(question, cells["choice"], {"left": left, "right": right}))
        if len({reply.meaning for reply in replies}) > 1:
            raise InputError("its relation and its choice disagree. Clear one of them.")
        return replies[0] if replies else question.reply([])

    def _menu(self, cells: Mapping[str, str], given: int) -> Reply:
        question = self._question("choice", given, dict.fromkeys(self._acts(cells["menu"])))
        if not self._has("choice", cells):
            return question.reply([])
        return self._choice(question, cells["choice"], {})

    def _choice(self, question: Question, text: str, sides: dict[str, int]) -> Reply:
        offered = {folded(self.design.acts.names[act]) for act in question.acts}
        word = folded(bare(text))
        if word in TIES and word not in offered:
            return question.choosing(list(question.acts))
        if word in sides and word not in offered:
            return question.choosing([sides[word]])
        try:
            return question.choosing([self._among(text, question.acts)])
        except InputError:
            if "|" not in text and (len(self.names.acts(text)) < 2 or sides):
                raise
        chosen = (self._among(name, question.acts) for name in self.names.acts(text))
        return question.choosing(list(dict.fromkeys(chosen)))

    def _among(self, text: str, acts: tuple[int, ...]) -> int:
        offered, named = [self.design.acts.names[act] for act in acts], None
        is_as_written = text in offered or "," in text  # a name, or an act written out
        for spelling in (text, bare(text)) if is_as_written else (bare(text), text):
            with suppress(InputError):
                named = self._act(spelling) if named is None else named
        if named is None:
            cause = unknown("choice", text, offered).cause
            raise InputError(f"{cause} Other words for a choice need codes in the design.")
        same = self.design.acts.meaning_of
        for act in [named] if named in acts else acts:
            if same[act] == same[named]:
                return act
        raise InputError(f"the choice {quoted(text)} was not on offer: {', '.join(offered[:12])}.")

    def _belief(self, cells: Mapping[str, str], given: int) -> Reply:
        if cells["event"] not in self._bets:
            design, event = self.design, self.names.event(cells["event"]) or 0
            worst, best = map(design.lottery_number, extremes(design))
            inside = design.events[event]
            prizes = tuple(
                best if state in inside else worst for state in range(len(design.states))
            )
            name = f"bet on {design.events.names[event]}"
            self._bets[cells["event"]] = design.acts.add_unnamed(name, prizes)
        question = Question(self.design, "belief", given, (self._bets[cells["event"]],))
        if not self._has("probability", cells):
            return question.reply([])
        return question.stating(read_chance(cells["probability"]))

    def _items(self, text: str) -> tuple[tuple[int, ...], bool]:
        """A list's items as shown, and whether they run from best to worst."""
        if text not in self._listed:
            if folded(text) not in self.lists and len(self.names.acts(text)) < 2:
                raise unknown("list", text, self.lists)
            design, amounts = self.design, self.design.amounts
            named = self.lists.get(folded(text))
            items = self._acts(text if named is None else f"{named}|")
            order = (
                sorted(range(len(amounts)), key=amounts.__getitem__) if amounts else design.order
            )
            falls, rises = (
                any(dominates(design, *pair, order) for pair in pairwise(each))
                for each in (items, items[::-1])
            )
            if falls and rises:
                raise InputError(
                    "a list must run from its worst item to its best, or from its best to its "
                    "worst. Give a shuffled list as a choice for each item."
                )
            self._listed[text] = items, falls
        return self._listed[text]

    def _list(self, cells: Mapping[str, str], given: int) -> Reply:
        items, falls = self._items(cells["list"])
        acts = self._act(cells.get("left", "")), *(items[::-1] if falls else items)
        question = self._question("list", given, acts)
        switch = cells.get("switch", "")
        if folded(switch) == "none" and not self._has("switch", cells):
            raise InputError(
                f"{quoted(switch)} may be no answer or no switch. Leave it blank, or write "
                f'"{_NEVER}".'
            )
        if not self._has("switch", cells):
            return question.reply([])
        is_never = folded(bare(switch)) == _NEVER
        before = len(items) if is_never else items.index(self._among(switch, items))
        # Going down a falling list, subjects take its items first and keep the act afterwards.
        return question.switching(len(items) - before if falls else before)
