"""The cells of a table's row, read as a reply to a question."""

from collections.abc import Mapping
from itertools import accumulate, pairwise

from axioms.preferences.design import Design
from axioms.support.errors import InputError, quoted, unknown
from axioms.support.relation import STRICT, WEAK, read_relation
from bayescheck.files.cells import NameFinder, is_missing, read_chance
from bayescheck.files.layout import ANSWERING
from bayescheck.files.tables import folded
from bayescheck.subjects.question import Question, extremes
from bayescheck.subjects.subject import Reply

_TIES = ("indifferent", "~", "∼")
_NEVER = "never"


class RowReader:
    """Reads the cells of a row, by role, as a reply. A blank answer is a reply with no links."""

    def __init__(self, design: Design, lists: Mapping[str, str], choices: str | None) -> None:
        self.design, self.names = design, NameFinder(design)
        self.chosen = WEAK if choices == "weak" else STRICT, choices is None
        self.lists = {folded(name): items for name, items in lists.items()}

    def read(self, cells: Mapping[str, str], given: int) -> Reply | None:
        """None if the row asks nothing."""
        forms = [role for role in ("right", "menu", "event", "list") if self._has(role, cells)]
        if len(forms) > 1:
            raise InputError(f"it has both {forms[0]} and {forms[1]}. A row holds one question.")
        answers = [role for role in ANSWERING if self._has(role, cells)]
        if not forms:
            if answers or self._has("left", cells):
                role = [*answers, "left"][0]
                raise InputError(
                    f"it has {role} {quoted(cells[role])}, but the question is not complete."
                )
            return None
        fitting = {
            "right": ("relation", "choice"),
            "menu": ("choice",),
            "event": ("probability",),
            "list": ("switch",),
        }[forms[0]]
        if answers and not set(answers) & set(fitting):
            raise InputError(
                f"a row with {forms[0]} is answered under {' or '.join(fitting)}, not {answers[0]}."
            )
        reader = {
            "right": self._pair,
            "menu": self._menu,
            "event": self._belief,
            "list": self._list,
        }
        return reader[forms[0]](cells, given)

    def _has(self, role: str, cells: Mapping[str, str]) -> bool:
        text = cells.get(role, "")
        if not text or not is_missing(text):
            return bool(text)
        find = self.names.event if role == "event" else self.names.act
        return role not in ("relation", "probability") and find(text) is not None

    def _act(self, text: str) -> int:
        act = self.names.act(text)
        if act is None:
            raise InputError("an act is left blank.")
        return act

    def _acts(self, text: str) -> tuple[int, ...]:
        return tuple(self._act(name.strip()) for name in text.strip("|").split("|"))

    def _pair(self, cells: Mapping[str, str], given: int) -> Reply:
        left, right = self._act(cells.get("left", "")), self._act(cells["right"])
        question = Question(self.design, "choice", given, (left, right), *self.chosen)
        replies = []
        if self._has("relation", cells):
            relation, reverse = read_relation(
                "~" if folded(cells["relation"]) in _TIES else cells["relation"]
            )
            replies.append(
                question.reply([(right, relation, left) if reverse else (left, relation, right)])
            )
        if self._has("choice", cells):
            if left == right and folded(cells["choice"]) not in _TIES:
                raise InputError("left and right are the same name, so the choice says nothing.")
            replies.append(self._choice(question, cells["choice"], {"left": left, "right": right}))
        if len({reply.meaning for reply in replies}) > 1:
            raise InputError("its relation and its choice disagree.")
        return replies[0] if replies else question.reply([])

    def _menu(self, cells: Mapping[str, str], given: int) -> Reply:
        question = Question(
            self.design,
            "choice",
            given,
            tuple(dict.fromkeys(self._acts(cells["menu"]))),
            *self.chosen,
        )
        return (
            self._choice(question, cells["choice"], {})
            if self._has("choice", cells)
            else question.reply([])
        )

    def _choice(self, question: Question, text: str, sides: dict[str, int]) -> Reply:
        offered = {folded(self.design.acts.names[act]) for act in question.acts}
        if folded(text) in _TIES and folded(text) not in offered:
            return question.choosing(list(question.acts))
        if folded(text) in sides and folded(text) not in offered:
            return question.choosing([sides[folded(text)]])
        names = [text] if text in self.design.acts.number_of else text.split("|")
        return question.choosing(
            list(dict.fromkeys(self._among(n.strip(), question.acts) for n in names))
        )

    def _among(self, text: str, acts: tuple[int, ...]) -> int:
        offered = [self.design.acts.names[act] for act in acts]
        try:
            named = self._act(text)
        except InputError:
            raise unknown("choice", text, offered) from None
        same = self.design.acts.meaning_of
        for act in [named] if named in acts else acts:
            if same[act] == same[named]:
                return act
        raise InputError(f"the choice {quoted(text)} was not on offer: {', '.join(offered[:12])}.")

    def _belief(self, cells: Mapping[str, str], given: int) -> Reply:
        design, event = self.design, self.names.event(cells["event"]) or 0
        worst, best = map(design.lottery_number, extremes(design))
        prizes = tuple(
            best if state in design.events[event] else worst for state in range(len(design.states))
        )
        bet = design.acts.add_unnamed(f"bet on {design.events.names[event]}", prizes)
        question = Question(design, "belief", given, (bet,))
        return (
            question.stating(read_chance(cells["probability"]))
            if self._has("probability", cells)
            else question.reply([])
        )

    def _list(self, cells: Mapping[str, str], given: int) -> Reply:
        if folded(cells["list"]) not in self.lists and "|" not in cells["list"]:
            raise unknown("list", cells["list"], self.lists)
        items = self._acts(self.lists.get(folded(cells["list"]), cells["list"]))
        question = Question(
            self.design, "list", given, (self._act(cells.get("left", "")), *items), *self.chosen
        )
        switch = cells.get("switch", "")
        if folded(switch) == "none" and not self._has("switch", cells):
            raise InputError(
                f"{quoted(switch)} may be no answer or no switch. Leave it blank, or write "
                f'"{_NEVER}".'
            )
        if not self._has("switch", cells):
            return question.reply([])
        # The rest of the list is taken from the switch on, so it must be the better part.
        if any(_is_plainly_better(self.design, *pair) for pair in pairwise(items)):
            raise InputError("a list must run from its worst item to its best.")
        return question.switching(
            len(items) if folded(switch) == _NEVER else items.index(self._among(switch, items))
        )


def _is_plainly_better(design: Design, first: int, second: int) -> bool:
    """Whether one act stochastically dominates another in every state, by amount or order."""
    amounts = design.amounts
    order = sorted(range(len(amounts)), key=amounts.__getitem__) if amounts else design.order
    pairs = {
        pair
        for pair in zip(design.acts[first], design.acts[second], strict=True)
        if len(set(pair)) > 1
    }
    lotteries = ((design.lotteries[f], design.lotteries[g]) for f, g in pairs)
    return bool(order and pairs) and all(
        max(accumulate(p[x] * q_scale - q[x] * p_scale for x in order or ())) <= 0
        for (p, p_scale), (q, q_scale) in lotteries
    )
