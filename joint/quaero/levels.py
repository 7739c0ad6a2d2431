"""A Document's structure as the levels that HIPE scores apart."""

from joint.document import Document, Span
from joint.formats.taxonomy import family_of
from joint.text.nesting import depths

LEVELS = ("coarse", "fine", "component", "nested", "metonymic_coarse", "metonymic_fine")


def levels(document: Document) -> list[set[tuple[Span, str]]]:
    """The typed spans of each of LEVELS. Coarse and fine are of the outermost mentions."""
    mentions = [mention for mention in document.mentions if mention.type]
    by_depth = list(zip(mentions, depths([mention.span for mention in mentions]), strict=True))
    fine = {(m.span, m.type or "") for m, depth in by_depth if not depth}
    nested = {(m.span, m.type or "") for m, depth in by_depth if depth}
    intended = {(m.span, m.intended) for m in document.mentions if m.intended}
    coarse, intended_coarse = ({(span, family_of(type)) for span, type in level} for level in (fine, intended))
    return [coarse, fine, {(c.span, c.type or "") for c in document.components}, nested, intended_coarse, intended]
