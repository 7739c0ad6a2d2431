import sys
from typing import TYPE_CHECKING

from joint.cli.options import Commands
from joint.document import Document

if TYPE_CHECKING:
    from joint.inference.linker import Linker


def register(commands: Commands) -> None:
    commands.add_parser("train", help="train a model (see `joint train --help`)")


def run(arguments: list[str]) -> None:
    """Train, and then show what the best checkpoint makes of the dev documents."""
    if any(argument.partition("=")[0] == "--recipe" for argument in arguments):
        from joint.training.recipes import run_recipe

        return run_recipe(arguments)

    from rich.console import Console

    from joint.cli.terminal import show_document
    from joint.inference.linker import Linker
    from joint.training.cli import train
    from joint.training.run_folder import EXPORTED

    cli = train(arguments)
    exported = cli.folder / EXPORTED
    if not cli.trainer.is_global_zero or not exported.exists():
        return
    kb, dev, recipe = cli.model.kb.folder, cli.datamodule.dev, cli.model.recipe
    linker = Linker.load(exported, kb)
    for index in range(min(2, len(dev))):
        text = dev[index].text
        show_document(linker(text if len(text) < 600 else text[:600].rpartition(" ")[0]), Console())
    if recipe.retain:
        _compare(Linker.load(recipe.start_from, kb), linker, list(dev), recipe.strategy)
    print(f"Link your own text with: joint predict FILE --checkpoint {exported} --kb {kb}", file=sys.stderr)


def _compare(start: "Linker", tuned: "Linker", dev: list[Document], strategy: str) -> None:
    from rich.console import Console

    from joint.cli.terminal import show_change
    from joint.evaluation.scoring import score_linker
    from joint.training.module import HEADLINE

    before, after = (score_linker(linker, dev, strategy, False, False) for linker in (start, tuned))
    print(f"F1 on {len(dev):,} dev document{'s' * (len(dev) > 1)}, with 95% intervals:")
    show_change(before, after, HEADLINE, Console())
    if sum(after.get(name, 0) - before.get(name, 0) for name in HEADLINE) <= 0:
        print("These documents show no gain. Keep the model that you had, or check more documents.")
