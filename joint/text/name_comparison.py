"""How a name in a text compares with another, word by word."""

from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from joint.lang.names import is_first_name, other_forms
from joint.text.names import Form, Name

SHORTEST_CLIPPING, _SHORTEST_WITH_A_SLIP = 3, 5  # letters


class Comparison(NamedTuple):
    agrees_in_full: bool = False  # in two words or more
    agrees_in_part: bool = False  # as a first name or a surname alone does
    says_more: bool = False  # the text's name has words of its own, and the other has none
    other_first_name: bool = False
    other_surname: bool = False
    other_words: bool = False  # each has a word of its own, in other places than those two
    other_number: bool = False
    other_gender: bool = False
    by_nickname: bool = False
    by_clipping: bool = False  # "Ant" for "Antonia"
    by_initial: bool = False
    by_slip: bool = False

    @property
    def contradicts(self) -> bool:
        return self.other_first_name or self.other_surname or self.other_words or self.other_number


UNRELATED = Comparison()


@lru_cache(2**16)
def compare_names(said: Name, known: Name) -> Comparison:
    """Names that share no word are UNRELATED: one may still be a synonym of the other."""
    ours, theirs = list(filter(str.isalpha, said.words)), list(filter(str.isalpha, known.words))
    if not (ours and theirs):
        return UNRELATED
    if _is_run_together(ours, theirs, said.form == Form.ADDRESS):
        return Comparison(agrees_in_full=True, by_initial="".join(ours) != "".join(theirs))
    pairs = _pair_up(ours, theirs)
    ways = set(pairs.values())
    if not ways - {"initial"}:
        return UNRELATED

    only_ours = set(range(len(ours))) - {at for at, _ in pairs}
    only_theirs = set(range(len(theirs))) - {at for _, at in pairs}
    if not (any(len(ours[at]) == 1 for at in only_ours) and any(len(theirs[at]) == 1 for at in only_theirs)):
        only_theirs -= {at for at in range(1, len(theirs) - 1) if len(theirs[at]) == 1}  # a middle initial is optional
    other_first_name = 0 in only_ours and 0 in only_theirs
    other_surname = len(ours) - 1 in only_ours and len(theirs) - 1 in only_theirs
    our_numbers, their_numbers = (set(filter(str.isdigit, name.words)) for name in (said, known))
    other_number = bool(our_numbers - their_numbers and their_numbers - our_numbers)
    agrees = not (only_ours and only_theirs) and not other_number
    is_full = len(pairs) + len(our_numbers & their_numbers) > 1
    return Comparison(
        agrees_in_full=agrees and is_full,
        agrees_in_part=agrees and not is_full and not only_ours,
        says_more=agrees and bool(only_ours),
        other_first_name=other_first_name,
        other_surname=other_surname,
        other_words=bool(only_ours and only_theirs) and not (other_first_name or other_surname),
        other_number=other_number,
        other_gender=bool(said.gender and known.gender) and said.gender != known.gender,
        by_nickname="nickname" in ways,
        by_clipping="clipping" in ways,
        by_initial="initial" in ways,
        by_slip="slip" in ways,
    )


def _is_run_together(ours: list[str], theirs: list[str], is_address: bool) -> bool:
    """As "idaberg" is for Ida Berg. An address may also be "iberg", "idab" or "bergi"."""
    if len(ours) != len(theirs) and "".join(ours) == "".join(theirs):
        return True
    first, last = theirs[0], theirs[-1]
    handles = first[0] + last, first + last[0], last + first[0]
    return is_address and len(theirs) > 1 and "".join(ours) in handles


def _pair_up(ours: list[str], theirs: list[str]) -> dict[tuple[int, int], str]:
    """Return the places of the words that match, and in which way. Equal words pair first."""
    pairs = {(at, theirs.index(word)): "equal" for at, word in enumerate(ours) if len(word) > 1 and word in theirs}
    paired, taken = {at for at, _ in pairs}, {place for _, place in pairs}
    for at, word in enumerate(ours):
        for place, other in enumerate(theirs):
            if at in paired or place in taken:
                continue
            are_first = at == 0 and all(len(initial) == 1 for initial in theirs[:place])
            are_alike_in_place = at == place == 0 or (
                at > 0 < place and (at == len(ours) - 1) == (place == len(theirs) - 1)
            )
            if way := _way(word, other, are_first, are_alike_in_place):
                pairs[at, place] = way
                paired.add(at)
                taken.add(place)
    return pairs


def _way(word: str, other: str, are_first: bool, are_alike_in_place: bool) -> str | None:
    shorter, longer = (word, other) if len(word) < len(other) else (other, word)
    if len(shorter) == 1:
        return "initial" if are_alike_in_place and longer[0] == shorter else None
    if are_first and other in other_forms(word):
        return "nickname"
    if are_first and _are_two_first_names(shorter, longer):
        return None
    if are_first and len(shorter) >= SHORTEST_CLIPPING and longer.startswith(shorter):
        return "clipping"
    return "slip" if is_slip(word, other) else None


def _are_two_first_names(shorter: str, longer: str) -> bool:
    """Tell whether they are different names that look alike, as Paul and Paula do."""
    differ_in_ending = longer[-1] in "aeo" and longer[:-1] in (shorter, shorter[:-1]) and shorter[-1] not in "iy"
    return differ_in_ending or (is_first_name(shorter) and is_first_name(longer))


def is_slip(word: str, other: str) -> bool:
    """Whether one letter differs in a long word, or two are swapped in a word of four."""
    if OSA.distance(word, other, score_cutoff=1) != 1 or not (word + other).isalpha():
        return False
    length = max(len(word), len(other))
    return length >= _SHORTEST_WITH_A_SLIP or (length == _SHORTEST_WITH_A_SLIP - 1 and sorted(word) == sorted(other))
