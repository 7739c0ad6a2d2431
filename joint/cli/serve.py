import socket
import sys
from argparse import Namespace

from joint.cli.options import Commands, add_model, load_linker
from joint.errors import JointError, needing

_LOOPBACK = ("127.0.0.1", "localhost")


def register(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="link over HTTP, and in a web page")
    add_model(parser)
    parser.add_argument("--host", default="127.0.0.1", help="it has no authentication (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: 8000)")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    with needing("serve", "serving"):
        import uvicorn

        from joint.apps.server import create_app

    try:
        family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
        listener = socket.create_server((options.host, options.port), family=family)
    except (OSError, OverflowError) as error:
        raise JointError(f"cannot listen on {options.host}, port {options.port}: {error}") from None
    with listener:
        # On loopback it answers to no other name, or any web page could reach it through DNS rebinding.
        app = create_app(load_linker(options), _LOOPBACK if options.host in _LOOPBACK else ["*"])
        print(f"Serving on http://{options.host}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
