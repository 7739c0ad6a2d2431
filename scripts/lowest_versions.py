"""Run the tests in a new environment, with the lowest version that pyproject.toml allows of each dependency.

Other arguments go to pytest. One with no floor gets its latest version.
"""

import argparse
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parent.parent
FLOOR = re.compile(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)")


def pins() -> list[str]:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [requirement for extra in project["optional-dependencies"].values() for requirement in extra]
    floors = filter(None, map(FLOOR.match, [*project["dependencies"], *extras]))
    return [f"{floor[1]}=={floor[2]}" for floor in floors]


def install_and_test(folder: Path, arguments: list[str]) -> int:
    builder = venv.EnvBuilder(with_pip=True)
    builder.create(folder)
    python = builder.ensure_directories(folder).env_exe
    print(*pins(), flush=True)
    install = [python, "-m", "pip", "install", "--quiet", "--no-compile", "--editable", ".[dev]", *pins()]
    return subprocess.call(install, cwd=CHECKOUT) or subprocess.call([python, "-m", "pytest", *arguments], cwd=CHECKOUT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="make the environment there, to use it again")
    options, arguments = parser.parse_known_args()
    with TemporaryDirectory() as scratch:
        return install_and_test((options.keep or Path(scratch)).resolve(), arguments)


if __name__ == "__main__":
    sys.exit(main())
