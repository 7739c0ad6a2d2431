"""The parts of a mail thread that no "From:" marks: where a message starts, who signs it, and its disclaimer."""

from functools import cache

import regex

from joint.document import Span
from joint.lang import ENGLISH, LANGUAGES, Language, en, in_any_language
from joint.lang.names import PARTICLE_PATTERN
from joint.text.line_labels import LineLabel
from joint.text.lines import Line, breaks_thread

_WORD = r"\p{Lu}[\p{L}\p{M}'’.-]{0,30}"
_NAME = rf"{_WORD}(?: (?:{PARTICLE_PATTERN} )?{_WORD}){{0,3}}"
_WHEN = r"(?:\d{1,4}[-/.:]\d{1,2}(?:[-/.:]\d{1,4})?\s*(?i:[ap]m)?\s*(?:\p{Lu}{2,4}\b\s*)?){1,2}"
_ONLY_WHEN = regex.compile(_WHEN)
# As Lotus Notes writes it: "Ida Berg/Sales/Acme@Acme on 03/14/2001 09:41 AM".
_AUTHOR = regex.compile(
    rf"""(?:"?(?P<name>(?:{_WORD}, )?{_NAME})"?(?:\s?[/@][^<\n]{{1,80}}?)?(?:\s<[^<>\n]{{3,100}}>\S*)?"""
    r"""|<?(?P<name>\S{1,64}@[\w.-]{3,80})>?)"""
    rf"""(?P<when>\s+(?:{ENGLISH.before_date_of_reply.lower()} )?{_WHEN})?"""
)
_SIGNATURE = regex.compile(rf"(?:[-–—~]{{1,2}} ?)?(?P<name>{_NAME})(?:\s?[,|(].{{0,60}})?")
_ON = rf"(?:{in_any_language('before_date_of_reply')})\s"
_WROTE = regex.compile(
    rf"""(?P<date>{_ON}.{{0,80}}\d(?:\s?(?i:[ap]m))?+,?\s|{_ON}.{{1,40}},\s)?
        "?(?P<name>[^\s<>"][^<>"]{{0,80}}?)"?
        (?:\s\([^()]*\))? (?P<address>\s<[^<>]{{0,100}}>)? \s+(?:{in_any_language("wrote_pattern")}):""",
    regex.VERBOSE | regex.DOTALL,
)
_LINES_ABOVE, _LONGEST_LINE, _LONGEST_HEADER = 4, 200, 300


def starts_message(line: Line) -> bool:
    return len(line.text) < _LONGEST_LINE and breaks_thread(line.text)


def authors_above_headers(lines: list[Line], labels: list[LineLabel | None]) -> dict[int, Span]:
    """Return the lines that name a message's author with no "From:", each with the span of the name.

    Such a line comes just before "To:", and has a date or an address. A name alone would be a signature.
    """
    authors = {}
    for to in (at for at, label in enumerate(labels) if label and label.header == "to"):
        has_date = False
        for at in range(to - 1, max(to - 1 - _LINES_ABOVE, -1), -1):
            text = lines[at].text
            if _ONLY_WHEN.fullmatch(text) or en.ABOUT_THE_SENDER.match(text):
                has_date = True
                continue
            author = len(text) < _LONGEST_LINE and _AUTHOR.fullmatch(text)
            if author and (has_date or author["when"] or "@" in text):
                authors[at] = author.span("name")
            break
    return authors


def author_of_reply(line: Line, following: Line) -> Span | None:
    """As in "On Monday at 9:41, Ida Berg wrote:". Prose may say "Orwell wrote:" too."""
    match = len(line.text) < _LONGEST_HEADER and line.text.endswith(":") and _WROTE.fullmatch(line.text)
    is_of_mail = match and (following.depth > line.depth or match["address"] or ":" in (match["date"] or ""))
    return match.span("name") if match and is_of_mail else None


def signature(line: Line, previous: Line | None) -> Span | None:
    """Return the span of a name that follows a closing such as "Best wishes"."""
    if len(line.text) > _LONGEST_LINE:
        return None
    for language in LANGUAGES:
        closing, signed_closing = _closings(language)
        follows_closing = previous is not None and closing.fullmatch(previous.text)
        signed = (_SIGNATURE if follows_closing else signed_closing).fullmatch(line.text)
        if signed and signed["name"].split()[0].lower() not in language.openers:
            return signed.span("name")
    return None


def is_closing(line: Line) -> bool:
    """Tell "Best wishes,", with or without a name."""
    patterns = (pattern for language in LANGUAGES for pattern in _closings(language))
    return len(line.text) <= _LONGEST_LINE and any(pattern.fullmatch(line.text) for pattern in patterns)


@cache
def _closings(language: Language) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """Return the patterns of a closing by itself, and of one with a name."""
    farewell, thanks = f"(?i:{language.farewell_pattern})", f"(?i:{language.thanks_pattern})"
    signed = rf"(?:{farewell},?\s|{thanks},?[ \t\r]*\n[\s>]*)(?P<name>{_NAME})(?<!\.)"
    return regex.compile(rf"(?:{farewell}|{thanks})(?:[,.]|\s?!)?"), regex.compile(signed)


def is_disclaimer(line: Line) -> bool:
    return any(language.disclaimer.search(line.text) for language in LANGUAGES)
