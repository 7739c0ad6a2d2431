"""What each stage of the network hands to the next, to the losses and to decoding."""

from dataclasses import dataclass

from torch import Tensor

from joint.model.coref.antecedents import Antecedents
from joint.model.coref.attribution import Attribution
from joint.model.coref.clustering import Joins
from joint.model.coref.confidence import Support
from joint.model.coref.speakers import Speakers
from joint.model.linking.clusters import Clusters
from joint.model.linking.confidence import LinkSupport
from joint.model.mentions.detector import Detection
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.surface_forms import SurfaceForms
from joint.model.retrieval.candidates import Links
from joint.model.retrieval.descriptions import Fits
from joint.model.retrieval.given_candidates import Allowed
from joint.ragged import Groups, Tensors


@dataclass
class LinkedMentions:
    """Mentions, each linked by itself."""

    mentions: Mentions
    forms: SurfaceForms
    singletons: Clusters
    links: Links
    fits: Fits


@dataclass
class Coreference:
    attribution: Attribution  # it has no rows if the network has not learnt quotations
    speakers: Speakers
    antecedents: Antecedents
    joins: Joins
    allowed: Allowed | None  # each chain's entities, if mentions came with their candidates

    @property
    def chains(self) -> Groups:
        return self.joins.chains


@dataclass
class Linking:
    """Links say which entity a cluster is, whether or not that is worth a link."""

    every_span: LinkedMentions  # with the spans that the KB proposed in vain
    mention_links: Links
    coreference: Coreference
    chain_links: Links

    def wanted(self, mentions: Mentions, links_all: Tensor) -> tuple[Links, Links]:
        """Return the mentions' and the chains' links, with NIL for what their documents do not want linked."""
        chain_document = self.coreference.chains.max(mentions.document)
        of_mentions = self.mention_links.wanted(links_all[mentions.document])
        return of_mentions, self.chain_links.wanted(links_all[chain_document])


@dataclass
class Confidence(Tensors):
    """Calibrated probabilities, with a row for each mention."""

    of_chain: Tensor  # the probability that it is in the right chain
    of_link: Tensor  # and that its chain's likeliest entity is its own
    support: Support  # these two are the calibrators' inputs
    link_support: LinkSupport


@dataclass
class Output:
    detection: Detection
    linking: Linking | None  # None with no mention, or for a network that has learnt neither chains nor links
    confidence: Confidence | None = None  # None in training too
