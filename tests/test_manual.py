"""The manual's Python runs as doctests. Its commands, links and names are checked here."""

import doctest
import re
import runpy
import shlex

import pytest

from bayescheck.cli import main
from bayescheck.cli.check import EXIT_STATUS
from tests.helpers import run
from tests.pages import PAGES, ROOT, blocks, lay_out

WITH_COMMANDS = [page for page in PAGES if any(kind == "console" for kind, *_ in blocks(page))]


def expected_status(command, printed):
    """What a comment such as "# exits 2" says; else 0, or for `check` that of its verdicts."""
    if stated := re.search(r"# exits (\d+)", command):
        return int(stated[1])
    if command.split()[1] != "check":
        return 0
    verdict = r'^(?:\{"group": \{.*?\}, "verdict"|Verdict.*?|\w+ [^\s:]+(?:, .*?)?): "?([\w-]+)'
    verdicts = re.findall(verdict, printed.partition("\nVerdicts, for")[0], re.MULTILINE)
    return next(status for name, status in EXIT_STATUS.items() if name in verdicts)


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.name)
def test_commands_print_what_the_page_shows(page, tmp_path, monkeypatch):
    lay_out(page, tmp_path)
    monkeypatch.chdir(tmp_path)
    sessions = "".join(text for kind, _, text in blocks(page) if kind == "console")
    for entry in re.split(r"^\$ ", sessions, flags=re.MULTILINE)[1:]:
        command, _, shown = entry.partition("\n")
        printed = run(*shlex.split(command, comments=True)[1:])
        assert printed.exit_code == expected_status(command, printed.stdout), printed.output
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown or "...", printed.output, flags), (
            printed.output
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_python_reference_is_up_to_date():
    made = runpy.run_path(str(ROOT / "docs" / "make_api.py"))["page"]()
    assert (ROOT / "docs" / "api.md").read_text(encoding="utf-8") == made, "python docs/make_api.py"


def test_the_manual_has_every_option():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = (command for name, command in main.commands.items() if name != "diffusion")
    options = {max(option.opts, key=len) for command in commands for option in command.params}
    assert [option for option in options if option.startswith("--") and option not in manual] == []
