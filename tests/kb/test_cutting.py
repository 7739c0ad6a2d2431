import lzma

from joint.kb.cutting import best_known
from joint.kb.entities import Entity
from joint.paths import WIKIPEDIA_KB


def test_the_best_known_keep_their_facts_and_no_sentence():
    harbour = Entity("b", "Port Ash", "Port Ash is a small harbour in Ostland.", 1, ["Ash", "port ash"], [4, 0])
    entities = [Entity("c", "Rare", popularity=1), harbour, Entity("a", "Famous", popularity=3)]
    assert best_known(entities, 2) == [entities[2], Entity("b", "Port Ash", "harbour ostland small", 1, ["Ash"], [4])]


def test_the_shipped_kb_is_small():
    assert WIKIPEDIA_KB.stat().st_size <= 8_000_000
    assert lzma.decompress(WIKIPEDIA_KB.read_bytes()).count(b"\n") == 150_000
