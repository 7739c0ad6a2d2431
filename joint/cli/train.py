import sys

from joint.cli.options import Commands


def register(commands: Commands) -> None:
    commands.add_parser("train", help="train a model (see `joint train --help`)")


def run(arguments: list[str]) -> None:
    """Train, and then show what the best checkpoint makes of some dev documents."""
    from rich.console import Console

    from joint.cli.terminal import show_document
    from joint.inference.linker import Linker
    from joint.training.cli import train
    from joint.training.run import EXPORTED

    cli = train(arguments)
    exported = cli.folder / EXPORTED
    if not cli.trainer.is_global_zero or not exported.exists():
        return
    kb, dev = cli.model.kb.folder, cli.datamodule.dev
    linker = Linker.load(exported, kb)
    for index in range(min(2, len(dev))):
        text = dev[index].text
        show_document(linker(text if len(text) < 600 else text[:600].rpartition(" ")[0]), Console())
    print(f"Link your own text with: joint predict FILE --checkpoint {exported} --kb {kb}", file=sys.stderr)
