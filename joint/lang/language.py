"""What the rest of the code asks of a language. Each language is a subclass that fills it in."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from regex import Pattern

from joint.lang.pronouns import Pronoun

NEVER = r"(?!)"
"""The pattern for something that a language lacks."""

Rewrite = tuple[int, int, str]
"""A span of a text, and the words to put there."""


class Place(NamedTuple):
    """Where a pronoun stands."""

    text: str
    start: int
    end: int
    phrase_end: int | None = None  # of the shortest longer mention that starts with it, as "her book" does
    precedes_mention: bool = False  # another mention starts at the next word


class Language(ABC):
    """Words are in lower case unless their case matters, and a `_pattern` is a part for a longer pattern.

    A model is trained with these lists, so it may need training again after a change.
    """

    code: str  # in ISO 639-1
    name: str  # in English

    # Words and sentences
    abbreviation_pattern: str  # with its full stop
    clitic_pattern: str  # a word that leans on the one before it, as "n't" does
    elision_pattern: str  # a word that leans on the next, with its apostrophe
    one_letter_word_pattern: str  # a full stop after it ends a sentence, and not an initial
    spaced_closers: frozenset[str]  # closing quotation marks that follow a space
    unfinished_pattern: str  # a line that ends in one of these words runs on
    small_in_titles_pattern: str
    speech_dash_pattern: str  # it opens a turn of dialogue
    speech_tag_pattern: str  # a "she said" that stands inside the quotation marks

    # Closed classes
    articles: frozenset[str]
    indefinite_articles: frozenset[str]
    numerals: frozenset[str]
    definite_determiners: frozenset[str]
    demonstratives: frozenset[str]
    and_word: str
    of_word: str
    conjunctions: frozenset[str]  # as they are written
    coordinators: frozenset[str]
    before_conjuncts: frozenset[str]  # as "both" is
    both: Pattern[str]  # "they both"
    singular_verbs: frozenset[str]
    relative_pronouns: frozenset[str]
    after_head: frozenset[str]  # a noun phrase's head comes before the first of these
    names_modify_nouns_before_them: bool  # so a name after a job may be a party's, and not the person's
    locating_prepositions: frozenset[str]
    possessive_endings: tuple[str, ...]
    no_content: frozenset[str]  # as the alias table spells them
    plural_endings: tuple[tuple[str, str], ...]  # each with the singular's ending

    # Pronouns and gender
    pronouns: Mapping[str, Pronoun]  # NONE for one that tells nothing of what it stands for
    pronouns_tell_sex: bool  # "he" and "she" do, where no noun has a gender
    object_pronouns: frozenset[str]  # of the third person, which follow their verb
    transitive_verb: Pattern[str]  # a word that is surely one, if an object follows it
    spelt_like_pronouns: frozenset[str]  # in capitals
    titles: Mapping[str, Pronoun]  # words before a name that are no part of it, with the pronoun that each calls for
    gendered_nouns: Mapping[str, Pronoun]  # those whose very meaning calls for a pronoun; no job is among them

    # Names
    honorifics: frozenset[str]
    honorific_pattern: str  # those that may have a full stop
    name_fillers: frozenset[str]  # they do not count when two names are compared
    joins_name_pattern: str  # as in "Bank of England"
    jobs: frozenset[str]
    deputy_jobs: frozenset[str]
    legal_forms: frozenset[str]
    legal_forms_in_full: frozenset[str]
    openers: frozenset[str]  # words that get a capital from their place in a sentence or a greeting
    greetings: frozenset[str]  # a name after one of these is called out, as it is after a comma
    calendar: Pattern[str]
    never_a_name: Pattern[str]  # those words of the calendar that nobody is called, as someone may be April
    regions: Mapping[str, list[str]]  # more names and adjectives for those in `regions.csv`

    # Mail and chat. A mail program writes in its own language, so these are looked for in a text of any.
    headers: Mapping[str, str]  # from a header as a text writes it, to the standard one that it stands for
    sender_fields: frozenset[str]
    fields: frozenset[str]  # words that start a line with a colon, and are no speaker
    before_date_of_reply: str
    wrote_pattern: str  # what follows the author of a quoted reply, up to the colon
    reply_prefix_pattern: str  # before a subject, without its colon
    message_break: Pattern[str]
    farewell_pattern: str
    thanks_pattern: str  # a name after one of these is the writer's only on a line of its own
    disclaimer: Pattern[str]  # a sentence of one that speaks to any reader
    confidentiality: Pattern[str]  # another sentence of a disclaimer
    relative_day_pattern: str
    before_time: str

    # Definitions
    copula_pattern: str
    article_pattern: str  # with the space after it
    disambiguation_title: str
    disambiguation: Pattern[str]  # in the first sentence of such a page

    # A chain's label
    aside_pattern: str
    coordinator_pattern: str
    before_a_person: Pattern[str]  # words that describe, before the name
    final_possessive: Pattern[str]
    possessive_determiner: Pattern[str]
    pronoun_in_name: Pattern[str]
    unfit_for_label: Pattern[str]  # with one of these a phrase is a clause, or is nobody in particular

    @abstractmethod
    def definite_name(self, name: str) -> str:
        """Return the name as it stands in the middle of a sentence."""

    @abstractmethod
    def definite_description(self, description: str) -> str:
        """Return "the pilot" for "a pilot"."""

    @abstractmethod
    def without_article(self, phrase: str) -> str:
        """Take off a definite article in lower case."""

    @abstractmethod
    def stands_for(self, pronoun: str) -> Pronoun:
        """Return the pronouns that a word may be a form of. It is NONE if no name can replace it."""

    @abstractmethod
    def with_owner(self, owner: str, place: Place) -> Rewrite | None:
        """Put a name in the place of a possessive pronoun, if that can be done correctly."""

    @abstractmethod
    def with_name(self, name: str, place: Place) -> Rewrite | None:
        """Put a name in the place of any pronoun, if that can be done correctly."""

    def __reduce__(self) -> str:
        """Each language is one object, by which its compiled patterns are cached."""
        return self.name.upper()


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def capitalised(name: str) -> str:
    """Return it for the start of a sentence. "eBay" stays as it is."""
    return name[0].upper() + name[1:] if name.split()[0].islower() else name
