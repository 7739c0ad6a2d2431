"""The label at the start of a line: a speaker's name, perhaps with a time, or the name of a field."""

from dataclasses import dataclass

import regex

from joint.document import Span

_TIME = r"\d{1,2}[:.]\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?(?i:[ap]\.?m\.?))?"
_DATE = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|(?i:today|yesterday))(?:,|\ at)?[\ T]"
_STAMP = rf"(?P<stamp>[\[(]?(?:{_DATE})?{_TIME}[\])]?)"
_CAPITALISED = r"\p{Lu}[\w.'’-]{0,30}"
_NAME = rf"""(?P<name>
      {_CAPITALISED} (?:\ (?:{_CAPITALISED}|\d{{1,3}}|de|van|von|da|al|bin)){{0,4}}
    | \p{{Ll}}{{2,15}}\ \d{{1,2}}                       # speaker 1
    | \p{{L}}[\w.-]{{0,30}}                             # a handle
)"""
_LABEL = regex.compile(
    rf"""
      (?:{_STAMP}\s{{1,4}}(?:-\ )?)?
      (?: <@?{_NAME}>\s
        | \*{{0,2}}@?{_NAME}\*{{0,2}} (?:\s{{1,4}}{_STAMP}|\ \([^()\n]{{1,40}}\))? :\*{{0,2}}(?:\s|$)
      )
    | \*{{0,2}}{_NAME}\*{{0,2}} (?:\ {{2,4}}|\t|\ [-—·]\ |,\ |\ (?=[\[(])|\ (?=.*[AP]M$)) {_STAMP}$
    """,
    regex.VERBOSE,
)
_HEADERS = frozenset({"from", "to", "cc", "bcc", "date", "sent", "subject", "reply-to"})
_SENDERS = frozenset({"sender", "author", "reporter", "requester"})
_NAMES_ONLY = regex.compile(r"\s*\p{Lu}\w+(?:,?\ (?:\p{Lu}[\w'’-]*|and|of|&))*$")
_FIELDS = frozenset(
    """action actions address agenda apologies attendees background caution comment conclusion context decision
    description details edit email error example fyi fw fwd goal goals idea important issue location nb note notes
    p.s. phone plan problem ps re reason reminder result source status step summary tel time tip title tldr todo
    topic update warning""".split()  # noqa: SIM905
)


@dataclass
class Label:
    name: str
    span: Span  # of the name, in the line
    end: int
    has_stamp: bool
    fills_line: bool
    heads_name: bool  # only a name follows it, as in a form

    @property
    def header(self) -> str | None:
        """Which of a message's it is. A ticket's reporter is its `from`."""
        name = self.name.lower()
        return name if name in _HEADERS else "from" if name in _SENDERS and self.heads_name else None

    @property
    def may_be_speaker(self) -> bool:
        words = self.name.lower().split()
        return not (self.header or self.heads_name or words[0] in _FIELDS or words[-1] in _FIELDS)


def find_label(line: str) -> Label | None:
    if not (match := _LABEL.match(line)):
        return None
    end, has_stamp = match.end(), bool(match["stamp"])
    heads_name = not has_stamp and bool(_NAMES_ONLY.match(line, end))
    return Label(match["name"], match.span("name"), end, has_stamp, end == len(line), heads_name)
