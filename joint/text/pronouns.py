"""English personal pronouns, titles and words of kinship: the closed classes of words that say who can be meant."""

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


def _by_word(words: dict[Pronoun, str]) -> dict[str, Pronoun]:
    return {word: pronoun for pronoun, listed in words.items() for word in listed.split()}


PRONOUNS = _by_word(
    {
        Pronoun.I: "i me my mine myself",
        Pronoun.WE: "we us our ours ourselves",
        Pronoun.YOU: "you your yours yourself yourselves",
        Pronoun.HE: "he him his himself",
        Pronoun.SHE: "she her hers herself",
        Pronoun.IT: "it its itself",
        Pronoun.THEY: "they them their theirs themselves themself",
    }
)
GENDERED = frozenset(word for word, pronoun in PRONOUNS.items() if pronoun in (Pronoun.HE, Pronoun.SHE))
TITLES = _by_word(
    {
        Pronoun.HE: "mr mister sir uncle",
        Pronoun.SHE: "mrs ms miss madam madame aunt",
        Pronoun.NONE: """mx dr doctor prof professor rev reverend president vice senator sen governor gov mayor judge
            justice chief prime minister secretary chancellor councillor general gen colonel col captain capt
            lieutenant lt sergeant sgt admiral officer inspector coach pope bishop saint st emperor
            king queen prince princess lord lady dame father mother brother sister""",
    }
)
"""Words before a name that are no part of it, with the pronoun that each calls for. King County calls for none."""
GENDERED_NOUNS = _by_word(
    {
        Pronoun.HE: "man boy gentleman father dad son brother husband boyfriend uncle nephew grandfather grandson",
        Pronoun.SHE: """woman girl lady mother mom mum daughter sister wife girlfriend aunt niece grandmother
            granddaughter""",
    }
)
"""Nouns whose very meaning calls for a pronoun. No job is among them."""
