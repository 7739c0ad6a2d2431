"""A stand-in for `subprocess.call` that saves each of a recipe's steps from importing torch and Lightning anew."""

import atexit
import multiprocessing
import os
import runpy
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["joint.training.cli", "peft", "transformers.models.bert.modeling_bert", "wandb"])


def call(command, cwd, env, stdout):
    assert command[:2] == [sys.executable, "-m"]
    process = _CONTEXT.Process(target=_run_module, args=(command[2:], cwd, env, stdout and stdout.name))
    process.start()
    process.join()
    return process.exitcode


def _run_module(arguments, folder, environment, output):
    if output:
        os.dup2(os.open(output, os.O_WRONLY), sys.stdout.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    try:
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # wandb writes its log then, and a forked process skips them
