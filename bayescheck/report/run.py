"""How a result was made, so that its page can be reproduced."""

from importlib.metadata import version

from bayescheck.report.sections import Grid, Section

_NAMES = {
    "range_of": "--range",
    "files": "files",
    "design": "design",
    "queries": "--calls",
    "rough_distances": "",
}


def run_section(**options: object) -> Section:
    """Options by their names in Python. Those that are None, False or empty were not in use."""
    rows = [
        (name, _text(value))
        for key, value in options.items()
        if (name := _NAMES.get(key, f"--{key.replace('_', '-')}"))
        and value is not False
        and value not in (None, "", (), [])
    ]
    return Section("How this was run", [Grid([*rows, ("bayescheck", version("bayescheck"))])])


def _text(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value))
    return "yes" if value is True else f"{value:g}" if isinstance(value, float) else str(value)
