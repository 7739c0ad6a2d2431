from random import Random

import pytest

import joint
from joint import Document, JointError
from tests.marked import marked


def ids(*texts, **options):
    """For each text, those of its mentions."""
    documents = joint.identify(list(map(marked, texts)), **options)
    return [[mention.identity and mention.identity.id for mention in document.mentions] for document in documents]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("[William Holm|a] rang.", "[Bill Holm|a] wrote."),
        ("[Ida Berg|a] rang.", "[Dr. Ida K. Berg|a] wrote."),
        ("[Ida Berg|a] rang.", "To: [Berg, Ida|a]\nSubject: x\n\nYes."),
        ("[Zoë Adler|a] rang.", "[ZOE ADLER|a] wrote."),
        ("[Ida Berg|a] rang.", "Write to [ida.berg@acme.example|a] soon."),
        ("[Ida Berg|a] <ib7@acme.example> rang.", "Write to [ib7@acme.example|a] soon."),
        ("[Priya Ramanathan|a] rang.", "[Ms Ramanathan|a] wrote."),
        ("[Secretary of Trade Ida Berg|a] rang.", "[Ida Berg|a] wrote."),
        ("[U.K. Freight Board|a:organization] rang.", "[United Kingdom Freight Board|a:organization] wrote."),
        ("[Quillon Freight Ltd.|a:organization] rang.", "[Quillon Freight|a:organization] wrote."),
        ("[Quillon Freight Corporation|a:organization] rang.", "[Quillon|a:organization] wrote."),
    ],
)
def test_two_ways_to_name_someone_give_one_id(one, other):
    [first], [second] = ids(one, other)
    assert first == second and first.startswith("new:")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("[Ida Berg|a] rang.", "[Ida Holm|a] wrote."),
        ("[John A. Holm|a] rang.", "[John B. Holm|a] wrote."),
        ("[Sam Holm|a] said [he|a] would.", "[Sam Holm|a] said [she|a] would."),
        ("[Ida Berg|a] <ida@acme.example> rang.", "[Ida Berg|a] <ida@quillon.example> wrote."),
        ("[Ida Berg|a] <ida@us.acme.com> rang.", "[Ida Berg|a] <ida@us.quillon.com> wrote."),
        ("[Tom|a] <help@acme.example> rang.", "[Ida Berg|a] <help@acme.example> wrote."),
        ("[Tom Berg|a] <office@acme.example> rang.", "[Ida Berg|a] <office@acme.example> wrote."),
        ("[Anna Berg|a] rang.", "[Ann Aberg|a] wrote."),
        ("It rained in [Paris|a:place=Q90].", "[Paris|a] said [she|a] would."),
        ("[Acme Ltd.|a:organization] rang.", "[Acme Foods|a:organization] wrote."),
        ("[Aberdeen Freight|a:organization] rang.", "It rained in [Aberdeen|a:place]."),
        (
            "[Tom Holm|a] scored twice in the cup final, and [the striker|a] was sent off in the second half.",
            "[Tom Holm|a] treats tumours of the kidney, and [the surgeon|a] operates on patients at the hospital.",
        ),
    ],
)
def test_namesakes_stay_apart_where_the_evidence_differs(one, other):
    first, second = ids(one, other)
    assert first[0] and second[0] and first[0] != second[0]


def test_a_private_address_does_not_make_a_second_person():
    [first], [second] = ids("[Ida Berg|a] <ida@acme.example> rang.", "[Ida Berg|a] <ida77@gmail.com> wrote.")
    assert first == second


def test_a_pronoun_has_its_names_identity_and_entity_stays_nil():
    [document] = joint.identify(marked("[Ida Berg|a] met [the chef|b]. [She|a] left."))
    assert [(m.identity and m.identity.id, m.entity) for m in document.mentions] == [
        ("new:ida-berg", None),
        (None, None),
        ("new:ida-berg", None),
    ]
    assert Document.from_dict(document.to_dict()) == document


def test_a_name_that_the_model_missed_joins_the_kbs_entity_and_is_not_unknown():
    documents = [marked("[Ida Berg|a=007] rang."), marked("[Ida Berg|a~0.4] wrote.")]
    assert [document.mentions[0].identity.id for document in joint.identify(documents)] == ["007", "007"]
    assert joint.entities(documents, unknown=True).empty


def test_an_unsure_link_is_only_a_candidate():
    document = marked("[Ida Berg|a=007~0.4] rang.")
    [row] = joint.entities(document).itertuples()
    assert (row.identity, row.candidate, row.score) == ("new:ida-berg", "007", 0.4)
    assert joint.entities(document, min_score=0.3).entity.tolist() == ["007"]
    with pytest.raises(JointError, match="least score"):
        joint.entities(document, min_score=70)


def test_one_stray_name_does_not_claim_a_long_chain():
    [found] = ids("[Tombola|a] won. [He|a] left." + " It rained." * 300 + " [He|a] slept.")
    assert found == ["new:tombola", "new:tombola", None]


def test_a_guess_about_a_surname_does_not_hide_its_bearer():
    documents = [marked("[Priya Raman|a] rang."), marked("[Raman|a=9~0.4] wrote.")]
    assert joint.entities(documents, unknown=True)["name"].tolist() == ["Priya Raman"]


def test_a_table_keeps_the_identities_that_it_is_given():
    documents = joint.identify([marked("[It|a] rained."), marked("[Ida Berg|a=007~0.6] rang.")], min_score=0.5)
    assert joint.to_frame(documents).identity[1] == "007"


def test_a_namesake_does_not_overwrite_the_row_that_was_added_before(tmp_path):
    first, second = (joint.entities(marked(f"[John {initial}. Holm|a] rang."), unknown=True) for initial in "AB")
    kb = joint.KnowledgeBase.build(first, tmp_path / "kb")
    assert kb.add(first) == (0, 1)
    with pytest.raises(JointError, match="Holm' already"):
        kb.add(second)


def test_a_routing_code_is_nobody():
    document = marked("From: [Ida Berg/HOU/ACME@ACME|a]\nTo: [Omar Haddad|b]/[HOU|c:organization]/ACME\n\nYes.")
    assert joint.entities(document, unknown=True)["name"].tolist() == ["Ida Berg", "Omar Haddad"]


@pytest.mark.parametrize("seed", range(10))
def test_added_documents_change_no_full_names_id(seed):
    random = Random(seed)

    def text():
        first, last = random.choice(["Sam", "Samuel", "Kim", "Wei J."]), random.choice(["Holm", "Chen", "Berg"])
        address = random.choice(["", f" <x{random.randrange(999)}@{random.choice('abc')}corp.example>"])
        return f"[{first} {last}|a]{address} said [{random.choice(['he', 'she'])}|a] would."

    texts = [text() for _ in range(30)]
    assert ids(*texts)[:12] == ids(*texts[:12])


def test_a_short_names_old_id_is_listed_once_its_bearer_is_known():
    documents = [marked("[Ramanathan|a] rang."), marked("[Priya Ramanathan|a] wrote.")]
    [before], [after] = joint.entities(documents[:1]).itertuples(), joint.entities(documents).itertuples()
    assert (after.identity, after.former_ids) == ("new:priya-ramanathan", before.identity)


def test_a_stream_gives_what_a_list_does():
    documents = [marked("[Ida|a] met [Omar Haddad|b]."), marked("[Ida Berg|a] rang [Omar Haddad|b].")]
    assert list(joint.identify(iter(documents))) == list(joint.identify(documents))
    assert not any(mention.identity for document in documents for mention in document.mentions)
