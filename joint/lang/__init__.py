"""Every word list and pattern of a language, one module for each. Text in any other is read with English's."""

from joint.lang.en import ENGLISH
from joint.lang.fr import FRENCH
from joint.lang.language import Language

LANGUAGES = ENGLISH, FRENCH


def language_of(code: str | None) -> Language:
    return next((language for language in LANGUAGES if language.code == code), ENGLISH)


def in_any_language(pattern: str) -> str:
    """Return one pattern for all the languages' patterns of that name."""
    return "|".join(getattr(language, pattern) for language in LANGUAGES)
