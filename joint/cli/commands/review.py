import secrets
import sys
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from joint.cli.listening import answer, listen
from joint.cli.options import Commands, add_import
from joint.errors import needing
from joint.kb.bundled import DEFAULT


def register(commands: Commands) -> None:
    parser = commands.add_parser("review", help="correct linked documents in a local page")
    parser.add_argument(
        "linked", type=Path, metavar="LINKED", help="the JSON Lines of `joint predict`; changed in place"
    )
    parser.add_argument("--kb", default=DEFAULT, help="the KB that it was linked to (default: wikipedia)")
    add_import(parser)
    parser.add_argument("--port", type=int, default=8001, help="on loopback; 0 takes a free one (default: 8001)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    with needing("serve", "reviewing"):
        import uvicorn  # noqa: F401

        from joint.apps.review.corrections import Review
        from joint.apps.review.linked_file import LinkedFile
        from joint.apps.review.server import create_app

    with listen("127.0.0.1", options.port) as listener:
        review = Review(LinkedFile(options.linked), options.kb)
        if strangers := review.unknown_entities():
            print(
                f"{options.kb} lacks {len(strangers):,} of the file's entities, such as {min(strangers)!r}.",
                file=sys.stderr,
            )
        token = secrets.token_urlsafe()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}"
        print(f"Changes are saved to {options.linked} at once. Review it on {address}", file=sys.stderr, flush=True)
        with TemporaryDirectory(prefix="joint-") as folder:
            if sys.stderr.isatty() and not options.no_browser:
                _open_in_browser(address, Path(folder))
            answer(listener, create_app(review, token))


def _open_in_browser(address: str, private_folder: Path) -> None:
    """It goes by way of a file, since other users can read the browser's command line."""
    page = private_folder / "review.html"
    page.write_text(f'<meta http-equiv="refresh" content="0; url={address}"><a href="{address}">Open the review</a>')
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
