import platform
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, distributions, version

from joint import __version__
from joint.cli.options import Commands
from joint.environment import cpu_quota
from joint.errors import blaming
from joint.paths import cache_folder

_LIBRARIES = ("torch", "transformers", "tokenizers", "onnxruntime", "pytorch-lightning", "jsonargparse", "numpy")
_FOR_A_GPU = "pip uninstall -y faiss-cpu faiss-gpu && pip install ./faiss-gpu"


def register(commands: Commands) -> None:
    parser = commands.add_parser("doctor", help="show the installation, and check a device against the CPU")
    parser.add_argument("--device", help="such as cuda:1 (default: the first GPU, else cpu)")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    print(f"joint {__version__}, Python {platform.python_version()}, {platform.platform()}")
    print(", ".join(f"{name} {_version_of(name)}" for name in _LIBRARIES))
    print(f"cache: {cache_folder()}", flush=True)
    with blaming("the check broke off"):  # a broken installation fails in any way, and this command is for such a one
        return _examine(options.device)


def _examine(device: str | None) -> int:
    import torch

    quota = f", and the container allows {cores}" if (cores := cpu_quota()) else ""
    print(f"cpu: {torch.backends.cpu.get_cpu_capability()}; threads: {torch.get_num_threads()}{quota}")
    for number in range(torch.cuda.device_count()):
        gpu = torch.cuda.get_device_properties(number)
        print(f"cuda:{number}: {gpu.name}, {gpu.total_memory / 1e9:.0f} GB, CUDA {torch.version.cuda}")
    print(*_faiss(has_gpu=torch.cuda.is_available()), sep="\n", flush=True)

    from joint.training.device_check import check_device

    failed = 0
    for check in check_device(device or ("cuda" if torch.cuda.is_available() else "cpu")):
        print(f"{'ok' if check.has_passed else 'FAILED'}: {check.name}: {check.finding}", flush=True)
        failed += not check.has_passed
    return int(failed > 0)


def _faiss(has_gpu: bool) -> Iterator[str]:
    from joint.kb.indexes.faiss_process import new_index

    own_version, options, gpus = new_index().describe_build()
    owners = (each.name for each in distributions() if any(file.parts[0] == "faiss" for file in each.files or ()))
    packages = sorted(set(owners))
    yield f"FAISS {own_version} ({options}), from {' and '.join(packages) or 'outside pip'}; GPUs that it sees: {gpus}"
    if len(packages) > 1:
        yield f"Those packages overwrite each other. In joint's clone, run: {_FOR_A_GPU}"
    elif has_gpu and not gpus:
        yield f"On a GPU, PyTorch searches in its place. For FAISS there, run in joint's clone: {_FOR_A_GPU}"


def _version_of(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "missing"
