"""Writing names in place of English pronouns."""

import re

from joint.document import Document, Mention

# "I" and "you" stay, since a name would not agree with their verbs; so do "herself" and its like.
_PLAIN = frozenset({"he", "him", "she", "her", "it", "they", "them"})
_POSSESSIVE = frozenset({"his", "hers", "its", "their", "theirs"})
_OTHER_PRONOUN = re.compile(r"i|me|my|mine|we|us|ours?|you|yours?|\w+sel(f|ves)|th(is|at|ese|ose)|who|which")
_AFTER_NAME = re.compile(r",\s.*|\s\(.*|\s(?:who|whose|which|that)\s.*|\s?['’]s$|(?<=s)['’]$", re.DOTALL)
_ARTICLE = re.compile(r"(?:The|An?|an?|This|These) ")
_CONTRACTION = re.compile(r"['’](re|ve|ll)\b")
_SPELT_OUT = {"re": " are", "ve": " have", "ll": " will"}
_NEXT_WORD = re.compile(r"\s+(\w+)")
_NO_NOUN = re.compile(
    r"an?|the|t?his|that|some|to|of|in|on|at|as|by|for|from|with|into|about|up|down|out|off|back|away|but|so|if"
    r"|wh(en|at|y|o|ere|ether|ile)|how|because|before|after|again|too|yesterday|today|now|t?here|i[st]|was|\w{4,}ly"
)
_CAUSES = re.compile(r"\b(lets?|ma[dk]es?|help(s|ed)?|saw|sees?|heard)\s+$")
_LONGEST_NAME = 8


def resolve_pronouns(document: Document) -> str:
    """The text with each third-person pronoun replaced by its chain's name: "her book" by "Curie's book"."""
    text, edits = document.text, {}
    entity_names = {chain.id: chain.name for chain in document.chains}
    starts = {mention.start for mention in document.mentions}
    phrase_starts = {mention.start for mention in document.mentions if len(mention.text.split()) > 1}
    for cluster in document.clusters():
        source, name = _name_of(cluster, entity_names.get(cluster[0].chain))  # type: ignore[arg-type]
        for mention in cluster if name else ():
            word = mention.text.lower()
            if word not in _PLAIN | _POSSESSIVE or mention.text == "IT" or _is_inside(mention, source):
                continue
            written, end = name[0].upper() + name[1:] if mention.text[0].isupper() else name, mention.end
            if word in _POSSESSIVE or (word == "her" and _owns_something(mention, text, phrase_starts, starts)):
                written += _possessive_ending(name, is_plural=word.startswith("their"))
            elif contraction := _CONTRACTION.match(text, end):
                written, end = written + _SPELT_OUT[contraction[1]], contraction.end()
            edits[mention.start] = end, written
    parts, position = list[str](), 0
    for start, (end, written) in sorted(edits.items()):
        parts += text[position:start], written
        position = end
    return "".join(parts) + text[position:]


def _owns_something(her: Mention, text: str, phrase_starts: set[int], starts: set[int]) -> bool:
    """Whether "her" is as in "her book", and not as in "ask her", "give her books" or "let her go"."""
    following = _NEXT_WORD.match(text, her.end)
    if not following or following[1] in ("and", "or"):
        return False
    takes_object = _CAUSES.search(text, max(her.start - 10, 0), her.start)
    return her.start in phrase_starts or not (
        following.start(1) in starts or _NO_NOUN.fullmatch(following[1]) or takes_object
    )


def _possessive_ending(name: str, is_plural: bool) -> str:
    return "" if name.endswith(("'s", "’s")) else "'" if is_plural and name.endswith("s") else "'s"


def _name_of(cluster: list[Mention], entity_name: str | None) -> tuple[Mention | None, str]:
    """The chain's fullest name in the text, else its entity's, else its first short description."""
    phrases = [
        (mention, phrase)
        for mention in cluster
        if not _is_pronoun(mention)
        and 0 < len((phrase := " ".join(_AFTER_NAME.sub("", mention.text).split())).split()) <= _LONGEST_NAME
    ]
    names = [(m, phrase) for m, phrase in phrases if m.kind == "name" or (not m.kind and phrase.split()[-1].istitle())]
    if names:
        source, phrase = max(names, key=lambda pair: _fullness(pair[1]))
        if entity_name in (f"{phrase}'s", f"{phrase}’s"):  # McDonald's
            return source, entity_name
        return source, re.sub("^The ", "the ", phrase)
    if entity_name:
        return None, entity_name.partition(" (")[0]
    for source, phrase in phrases:
        return source, _ARTICLE.sub("the ", phrase, count=1) if _ARTICLE.match(phrase) else phrase
    return None, ""


def _fullness(phrase: str) -> int:
    """More of the name is better, and words that only describe are worse."""
    return sum(1 if word[0].isupper() else -1 for word in phrase.removeprefix("The ").removeprefix("the ").split())


def _is_pronoun(mention: Mention) -> bool:
    word = mention.text.lower()
    is_listed = word in _PLAIN | _POSSESSIVE or bool(_OTHER_PRONOUN.fullmatch(word))
    return mention.kind == "pronoun" or (is_listed and mention.text not in ("US", "IT", "WHO"))


def _is_inside(mention: Mention, other: Mention | None) -> bool:
    return other is not None and other.start <= mention.start < other.end
