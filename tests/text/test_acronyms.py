import pytest

from joint.text.acronyms import find_acronyms


def defined(text):
    return {text[slice(*a.long_form)]: [text[start:end] for start, end in a.uses] for a in find_acronyms(text)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Harbour Pilots Guild (HPG) met. HPG voted.", {"Harbour Pilots Guild": ["HPG", "HPG"]}),
        ("We fit heat recovery units (HRUs). One HRU failed.", {"heat recovery units": ["HRUs", "HRU"]}),
        ('It is "Bank of Ostland" (BoO; founded 1901).', {"Bank of Ostland": ["BoO"]}),
        ("Signs of night-time apnoea (N-TA) vary.", {"night-time apnoea": ["N-TA"]}),
        ("She lives in Lyon (France) and works (IBM).", {}),
        ("Ask the main account manager (Tom). Our plant in southern Norway is closed (Oslo).", {}),
        ("(ABC) starts it. Prices rose (see B).", {}),
    ],
)
def test_definitions(text, expected):
    assert defined(text) == expected
