"""`nlp.add_pipe("joint")`. spaCy finds this module through an entry point."""

from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from joint.document import Document, Mention
from joint.votes.alignment import align

if TYPE_CHECKING:
    from joint.inference.linker import Linker

MENTIONS, CHAIN = "joint_mentions", "joint_chain_"


@Language.factory(
    "joint",
    default_config={"checkpoint": None, "kb": None, "device": "cpu", "strategy": "joint", "link": None},
    assigns=["doc.spans", "doc.ents", "token.ent_kb_id"],
)
def make_component(
    nlp: Language, name: str, checkpoint: str | None, kb: str | None, device: str, strategy: str, link: str | None
) -> "JointComponent":
    from joint.inference.linker import Linker  # spaCy imports this module for every pipeline, with or without us

    return JointComponent(Linker.load(checkpoint, kb, device), strategy, link)


class JointComponent:
    def __init__(self, linker: "Linker", strategy: str, link: str | None = None) -> None:
        self.linker, self.strategy, self.link = linker, strategy, link

    def __call__(self, doc: Doc) -> Doc:
        words = [(token.idx, token.idx + len(token)) for token in doc if not token.is_space]
        linked = self.linker(Document(doc.text, words=words), strategy=self.strategy, link=self.link)

        def span(mention: Mention, anchor: tuple[int, int] | None = None) -> Span:
            found = doc.char_span(*anchor or mention.span, mention.type or "MENTION", mention.entity or "")
            assert found is not None  # mentions are made of spaCy's own tokens
            return found

        for key in [key for key in doc.spans if key.startswith(CHAIN)]:
            del doc.spans[key]
        doc.spans[MENTIONS] = list(map(span, linked.mentions))
        for number, cluster in enumerate((c for c in linked.clusters() if len(c) > 1), 1):
            doc.spans[f"{CHAIN}{number}"] = list(map(span, cluster))

        if doc.has_annotation("ENT_IOB"):  # an earlier component's entities stay, and gain links
            mentions = align([(ent.start_char, ent.end_char) for ent in doc.ents], linked.mentions, "head")
            for ent in doc.ents:
                if (mention := mentions.get((ent.start_char, ent.end_char))) and mention.entity:
                    for token in ent:
                        token.ent_kb_id_ = mention.entity
        else:
            names = [mention for mention in linked.mentions if mention.kind == "name" or mention.anchor]
            doc.ents = tuple(filter_spans(span(mention, mention.anchor) for mention in names))
        return doc
