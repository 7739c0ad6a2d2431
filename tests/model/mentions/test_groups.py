from itertools import accumulate

import pytest

from joint.lang import ENGLISH
from joint.model.mentions.groups import find_groups


@pytest.mark.parametrize(
    ("words", "mentions", "expected"),
    [
        ("Ida and Olav", [[0, 0], [2, 2]], {(0, 2): 2}),
        ("both Ida and her son", [[1, 1], [3, 4], [3, 3]], {(0, 4): 2}),
        ("In May , Ida and Olav", [[1, 1], [3, 3], [5, 5]], {(3, 5): 2, (1, 5): 3}),
        ("I rang Ida , and Olav left", [[0, 0], [2, 2], [5, 5]], {}),
        ("/ Ida and Olav", [[0, 0], [1, 1], [3, 3]], {(1, 3): 2}),
        ("Ida and / Olav", [[0, 0], [2, 3]], {}),
        ("maps of Peru and Chile", [[0, 4], [2, 2], [4, 4]], {(2, 4): 2}),
    ],
)
def test_groups(words, mentions, expected):
    sentences = list(accumulate(word == "/" for word in words.split()))
    groups = find_groups(mentions, words.split(), sentences, ENGLISH)
    assert {span: len(members) for span, members in groups.items()} == expected


def test_two_names_with_a_singular_verb_are_one_name_wherever_they_come(linker):
    document = linker("We hired Quill and Varga in May. Quill and Varga has nine partners. Ida and Olav have left.")
    assert [m.text for m in document.mentions if "Quill" in m.text or "Varga" in m.text] == ["Quill and Varga"] * 2
    assert len({m.chain for m in document.mentions if "Quill" in m.text}) == 1
    assert {"Ida", "Olav"} <= {mention.text for mention in document.mentions}
