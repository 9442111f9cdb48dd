"""Finds the verbs, and turns errors into one line and an exit code."""

import importlib
import os
import pkgutil
import signal
import sys
from typing import Any, NoReturn

import typer

from egomas_ros import cli, sqlite
from egomas_ros.errors import EgomasError, exit_code
from egomas_ros.text.terminal import log_to_stderr, plain, remark

# Typer's own in new versions and click's in old ones, and it exports neither.
_UsageError: Any = typer.BadParameter.__base__


def build_app() -> typer.Typer:
    """Make a verb of each module here that has a `command`; they import heavy things late."""
    app = typer.Typer(
        help="Ask a robot team what it saw and did.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(lambda: None)
    for found in pkgutil.iter_modules(cli.__path__):
        if not found.name.startswith("_"):
            module = importlib.import_module(f"{cli.__name__}.{found.name}")
            if hasattr(module, "command"):
                app.command(found.name)(module.command)
            elif hasattr(module, "verbs"):
                app.add_typer(module.verbs, name=found.name)
    return app


def _fail(message: str, code: int) -> NoReturn:
    remark(f"egomas: {plain(message)}")
    sys.exit(code)


def _misuse(error: Any) -> str:
    message = error.format_message()
    if "extra argument" in message:
        message += ". Put quotes around text that has spaces"
    if not message.endswith((".", "?", "?)")):
        message += "."
    return f"{message} See `{error.ctx.command_path if error.ctx else 'egomas'} --help`."


def main() -> None:
    """Be the `egomas` process, which does not outlast its reply for a model that still loads."""
    # As Ctrl-C does, they let a verb remove its unfinished copies, which no forget would reach.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # `nohup` has one ignored.
            signal.signal(number, signal.default_int_handler)
    try:
        run()
    except SystemExit as stop:
        answerer = sys.modules.get("egomas_ros.answering.answerer")  # Only if it was in use.
        if answerer and answerer.work_goes_on():
            sys.stdout.flush()
            os._exit(int(stop.code or 0))
        raise


def run() -> NoReturn:
    """Run a command line. Exit 2 is for bad input, 1 for something out of reach."""
    log_to_stderr()
    try:
        code = build_app()(sys.argv[1:] or ["--help"], prog_name="egomas", standalone_mode=False)
    except _UsageError as error:
        _fail(_misuse(error), 2)
    except typer.Abort:
        _fail("stopped", 1)
    except (EgomasError, OSError) as error:
        _fail(str(error), exit_code(error))
    except sqlite.Error as error:
        remedy = ". Restore the memory from a backup" if sqlite.is_damage(error) else ""
        _fail(f"SQLite: {error}{remedy}", 1)
    sys.exit(code or 0)
