"""Files as people save them, with what each should read as."""

import json
import warnings

import joint


def faults_of(path, expected):
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        documents = list(joint.read(path))
    paragraphs = [" ".join(part.split()) for document in documents for part in document.text.split("\n\n")]
    times = {
        phrase: sum(p.count(phrase) for p in paragraphs)
        for key in ("has", "lacks", "once")
        for phrase in expected.get(key, ())
    }
    yield from (f"lacks {phrase}" for phrase in expected.get("has", ()) if not times[phrase])
    yield from (f"has {phrase}" for phrase in expected.get("lacks", ()) if times[phrase])
    yield from (f"has {phrase} {times[phrase]} times" for phrase in expected.get("once", ()) if times[phrase] != 1)
    if "ids" in expected and [document.id for document in documents] != expected["ids"]:
        yield "has other ids"
    if expected.get("warns") and not any(path.name in str(warning.message) for warning in warned):
        yield "gives no warning"


def test_each_reads_as_expected(data):
    folder = data / "awkward-files"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    faults = [(name, fault) for name, own in expected.items() for fault in faults_of(folder / name, own)]
    assert expected and not faults
