"""The fenced blocks of the manual's pages."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    """Each block's language, its file name if it has one, and its text."""
    return re.findall(
        r'^```(\w*)(?: title="(.*)")?\n((?s:.*?))^```',
        page.read_text(encoding="utf-8"),
        re.MULTILINE,
    )


def lay_out(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    for _, name, text in blocks(page):
        if name:
            (folder / name).write_text(text, encoding="utf-8")
