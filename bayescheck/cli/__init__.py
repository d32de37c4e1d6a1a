"""The `bayescheck` command. Each subcommand imports the library only when it runs."""

import io
import os
import sys
import traceback
from typing import Any

import click

from axioms.support.errors import InputError
from bayescheck.cli.check import check
from bayescheck.cli.diffusion import diffusion
from bayescheck.cli.init import init
from bayescheck.cli.power import power
from bayescheck.cli.questions import questions
from bayescheck.cli.verify import verify
from bayescheck.extras import MissingExtra
from bayescheck.files.escaping import printable

BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, CLOSED_PIPE = 2, 70, 130, 141


class _Commands(click.Group):
    """Keeps exit status 1 for "violated": Python and click would give it to any failure."""

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(CLOSED_PIPE)
        except (InputError, MissingExtra, OSError) as error:
            click.echo(printable(str(error)), err=True)
            ctx.exit(BAD_INPUT)
        except MemoryError:
            click.echo("The input is too large for the memory that is free.", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except Exception:
            traceback.print_exc()
            click.echo("This is a fault in bayescheck, not in your files.", err=True)
            ctx.exit(INTERNAL_ERROR)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bayescheck")
def main() -> None:
    """Did they choose as if they were Bayesian?"""


main.add_command(check)
main.add_command(verify)
main.add_command(power)
main.add_command(init)
main.add_command(questions)
main.add_command(diffusion)
