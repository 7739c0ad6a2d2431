"""What stands between quotation marks. Whether anyone says it is for the model to tell."""

import regex

from joint.document import Span

_IN_PARAGRAPH = r"(?!\n[ \t\r]*\n)"
_OPENS_AGAIN = r"(?<=\S)(?=[ \t\r]*\n\s*{}\w)"  # a speech of several paragraphs closes only the last
_QUOTATION = regex.compile(
    rf"""
      “ (?:{_IN_PARAGRAPH}[^“”])+? (?:”|{_OPENS_AGAIN.format("“")})
    | (?<![\w.!?"]) "(?<!,"(?=\s)) (?:{_IN_PARAGRAPH}[^"])+? (?:{_OPENS_AGAIN.format('"')}|")
    | « (?:{_IN_PARAGRAPH}[^«»])+ »
    | `` (?:{_IN_PARAGRAPH}[^`])+? ''
    # A single mark is mostly an apostrophe, so it closes only after punctuation.
    | (?<![\w.,!?]) ['‘](?=\p{{L}}) (?:{_IN_PARAGRAPH}(?!\s['‘]\w).){{1,1000}}? (?:[.,!?;…—-]['’]|['’](?=[.,]))(?!\w)
    """,
    regex.VERBOSE | regex.DOTALL,
)


def find_quotations(text: str) -> list[Span]:
    """The outermost, with their marks."""
    return [match.span() for match in _QUOTATION.finditer(text)]
