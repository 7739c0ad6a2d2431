"""Making a hand-edited document agree with itself. A mention's `entity` counts, as it does in scoring."""

from dataclasses import replace

from joint.document import Candidate, Chain, Document, Mention, link_of

Link = Mention | Chain | Candidate


def reconciled(document: Document) -> Document:
    """A name or a URL that was left behind by a change of `entity` gives way to the right one, or to none."""
    chains = {chain.id: chain for chain in document.chains}
    pairs = [(mention, chains[mention.chain]) for mention in document.mentions if mention.chain in chains]
    if all(mention.entity == chain.entity for mention, chain in pairs):
        return document
    upheld = {chain.id for mention, chain in pairs if mention.entity == chain.entity}
    known: dict[str | None, Link] = {chain.entity: chain for chain in document.chains if chain.id in upheld}
    known |= {candidate.entity: candidate for chain in document.chains for candidate in chain.candidates}
    known |= {mention.alone.entity: mention.alone for mention in document.mentions if mention.alone}

    def mended(mention: Mention) -> Mention:
        chain = chains.get(mention.chain)  # type: ignore[arg-type]
        if chain is None or chain.entity == mention.entity or (chain.name, chain.url) != (mention.name, mention.url):
            return mention
        right = known.get(mention.entity) if mention.entity else None
        if (right.name if right else None) == mention.name:
            return mention
        return replace(mention, **link_of(replace(right or Chain(0, mention.entity), score=None)), anchor=None)  # type: ignore[arg-type]

    mentions = list(map(mended, document.mentions))
    for mention in reversed(mentions):
        if mention.chain in chains and mention.chain not in upheld:
            rivals = [each for each in chains[mention.chain].candidates if each.entity != mention.entity]
            bare = replace(chains[mention.chain], description=None, found_by=[], candidates=rivals)
            chains[mention.chain] = replace(bare, **link_of(mention))
    return replace(document, mentions=mentions, chains=list(chains.values()))
