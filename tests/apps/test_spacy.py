import spacy

CURIE = "Marie Curie was born in Warsaw.  She won the Nobel Prize twice."


def test_spacy_gets_span_groups_and_links():
    nlp = spacy.blank("en")
    nlp.add_pipe("joint")
    doc = nlp(CURIE)
    assert [(span.text, span.kb_id_) for span in doc.spans["joint_chain_1"]] == [
        ("Marie Curie", "Marie_Curie"),
        ("She", "Marie_Curie"),
    ]
    assert {ent.text: ent.kb_id_ for ent in doc.ents}["Warsaw"] == "Warsaw"
    assert [ent.text for ent in nlp("We met former President Obama, who spoke.").ents if ent.kb_id_] == ["Obama"]
    assert not nlp("").spans["joint_mentions"]

    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "GPE", "pattern": "Warsaw"}])
    assert [(ent.text, ent.label_, ent.kb_id_) for ent in nlp(CURIE).ents] == [("Warsaw", "GPE", "Warsaw")]
