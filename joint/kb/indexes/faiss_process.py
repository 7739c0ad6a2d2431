"""FAISS in a process of its own. On macOS its wheel and PyTorch's each bring an OpenMP, and the two crash together."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from joint.errors import JointError

if TYPE_CHECKING:
    from joint.kb.indexes.faiss_index import FaissIndex

IS_NEEDED = sys.platform == "darwin"


def new_index() -> "FaissIndex":
    if IS_NEEDED:
        return cast("FaissIndex", _Remote())
    from joint.kb.indexes.faiss_index import FaissIndex

    return FaissIndex()


class _Remote:
    """Passes each call on to a FaissIndex in a child process, which ends when this object does."""

    def __init__(self) -> None:
        self._opening: tuple = ()
        self._start()

    def _start(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-m", __name__]  # not `multiprocessing`, which would import the user's script again
        self._child: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._parent, self._one_at_a_time = os.getpid(), threading.Lock()
        weakref.finalize(self, _end, self._child)

    def __getattr__(self, method: str) -> Any:
        return partial(self._call, method)

    def _call(self, method: str, *arguments: Any) -> Any:
        if self._parent != os.getpid():  # a fork must not share its parent's pipes
            self._start()
            self._call("open", *self._opening)
        if method == "open":
            self._opening = arguments
        with self._one_at_a_time:
            try:
                pickle.dump((method, arguments), self._child.stdin)
                self._child.stdin.flush()
                result = pickle.load(self._child.stdout)
            except KeyboardInterrupt:  # its answer must not be taken for that of the next call
                self._parent = 0
                raise
            except (EOFError, BrokenPipeError):
                raise JointError("the process that runs FAISS has ended") from None
        if isinstance(result, Exception):
            raise result
        return result


def _end(child: subprocess.Popen) -> None:
    with child:  # which closes the pipes, and waits
        child.kill()


def _serve() -> None:
    from joint.kb.indexes.faiss_index import FaissIndex

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    index, calls, answers = FaissIndex(), sys.stdin.buffer, sys.stdout.buffer
    while calls.peek(1):  # type: ignore[union-attr]
        method, arguments = pickle.load(calls)
        try:
            result = getattr(index, method)(*arguments)
        except Exception as error:
            result = error
        pickle.dump(result, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
