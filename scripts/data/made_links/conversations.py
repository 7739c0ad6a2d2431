"""Mail, talk and notes among made-up people, who are named in all the ways that people are.

Each mention's `name` is its person's, for the table that training cuts. The sentences are real, and unrelated.
"""

from dataclasses import dataclass
from random import Random
from string import ascii_uppercase

from joint import Document, Mention
from joint.lang.names import other_forms
from scripts.data.made_links.drafts import Draft, Piece, marked
from scripts.data.made_links.facts import PERSON
from scripts.data.made_links.frames import ANYTHING, Frames

_GREETINGS = ("", "", "Hi ", "Dear ", "Hello ", "Thanks, ", "Good morning ")
_CLOSINGS = ("", "Thanks,\n", "Regards,\n", "Best\n", "Cheers, ")
_TITLES = ("Mr", "Mr.", "Mr.", "Ms", "Mrs", "Mrs.", "Miss", "Dr", "Dr.")
_NUMBERED = ("Unit", "Block", "Bay", "Model", "Order", "Route", "Server", "Ward", "Plan", "Sector", "Valve", "Lab")


@dataclass
class Person:
    first: str
    last: str
    called: str  # their first name, or a nickname
    initial: str
    domain: str
    title: str
    is_listed_by_title: bool

    def says(self, text: str) -> Mention:
        name = f"{self.first} {self.last}"
        listed = f"{self.title} {self.last if len(name) % 2 else name}" if self.is_listed_by_title else name
        return marked(text, entity=f"the made-up {name}", name=listed)


@dataclass
class Conversations:
    first_names: list[str]
    surnames: list[str]
    frames: Frames
    random: Random

    def document(self) -> Document:
        write = self.random.choices([self._mail, self._notes, self._talk], [4, 5, 2])[0]
        return write().document(kb="table")

    def long_talk(self, turns: int) -> Document:
        return self._talk(turns).document(kb="table")

    def _people(self, count: int, listed_by_title: float = 0) -> list[Person]:
        """Make up people, of whom some share a first name or a surname."""
        random, people, domain = self.random, list[Person](), f"{self.random.choice(self.surnames).lower()}.com"
        while len(people) < count:
            first, last = random.choice(self.first_names), random.choice(self.surnames)
            if people and random.random() < 0.12:
                first, last = random.choice([(random.choice(people).first, last), (first, random.choice(people).last)])
            others = sorted(form for form in other_forms(first.lower()) if len(form) > 2)
            common = [form.title() for form in others if form.title() in self.first_names] or [first[:4]]
            called = random.choice(common) if random.random() < 0.25 else first
            if all((first, last) != (person.first, person.last) for person in people):
                initial, title = random.choice(ascii_uppercase), random.choice(_TITLES)
                people.append(Person(first, last, called, initial, domain, title, random.random() < listed_by_title))
        return people

    def _in_full(self, person: Person) -> Mention:
        first, last = person.first, person.last
        forms = [
            f"{first} {last}",
            f"{person.called} {last}",
            f"{first} {person.initial}. {last}",
            f"{first[0]}. {last}",
        ]
        return person.says(self.random.choices(forms, [6, 6, 1, 1])[0])

    def _in_short(self, person: Person, others: list[Person]) -> Mention:
        """Nobody is called by a word that would not tell them from the others."""
        weights = [0, 1, 6] if person.is_listed_by_title else [7, 1, 1]
        [said] = self.random.choices([person.called, person.last, f"{person.title} {person.last}"], weights)
        is_shared = any(o is not person and (o.first == person.first or o.last in said) for o in others)
        return self._in_full(person) if is_shared else person.says(said)

    def _in_header(self, person: Person, style: int) -> list[Piece]:
        random, first, last = self.random, person.first, person.last
        inverted = f"{last}, {first}" + random.choice(["", "", "", f" {person.initial}."])
        local = random.choice(
            [f"{first}.{last}"] * 4 + [f"{person.called}_{last}", f"{first[0]}.{last}", first[0] + last]
        )
        address = person.says(f"{local if random.random() < 0.15 else local.lower()}@{person.domain}")
        styles: list[list[Piece]] = [
            [person.says(inverted)],
            [person.says(inverted)],
            [address],
            [self._in_full(person)],
            [self._in_full(person), " <", address, ">"],
            ['"', person.says(inverted), '" <', address, ">"],
            [self._in_full(person), f"/{random.choice(['Corp', 'NA', 'Sales', 'LON'])}/{person.domain[:3].upper()}"],
        ]
        return styles[style % len(styles)]

    def _listed(self, people: list[Person], style: int) -> list[Piece]:
        separator = "; " if style < 2 or self.random.random() < 0.3 else ", "
        return [piece for person in people for piece in (separator, *self._in_header(person, style))][1:]

    def _about(self, mention: Mention) -> list[Piece]:
        return [*self.frames.for_name(PERSON, self.random).filled(mention), " "]

    def _mail(self) -> Draft:
        random, draft = self.random, Draft()
        people = self._people(random.randint(2, 9))
        for number in range(random.choice([1, 1, 2, 3])):
            sender, addressee, *others = random.sample(people, len(people))
            style, copied = random.randrange(7), others[: random.choice([0, 0, 1, 3, 7])]
            draft.add("\n\n-----Original Message-----\n" * bool(number), "From: ", *self._in_header(sender, style))
            draft.add("\nTo: ", *self._listed([addressee], style))
            if copied:
                draft.add(random.choice(["\nCc: ", "\ncc: ", "; "]), *self._listed(copied, style))
            draft.add("\nSubject: ", " ".join(random.choice(self.frames.remarks).split()[:3]), "\n\n")
            if random.random() < 0.7:
                draft.add(
                    random.choice(_GREETINGS),
                    addressee.says(addressee.called),
                    random.choice([",\n", ":\n", ", ", "\n\n"]),
                )
            for _ in range(random.randint(1, 3)):
                if others and random.random() < 0.4:
                    other = random.choice(others)
                    draft.add(
                        *self._about(self._in_short(other, people) if random.random() < 0.6 else self._in_full(other))
                    )
                else:
                    draft.add(*self.frames.remark(sender.says(""), random), " ")
            if random.random() < 0.7:
                draft.add(
                    "\n", random.choice(_CLOSINGS), random.choice([sender.says(sender.called), self._in_full(sender)])
                )
        return draft

    def _notes(self) -> Draft:
        random, draft = self.random, Draft()
        people, named = self._people(random.randint(1, 4), listed_by_title=0.15), list[Person]()
        if random.random() < 0.15:
            draft.add(
                random.choice(["Present: ", "Members: ", "Authors: "]),
                *self._listed(people, random.choice([0, 3])),
                "\n",
            )
            named += people
        for _ in range(random.randint(1, 5)):
            person, way = random.choice(people), random.random()
            if way < 0.2:
                draft.add(*self.frames.for_name(ANYTHING, random).filled(self._code()), " ")
            elif person.is_listed_by_title or way < (0.85 if person in named else 0.35):
                draft.add(*self._about(self._in_short(person, people)))
            else:
                draft.add(*self._about(self._in_full(person)))
                named.append(person)
        return draft

    def _code(self) -> Mention:
        random = self.random
        letters, number = "".join(random.choices(ascii_uppercase, k=random.randint(2, 3))), random.randint(1, 9)
        number = random.choice([number, random.randint(10, 999)])
        word = random.choice([random.choice(_NUMBERED), random.choice(self.surnames)])
        forms = [f"{letters}{number}", f"{letters}{random.choice(ascii_uppercase)}", f"{word} {letters}-{number}"]
        forms += [f"{word} {number}"] * 3 + [f"{word} {letters}{number}", f"{random.randint(1990, 2030)} {word} Review"]
        code = random.choice(forms)
        return marked(code, entity=f"the made-up {code}", name=code)

    def _talk(self, turns: int = 0) -> Draft:
        """A few people do most of the talking."""
        random, draft = self.random, Draft()
        people, is_formal = self._people(random.randint(2, 6)), random.random() < 0.7
        for _ in range(turns or int(3 * 25 ** random.random() ** 2)):
            [speaker], other = random.choices(people, [2**-rank for rank in range(len(people))]), random.choice(people)
            label = speaker.says(f"{speaker.first} {speaker.last}") if is_formal else self._label(speaker, people)
            draft.add(label, ": ")
            if other is not speaker and random.random() < 0.25:
                called = self._in_short(other, people)
                ways: list[list[Piece]] = [[random.choice(_GREETINGS), called, ". "], self._about(called)]
                draft.add(*random.choice(ways))
            draft.add(*self.frames.remark(speaker.says(""), random), "\n")
        return draft

    def _label(self, speaker: Person, people: list[Person]) -> Mention:
        is_shared = sum(person.first == speaker.first for person in people) > 1
        return speaker.says(f"{speaker.first} {speaker.last}" if is_shared else speaker.called)
