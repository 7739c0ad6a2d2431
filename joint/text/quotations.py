"""What stands between quotation marks. Whether anyone says it is for the model to tell."""

import regex

from joint.document import Span

_IN_PARAGRAPH = r"(?!\n[ \t\r]*\n)"
_OPENS_AGAIN = r"(?<=\S)(?=[ \t\r]*\n\s*{}\w)(?P<goes_on>)"  # a speech of several paragraphs closes only the last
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
    """The outermost, with their marks. A speech of several paragraphs is one."""
    spans, goes_on = list[Span](), False
    for match in _QUOTATION.finditer(text):
        is_continued = goes_on and text[spans[-1][1] : match.start()].isspace()
        start = spans.pop()[0] if is_continued else match.start()
        spans.append((start, match.end()))
        goes_on = match["goes_on"] is not None
    return spans
