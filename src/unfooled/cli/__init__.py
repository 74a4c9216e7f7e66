"""The `unfooled` command. Each subcommand imports the scientific stack only when it runs."""

import sys
from typing import Any

import click

from unfooled import __version__
from unfooled.cli.delegation import delegate
from unfooled.discovery import modules_with
from unfooled.errors import AnalysisError, UserError, explained

BAD_INPUT = 2
_NEED_NO_STUDY = {"new", "power", "shuffle", "trace"}


class _Commands(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _NEED_NO_STUDY and not ctx.resilient_parsing:
            delegate(args)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            click.echo(error, err=True)
        except AnalysisError as error:
            click.echo(f"{error.trace or ''}The analysis failed. {error}", err=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            click.echo(explained(error), err=True)
        sys.exit(BAD_INPUT)


@click.group(cls=_Commands, commands=[module.command for module in modules_with(__name__, "command")])
@click.version_option(__version__)
def main() -> None:
    """Hunt for the error in a predictive claim before spending the one look at the holdout."""
