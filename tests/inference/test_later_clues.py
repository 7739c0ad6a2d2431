"""What follows a name can tell which of its bearers is meant. The KB is made up, so no model has seen it."""

import pytest

from joint import KnowledgeBase, Linker

ENTITIES = {
    "Varnley": ("Varnley is a city and the largest port in northern England.", 300),
    "Varnley, Oregon": ("Varnley is a city in Coos County, Oregon, United States.", 3),
    "Varnley (band)": ("Varnley is an Australian punk band formed in 1994.", 5),
    "Ida Korsgaard": ("Ida Korsgaard is a Danish politician.", 0),
    "Olav Korsgaard": ("Olav Korsgaard is a Norwegian ski jumper.", 0),
    "Peter Korsgaard": ("Peter Korsgaard is an American film director.", 0),
    "Hydrographic Office (Chile)": ("The Hydrographic Office is an agency of the government of Chile.", 9),
    "Hydrographic Office (Norway)": ("The Hydrographic Office is an agency of the government of Norway.", 1),
}


@pytest.fixture(scope="module", params=["released", pytest.param("accurate", marks=pytest.mark.slow)])
def model(request, tmp_path_factory):
    records = [
        {"id": name, "name": name, "description": description, "popularity": count + 1}
        | {"aliases": {name.split(",")[0].split(" (")[0]: count + 1}}
        for name, (description, count) in ENTITIES.items()
    ]
    kb = KnowledgeBase.build(
        [*records, *(e.to_dict() for e in KnowledgeBase.open("sample"))], tmp_path_factory.mktemp("kb")
    )
    return Linker.load(request.param, kb)


def mention_with(words, document):
    return min((m for m in document.mentions if words in m.text), key=lambda m: len(m.text))


@pytest.mark.parametrize(
    ("text", "name", "description", "entity"),
    [
        ("We spent a week in Varnley. The Oregon city was quiet.", "Varnley", "city", "Varnley, Oregon"),
        ("My son adores Varnley. The punk band played here in May.", "Varnley", "band", "Varnley (band)"),
        ("Korsgaard was tired. The ski jumper had hardly slept.", "Korsgaard", "jumper", "Olav Korsgaard"),
        ("Korsgaard was tired. The film director had hardly slept.", "Korsgaard", "director", "Peter Korsgaard"),
    ],
)
def test_a_later_description_settles_a_name(model, text, name, description, entity):
    document = model(text)
    first, later = mention_with(name, document), mention_with(description, document)
    assert (first.chain, first.entity) == (later.chain, entity)


def test_a_description_with_a_part_of_its_own_is_someone_else(model):
    document = model("Korsgaard shook hands with the ski jumper.")
    assert mention_with("Korsgaard", document).chain != mention_with("jumper", document).chain


@pytest.mark.parametrize(
    ("text", "name", "entity"),
    [
        ("We spent a week in Varnley. The city was quiet.", "Varnley", "Varnley"),
        ("She was born in Varnley, OR, in 1980.", "Varnley", "Varnley, Oregon"),
        ("She was born in Varnley, Peru, in 1980.", "Varnley", None),
        ("The map is from the Norwegian Hydrographic Office.", "Office", "Hydrographic Office (Norway)"),
        ("The effect is small (Varnley et al., 2011).", "Varnley", None),
    ],
)
def test_what_is_said_with_a_name_rules_bearers_out(model, text, name, entity):
    assert mention_with(name, model(text)).entity == entity


@pytest.mark.parametrize(
    "rest", ["Peruvian towns and the coast", "Peru's capital and the coast", "Peru, Chile and the coast"]
)
def test_a_region_that_starts_the_next_item_of_a_list_rules_nothing_out(model, rest):
    assert mention_with("Varnley", model(f"The ship called at Varnley, {rest}.")).entity == "Varnley"
