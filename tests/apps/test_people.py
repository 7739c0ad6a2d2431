from joint.apps.viewer.people import People
from tests.marked import marked


def test_a_changed_document_keeps_the_identities_that_the_others_gave_it():
    people, documents = People(), [marked("[Priya Raman|a] rang."), marked("[Raman|a] met [Omar Haddad|b].")]
    _, before = people.in_all(documents)
    assert before["identities"][0]["id"] == "new:priya-raman"
    [after] = people.in_changed({1: marked("[Raman|a] met [Omar Haddad|b=2].")})
    assert after == {
        "identities": {0: before["identities"][0]},
        "connections": [["2", "new:priya-raman", "appears_with", 1]],
    }
