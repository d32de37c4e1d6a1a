"""A report as one web page that needs nothing else, or as a fragment for a notebook."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from bayescheck.files.escaping import printable
from bayescheck.report.html import svg
from bayescheck.report.html.tables import Browser
from bayescheck.report.sections import Listing, Section

# How a word in a cell, or at the end of a title, is coloured.
TONES = (
    dict.fromkeys(("violated", "not Bayesian", "dropped"), "bad")
    | dict.fromkeys(("bayesian", "holds", "fits"), "good")
    | dict.fromkeys(("untested", "undecided", "unclear", "not worked out"), "open")
)


def page(title: str | None, sections: Sequence[Section]) -> str:
    """With no title, just the fragment. Only the page's own style and script may run in it."""
    has_table = any(isinstance(part, Listing) for section in sections for part in section.parts)
    style = _asset("tabulator/tabulator.min.css") * has_table + _asset("page.css")
    script = _script() * has_table
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_hash(style)}; "
        f"script-src {_hash(script)}"
    )
    return _template().render(
        title=title, sections=sections, policy=policy, style=Markup(style), script=Markup(script)
    )


def _script() -> str:
    """A notebook may have a module loader, which the library must not find."""
    licence, library = _asset("tabulator/LICENSE"), _asset("tabulator/tabulator.min.js")
    return (
        f"/* Tabulator: {licence}*/\n(function (module, exports) {{\n{library}\n"
        f"(Tabulator => {{\n{_asset('browser.js')}}})(module.exports);\n}})({{}}, {{}});"
    )


@cache
def _asset(name: str) -> str:
    text = files(__package__).joinpath(name).read_text(encoding="utf-8")
    return "".join(line for line in text.splitlines(True) if "# sourceMappingURL=" not in line)


def _hash(text: str) -> str:
    if not text:
        return "'none'"
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_finished,
    )
    environment.globals |= {"svg": svg, "Browser": Browser, "tones": TONES}
    environment.filters["kind"] = lambda part: type(part).__name__
    return environment.get_template("page.html")


def _finished(value: object) -> object:
    """Everything that the template writes passes through here, and is then escaped."""
    if isinstance(value, float):
        return f"{value:z.1f}".removesuffix(".0")
    return printable(value) if type(value) is str else value
