import sys
from argparse import Namespace

from joint.cli.listening import answer, listen
from joint.cli.options import Commands, add_model, load_linker
from joint.errors import needing
from joint.kb.bundled import DEFAULT


def register(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="link over HTTP, and in a web page")
    add_model(parser)
    parser.add_argument("--host", default="127.0.0.1", help="it has no authentication (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: 8000)")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    with needing("serve", "serving"):
        import uvicorn  # noqa: F401

        from joint.apps.server import create_app
        from joint.apps.web import LOOPBACK

    with listen(options.host, options.port) as listener:
        app = create_app(load_linker(options), LOOPBACK if options.host in LOOPBACK else ["*"], options.kb or DEFAULT)
        print(f"Serving on http://{options.host}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        answer(listener, app)
