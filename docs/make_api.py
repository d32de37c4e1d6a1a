"""Write docs/api.md from the docstrings: python docs/make_api.py"""

import dataclasses
import inspect
import re
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

import bayescheck

INTRODUCTION = """\
# Python reference

What can I call, and what does it give back? Every heading in `code` is a name in `bayescheck`, \
except under "What results hold". `help(bayescheck.check)` and its like show an example of each. \
`python docs/make_api.py` writes this page from the docstrings.

Bad input raises `InputError`. Numbers are exact: `"1/3"` and `"40%"` work, and a float means the \
simple fraction that it rounds, else its shortest decimal. An act or event may be given by name or \
by value, and `None` is Ω, no news. [Models](models.md) are in `representations.models`, and \
[learning](learning.md) in `representations.learning`.
"""
# A public name goes under the first heading that has the start of its module's name.
HEADINGS = {
    "Families": ("axioms", "bayescheck.files.families"),
    "Checking one family": (
        "bayescheck.analysis",
        "bayescheck.files.proofs",
        "representations.exact",
        "representations.symbolic.bayes",
    ),
    "Studies": (
        "bayescheck.files",
        "bayescheck.subjects",
        "bayescheck.study",
        "bayescheck.fitting",
    ),
    "Agents and rules": ("bayescheck.audit", "representations"),
    "Pictures": ("bayescheck",),
}
HELD = (
    "axioms.finding:Finding",
    "axioms.finding:Witness",
    "representations.theories.bayes.representation:Representation",
    "bayescheck.analysis.identified:Identified",
    "representations.diagnostics.ranges:Range",
    "representations.diagnostics.distance:Distance",
    "representations.diagnostics.updating:Updating",
    "representations.symbolic.events:EventCheck",
    "bayescheck.records.sensitivity:OtherPrior",
    "bayescheck.records.sensitivity:Slack",
    "bayescheck.records.noise:Noise",
    "bayescheck.records.theories:TheoryResult",
    "bayescheck.records.study:Summary",
    "bayescheck.records.power:Power",
    "bayescheck.records.power:Share",
    "bayescheck.verify:Verification",
)
# Classes that users get and do not make, and what only the package itself calls.
RETURNED = {
    "Result",
    "Results",
    "Study",
    "Family",
    "Algebraic",
    "Audit",
    "InputError",
    "GretherFit",
}
INTERNAL = {
    "Result": {"record", "full_record", "outline"},
    "Results": {"run", "finished", "record"},
    "Representation": {"of"},
    "Witness": {"of"},
}
ONLY = {"Family": {"subset", "extended"}, "Design": {"act", "event"}, "InputError": set()}


def call(name, function):
    def shown(parameter):
        default = parameter.default
        if type(default).__name__ == "Fraction":
            default = str(default)
        return parameter.replace(annotation=parameter.empty, default=default)

    parameters = inspect.signature(function).parameters.values()
    kept = [shown(each) for each in parameters if each.name not in ("self", "cls")]
    return f"{name}{inspect.Signature(kept)}"


def prose(thing):
    """The docstring as Markdown, up to its example."""
    text = re.split(r"^>>> ", inspect.cleandoc(thing.__doc__ or ""), flags=re.MULTILINE)[0]
    text = re.sub(r"^(Args|Attributes):\n", "", text, flags=re.MULTILINE)
    text = re.sub(r"^    ([*\w, ]+): ", lambda m: f"- `{m[1]}`: ", text, flags=re.MULTILINE)
    return re.sub(r"(?<=\S)\n(?!- |\n) *", " ", text).strip()


def members(name, kind):
    for key, member in vars(kind).items():
        if key[0] == "_" or key in INTERNAL.get(name, ()) or key not in ONLY.get(name, {key}):
            continue
        is_attribute = isinstance(member, property | cached_property)
        if (is_attribute or inspect.isroutine(getattr(kind, key))) and member.__doc__:
            used = key if is_attribute else call(key, getattr(kind, key))
            summary = prose(member).partition("\n")[0].replace("|", "\\|")
            yield f"| `.{used}` | {summary} |"


def entry(name, thing, is_made=True):
    is_called = is_made and name not in RETURNED and not name.startswith(("Not", "Inconclusive"))
    parts = [f"### `{call(name, thing) if is_called else name}`", prose(thing)]
    if inspect.isclass(thing):
        if dataclasses.is_dataclass(thing) and not is_called and name != "Identified":
            fields = (f"`.{f.name}`" for f in dataclasses.fields(thing) if f.name[0] != "_")
            parts.append(f"Fields: {', '.join(fields)}.")
        if rows := list(members(name, thing)):
            parts.append("\n".join(["| Member | Gives |", "|---|---|", *rows]))
    return "\n\n".join(filter(None, parts))


def page():
    sections = {heading: [] for heading in HEADINGS}
    for name in sorted(bayescheck.__all__, key=lambda name: (name[0].isupper(), name)):
        thing = getattr(bayescheck, name)
        heading = next(h for h, starts in HEADINGS.items() if thing.__module__.startswith(starts))
        sections[heading].append(entry(name, thing))
    sections["What results hold"] = [
        entry(path.partition(":")[2], resolve_name(path), is_made=False) for path in HELD
    ]
    parts = (part for heading, entries in sections.items() for part in (f"## {heading}", *entries))
    return "\n\n".join([INTRODUCTION.strip(), *parts]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
