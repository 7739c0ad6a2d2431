"""Other spellings of a name, as a table's maker might type it, and the names of its namesakes."""

from dataclasses import dataclass
from random import Random
from string import ascii_uppercase, digits

import regex

from joint.lang import en
from joint.lang.names import other_forms
from joint.text.names import parse_name

_SHORTEST_WITH_A_SLIP = 6


@dataclass
class NameVariants:
    random: Random
    words: list[str]  # of other names

    def same_entity(self, name: str, is_proper: bool) -> str:
        """A name that the text gives in part, in another order or number, or with a slip."""
        random, words, other = self.random, name.split(), self.random.choice(self.words)
        way = random.random()
        if is_proper and len(words) == 1 and way < 0.75:
            return f"{name} {other}" if way < 0.5 else f"{other} {name}"
        if is_proper and way < 0.2:
            return f"{name} {random.choice(en.LISTED_LEGAL_FORMS)}"
        if len(words) > 1 and way < 0.5:
            return f"{words[-1]}, {' '.join(words[:-1])}"
        if not is_proper and way < 0.75:
            return en.in_other_number(name)
        return self._with_a_slip(name)

    def as_listed(self, name: str) -> str:
        """A staff list may put the surname first, add a title, or have a slip."""
        *given, last = name.split()
        if not (given and name.replace(" ", "").isalpha()) or parse_name(name).gender:
            return name
        title = self.random.choice(en.LISTED_TITLES)
        ways = [name, f"{last}, {' '.join(given)}", f"{title} {name}", self._with_a_slip(name)]
        return self.random.choices(ways, [16, 2, 1, 1])[0]

    def _with_a_slip(self, name: str) -> str:
        inside_words = [at for at in range(2, len(name)) if name[at - 2 : at + 1].isalpha()]
        if len(name) < _SHORTEST_WITH_A_SLIP or not inside_words:
            return name
        at = self.random.choice(inside_words)
        return name[:at] + self.random.choice(["", name[at] * 2, self.random.choice("aeiouyscz")]) + name[at + 1 :]

    def synonym(self, name: str) -> str:
        """A handle, a longer name, or one with nothing in common."""
        first, *rest = name.split()
        handle = (first[0] + "".join(rest)).lower() if rest else self.unrelated()
        return self.random.choice([handle, f"{name} {self.random.choice(self.words)}", self.unrelated()])

    def unrelated(self) -> str:
        return " ".join(self.random.choices(self.words, k=self.random.randint(1, 3)))

    def twin(self, name: str, kept: str) -> str:
        """A name with the same word in the same place."""
        return " ".join(word if word == kept else self.random.choice(self.words) for word in name.split())

    def subtype(self, name: str) -> str:
        """Make a narrower name, as a vocabulary has "Gout, Juvenile" beside "Gout"."""
        return f"{name}, {self.unrelated()}"

    def other_entity(self, name: str) -> str:
        """A name that shares a first name with it, or a surname, or all but a number."""
        random, words = self.random, name.split()
        if name.isupper() and len(words) == 1 and random.random() < 0.6:  # codes that differ in one character
            at = random.choice([len(name) - 1, random.randrange(len(name))])
            return name[:at] + random.choice(sorted(set(ascii_uppercase + digits) - {name[at]})) + name[at + 1 :]
        if regex.search("[0-9]", name):
            return regex.sub("[0-9](?=[^0-9]*$)", lambda digit: str((int(digit[0]) + random.randint(1, 9)) % 10), name)
        if len(words) == 1:
            return f"{name} {random.choice(self.words)}"
        if (gender := parse_name(name).gender) and random.random() < 0.6:  # a spouse
            return f"{en.TITLE_OF_SPOUSE[gender]} {words[-1]}"
        changed = random.choice([0, -1])
        words[changed] = random.choice(self.words)
        if changed == -1 and (nicknames := sorted(other_forms(words[0].lower()))) and random.random() < 0.3:
            words[0] = random.choice(nicknames).title()
        return " ".join(words)
