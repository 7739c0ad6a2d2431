"""The `joint` command. Each subcommand imports the heavy libraries only when it runs."""

import argparse
import atexit
import gc
import os
import sys
import warnings

from joint import __version__
from joint.cli.commands import (
    agree,
    analyze,
    convert,
    doctor,
    entities,
    evaluate,
    graph,
    kb,
    predict,
    project,
    refine,
    review,
    ser,
    serve,
    train,
)
from joint.errors import JointError


def main(arguments: list[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
        _collect_garbage_seldom()
    parser = argparse.ArgumentParser("joint", description="Find mentions, chain them and link them to a KB.")
    parser.add_argument("--version", action="version", version=f"joint {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (
        predict,
        entities,
        graph,
        review,
        evaluate,
        analyze,
        refine,
        kb,
        convert,
        serve,
        train,
        ser,
        project,
        agree,
        doctor,
    ):
        command.register(commands)
    try:
        if arguments[:1] == ["train"]:  # LightningCLI parses its own arguments
            train.run(arguments[1:])
        else:
            options = parser.parse_args(arguments)
            warnings.formatwarning = _plain_warning
            _import(getattr(options, "modules", []))
            return options.run(options) or 0
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (JointError, OSError) as error:
        print(f"joint: {_described(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _described(error: Exception) -> str:
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)


def _collect_garbage_seldom() -> None:
    """PyTorch's objects are many and never die. Looking through them takes a quarter of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _plain_warning(message: Warning | str, *_: object, **__: object) -> str:
    return f"joint: {message}\n"


def _import(modules: list[str]) -> None:
    for module in modules:
        from joint.model.plugins import import_for_user

        import_for_user(module)
