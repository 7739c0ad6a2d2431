"""Expanding the rules in this folder's text files. `stories.txt` describes their notation."""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

_CALL = re.compile(r"<([a-z-]+)(?:@(\d))?((?: \w+)*)>")
_CHOICE = re.compile(r"\(([^()]*)\)")
_FORMS = re.compile(r"\w+(?:/\w+)+")


@dataclass
class Grammar:
    rules: dict[str, list[str]]

    @classmethod
    def load(cls) -> "Grammar":
        rules = {}
        for path in sorted(Path(__file__).parent.glob("*.txt")):
            for section in path.read_text("utf-8").split("\n== ")[1:]:
                name, _, body = section.partition("\n")
                options = (option.strip() for option in re.split(r"\n| ; ", body))
                rules[name] = [option for option in options if option and not option.startswith("//")]
        return cls(rules)

    def expand(self, template: str, random: Random) -> str:
        """It is left with only its mentions and quotations to fill in."""

        def called(call: re.Match) -> str:
            option = random.choice(self.rules[call[1]])
            if form := call[2]:
                option = _FORMS.sub(lambda forms: forms[0].split("/")[int(form)], option, count=1)
            for number, argument in enumerate(call[3].split(), 1):
                option = option.replace(f"${number}", argument)
            return self.expand(option, random)

        while _CHOICE.search(template):
            template = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), template)
        return _CALL.sub(called, template)
