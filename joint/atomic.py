"""Writing a file whole or not at all, and no more readable than the one that it replaces."""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path

from joint.errors import JointError
from joint.files import real_path

_NOT_WRITTEN = "cannot be written"
_OWNER_ONLY, _USUAL = 0o600, 0o666


@contextmanager
def replacing(
    path: str | Path, guard: Callable[[Path], AbstractContextManager] = lambda scratch: nullcontext()
) -> Iterator[Path]:
    """Give a scratch file that takes the place of `path` if the block succeeds, and if `guard` lets it."""
    if Path(path).is_dir() or str(path).endswith("/"):
        raise JointError(f"{path}: is a folder; give a file name")
    # /dev/null or a pipe: nothing to lose, and not ours to replace
    if Path(path).exists() and not Path(path).is_file():
        with writing_to(path):
            yield Path(path)
        return
    target = real_path(path)
    try:
        with writing_to(path), _scratch_for(target) as scratch:
            yield scratch
            with guard(scratch):
                if target.exists():
                    copy_access(target, scratch)
                scratch.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise JointError(f"{error.filename}: {error.strerror}; it is left as it was") from None
        raise


def copy_access(model: Path, path: Path) -> None:
    """Give `path` the mode and the owners of `model`. If it cannot have the same group, its own gets no rights."""
    wanted = model.stat()
    if sys.platform != "win32":
        for owner, group in ((-1, wanted.st_gid), (wanted.st_uid, -1)):
            with suppress(OSError):
                os.chown(path, owner, group)
    withheld = 0 if path.stat().st_gid == wanted.st_gid else stat.S_IRWXG
    with suppress(PermissionError):  # some mounts, such as a USB stick's, have no modes
        path.chmod(stat.S_IMODE(wanted.st_mode) & ~withheld)


@contextmanager
def _scratch_for(target: Path) -> Iterator[Path]:
    """Its writer keeps it locked. So one that is not locked was left by a kill, and the next writer removes it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = _OWNER_ONLY if target.exists() else _USUAL
    for scratch in (target.with_name(f".{target.name}.{number}.tmp") for number in count()):
        _remove_if_stale(scratch)
        with ExitStack() as stack:
            try:
                descriptor = os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            except FileExistsError:
                continue
            if sys.platform == "win32":  # it cannot rename an open file
                os.close(descriptor)
            else:
                stack.callback(os.close, descriptor)
                with suppress(OSError):  # some network file systems have no locks
                    _lock(descriptor, waits=True)
                if not os.fstat(descriptor).st_nlink:  # another writer took it for stale before it was locked
                    continue
            try:
                yield scratch
            except BaseException:
                scratch.unlink(missing_ok=True)
                raise
            return


def _remove_if_stale(scratch: Path) -> None:
    with suppress(OSError):
        if sys.platform == "win32":  # it refuses to remove an open file
            scratch.unlink()
        elif stat.S_ISREG(scratch.lstat().st_mode):
            with scratch.open("r+b") as file:
                _lock(file.fileno(), waits=False)
                if os.path.samestat(os.fstat(file.fileno()), scratch.stat()):
                    scratch.unlink()


def _lock(descriptor: int, waits: bool) -> None:
    import fcntl

    fcntl.flock(descriptor, fcntl.LOCK_EX if waits else fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def writing_to(name: str | Path) -> Iterator[None]:
    """An error from the system names a scratch file, or none. Give it the name that the user knows."""
    try:
        yield
    except OSError as error:
        about = Path(error.filename or name)
        is_ours = Path(name).name in str(about) or real_path(about) in real_path(name).parents
        if not is_ours or str(error.strerror).startswith(_NOT_WRITTEN):
            raise
        raise OSError(error.errno, f"{_NOT_WRITTEN} ({error.strerror or error})", str(name)) from None
