"""The `tracker` command. Each subcommand is the function of its name in the module of its name.

Those modules import their jobs only when called, which keeps `--help` quick.
"""

import errno
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import typer

from pipelines.cli.options import spelled_out
from pipelines.cli.progress import tell

COMMANDS = ("track", "segment", "hands", "annotate", "export", "evaluate", "batch")
_SINGLE_PROMPTS = ("--at", "--id", "--mask", "--scribbles", "--keyframes", "--prompts")
"""Repeating one of these would silently drop all but its last value."""
_OBJECTS_PER_COLLECTION = 50_000
"""At Python's default of 700, collecting garbage slows the imports."""


def launch() -> NoReturn:
    """`main` as a whole process, which may be set up to start and end quickly."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin as it loads
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    status = main()
    gc.freeze()  # or the interpreter would search all of Numba for garbage on its way out
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake is told in one line."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    names = [argument.partition("=")[0] for argument in arguments]
    if repeated := [name for name in _SINGLE_PROMPTS if names.count(name) > 1]:
        fix = "for prompts on several frames use --prompts, --keyframes, or --add afterwards"
        return _fail(f"{repeated[0]} can be given only once: {fix}.", 2)
    command = typer.main.get_command(_application())
    try:
        return int(command.main(arguments, "tracker", standalone_mode=False) or 0)
    except typer.TyperException as error:
        manual = f"tracker {arguments[0]}" if arguments[0] in COMMANDS else "tracker"
        return _fail(f"{error.format_message()} See `{manual} --help`.", error.exit_code)
    except OSError as error:
        return _fail(_explain(error))
    except MemoryError:
        return _fail("Out of memory: close other programs, or use a smaller video.")
    except ValueError as error:
        from tracker.errors import TrackerError

        if not isinstance(error, TrackerError):
            raise
        return _fail(str(error))


def _application() -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    application.callback()(_about)
    for name in COMMANDS:
        command = getattr(import_module(f"{__name__}.{name}"), name)
        application.command(name)(spelled_out(command))
    return application


def _about() -> None:
    """Follow the outlines of objects through video, with no GPU and no trained weights.

    \b
    Mark an object on the first frame, and get its mask on every frame:
      tracker track clip.mp4 --box 40,30,120,160 --out run
    """


def _explain(error: OSError) -> str:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    fix = "free some space, then try again" if full else "check the path and its permissions"
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}: {fix}."


def _fail(message: str, status: int = 1) -> int:
    tell(f"Error: {message}")
    return status
