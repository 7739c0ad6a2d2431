"""`--recipe`: every step from the hub's encoder to a calibrated checkpoint, in one folder.

Each step is a process of its own, which DDP needs, and is skipped once the file that it makes exists.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import yaml
from filelock import FileLock, Timeout

from joint.atomic import replacing, writing_to
from joint.errors import JointError, check_choice
from joint.paths import CONFIGS
from joint.training.run_folder import EXPORTED, LAST

RECIPE_VARIABLE = "JOINT_RECIPE"
_SIZE = re.compile(r"\{size:(\d+)\}")


@dataclass
class Step:
    """A `stage` of training, or a `script` that `prints` a file or `writes` one."""

    recipe: str
    stage: str | None = None
    configs: list[str] | None = None  # by default the one that is named like the stage
    script: str = ""
    prints: str | None = None
    writes: str | None = None

    @property
    def result(self) -> str:
        return self.prints or self.writes or f"{self.stage}/{EXPORTED}"


def steps_of(recipe: str) -> Iterator[Step]:
    check_choice(recipe, sorted(file.stem for file in (CONFIGS / "recipes").glob("*.yaml")), "recipe")
    listed = yaml.safe_load((CONFIGS / "recipes" / f"{recipe}.yaml").read_text("utf-8"))
    if "after" in listed:
        yield from steps_of(listed["after"])
    yield from (Step(recipe, **step) for step in listed["steps"])


def run_recipe(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "python train.py", allow_abbrev=False, epilog="Other options, such as --trainer.devices, go to every stage."
    )
    parser.add_argument("--recipe", required=True, help="default, accurate or french")
    parser.add_argument("--run_dir", type=Path, default=Path("runs/recipes"), help="run it again here to resume")
    parser.add_argument("--dump", type=Path, help="Wikipedia's XML dump, for the KB and the links")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the sizes of the made and taught text")
    options, for_stages = parser.parse_known_args(arguments)
    steps, folder = list(steps_of(options.recipe)), options.run_dir
    if not (CONFIGS.parent / "scripts").is_dir():
        raise JointError("a recipe runs the project's scripts; run `python train.py --recipe` in a clone")
    if options.dump and not options.dump.is_file():
        raise JointError(f"{options.dump}: no such file")

    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            environment = _environment(folder, options.scale)
            for number, step in enumerate(steps, 1):
                is_done = (folder / step.result).exists()
                print(f"Step {number} of {len(steps)}: {step.result}{' is there' * is_done}", file=sys.stderr)
                if not is_done:
                    command = _training(step, folder, for_stages) if step.stage else _script(step, options)
                    _run(step, command, folder, environment)
    except Timeout:
        raise JointError(f"{folder}: a recipe is running there already") from None
    print(f"Link your own text with: joint predict FILE --checkpoint {folder / steps[-1].result}", file=sys.stderr)


def _environment(folder: Path, scale: float) -> dict[str, str]:
    """The folder remembers its wandb group, and its scale, which the finished steps were made with."""
    file = folder / "recipe.json"
    if not file.exists():
        with replacing(file) as scratch:
            scratch.write_text(json.dumps({"group": f"recipe-{uuid.uuid4().hex[:8]}", "scale": scale}))
    remembered = json.loads(file.read_text())
    if remembered["scale"] != scale:
        raise JointError(f"{folder}: was begun with --scale {remembered['scale']}; pass that, or another --run_dir")

    environment = {"WANDB_RUN_GROUP": remembered["group"], **os.environ}
    environment.pop("WANDB_RUN_ID", None)  # each stage is a run of its own
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(CONFIGS.parent), os.environ.get("PYTHONPATH")]))
    return environment | {name: str(Path(value).absolute()) for name, value in _own_folders()}


def _own_folders() -> Iterator[tuple[str, str]]:
    """Yield the variables that may hold a relative path, which a step would look for in the recipe's folder."""
    return ((name, os.environ[name]) for name in ("JOINT_DATA", "JOINT_CACHE") if os.environ.get(name))


def _training(step: Step, folder: Path, options: list[str]) -> list[str]:
    stage = str(step.stage)
    if (folder / stage / LAST).exists():
        return ["joint", "train", "--resume", stage, *options]
    configs = (f"--config={CONFIGS / 'stages' / name}.yaml" for name in step.configs or [stage])
    return ["joint", "train", *configs, "--run_dir", stage, *options]


def _script(step: Step, options: argparse.Namespace) -> list[str]:
    dump = shlex.join(["--dump", str(options.dump.absolute())]) if options.dump else ""
    sized = _SIZE.sub(lambda size: str(max(round(int(size[1]) * options.scale), 1)), step.script)
    return shlex.split(sized.replace("{dump}", dump))


def _run(step: Step, command: list[str], folder: Path, environment: dict[str, str]) -> None:
    def call(output: IO[bytes] | None) -> None:
        variables = environment | {RECIPE_VARIABLE: step.recipe}
        if subprocess.call([sys.executable, "-m", *command], cwd=folder, env=variables, stdout=output):
            raise JointError(f"the step that makes {step.result} failed; the same command goes on from there")

    if not step.prints:
        return call(None)
    with replacing(folder / step.prints) as scratch, scratch.open("wb") as output:
        call(output)
