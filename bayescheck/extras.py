"""Libraries that only some features need."""

from importlib import import_module
from types import ModuleType


class MissingExtra(ImportError):
    """A feature's library is not installed. The message has the command that installs it."""


def need(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of the project's extras."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs {module.partition('.')[0]}. In the bayescheck folder, run: pip install "
            f'".[{extra}]"'
        ) from error
