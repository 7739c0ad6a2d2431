"""The personal pronouns, whatever words a language has for them."""

from enum import IntFlag


class Pronoun(IntFlag):
    """Each stands for all its forms. A chain's pronouns are their union."""

    NONE = 0
    I = 1  # noqa: E741
    WE = 2
    YOU = 4
    HE = 8
    SHE = 16
    IT = 32
    THEY = 64


def by_word(words: dict[Pronoun, str]) -> dict[str, Pronoun]:
    """Turn each pronoun's words, which spaces separate, into a table from word to pronoun."""
    return {word: pronoun for pronoun, listed in words.items() for word in listed.split()}
