"""A corpus's repository at a pinned commit. Git checks the files against the commit's hash, which is their checksum."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from joint import JointError

HOST = "https://github.com"


@contextmanager
def checked_out(repository: str, commit: str) -> Iterator[Path]:
    url, environment = f"{HOST}/{repository}", os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    with TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True) as folder:
        git = ["git", "-C", folder, "-c", "fetch.fsckObjects=true", "-c", "core.autocrlf=false"]
        for command in (["init"], ["fetch", "--depth=1", url, commit], ["checkout", commit]):
            try:
                subprocess.run([*git, *command], env=environment, capture_output=True, text=True, check=True)
            except FileNotFoundError:
                raise JointError(f"downloading {url} needs git") from None
            except subprocess.CalledProcessError as error:
                raise JointError(f"cannot download {url} at {commit} ({error.stderr.strip()})") from None
        yield Path(folder)
