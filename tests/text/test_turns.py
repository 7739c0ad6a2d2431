import pytest

from joint import Document
from joint.text.lines import find_lines
from joint.text.quotations import find_quotations
from joint.text.speakers import given_turns, with_labels
from joint.text.turns import find_turns


def parties(text, word):
    turn = [turn for turn in find_turns(find_lines(text)).turns if turn.start <= text.index(word)][-1]
    return turn.speaker, turn.addressee


@pytest.mark.parametrize(
    "form",
    [
        "{name}: {words}",
        "**{name}:** {words}",
        "[09:41] {name}: {words}",
        "{name} (09:41): {words}",
        "{name} [9:41 AM]: {words}",
        "03/02/2026, 09:41 - {name}: {words}",
        "[09:41:07] <{name}> {words}",
        "{name}  9:41 AM\n{words}",
        "{name} — Today at 09:41\n{words}",
        "{name} (00:01:12)\n{words}",
        "{name}:\n{words}",
        "\u200e[03/02/2026, 09:41:07] ~ {name}: {words}",
        "09:41:07 From {name} to Everyone:\n{words}",
        "{name}\n  9:41 AM\n{words}",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize("names", [("Ravi", "Maya Lindqvist"), ("rshah", "maya_l"), ("SPEAKER 1", "SPEAKER 2")])
def test_each_speaker_of_a_chat_addresses_the_other(form, line_end, names):
    turns = zip((*names, names[0]), ("is the crane free", "until noon", "good enough"), strict=True)
    text = line_end.join(form.format(name=name, words=words) for name, words in turns)
    one, other = (name.lower() for name in names)
    assert [parties(text, word) for word in ("crane", "noon", "good")] == [(one, other), (other, one), (one, other)]


MAIL = """\
From: "Ravi Shah" <ravi@example.org>
To: Lindqvist, Maya
Subject: Cranes

Note: the top reply.

On 3 Feb 2026, at 09:41, Maya Lindqvist <maya@example.org>
wrote:
> The quoted question.
>> The oldest remark.

The bottom reply.

-----Original Message-----
From: Odile Marchand
To: Ravi Shah; Maya Lindqvist

The circular.
"""


@pytest.mark.parametrize(
    ("word", "speaker", "addressee"),
    [
        ("top", "ravi shah", "maya lindqvist"),
        ("quoted", "maya lindqvist", "ravi shah"),
        ("oldest", "ravi shah", "maya lindqvist"),
        ("bottom", "ravi shah", "maya lindqvist"),
        ("circular", "odile marchand", None),
    ],
)
def test_mail(word, speaker, addressee):
    assert parties(MAIL, word) == (speaker, addressee)


@pytest.mark.parametrize("date", ["Monday", "Tue, March 3rd", "3 Feb 2026, at 09:41"])
def test_a_reply_with_no_header_is_not_by_whom_it_quotes(date):
    text = f"Above.\n\nOn {date}, Ida Berg wrote:\n> Quoted.\n\nBelow."
    writer, addressee = parties(text, "Below")
    assert parties(text, "Quoted") == ("ida berg", writer)
    assert writer not in (None, "ida berg") and addressee == "ida berg"
    assert parties(text, "Above") == (writer, addressee)


@pytest.mark.parametrize(
    ("text", "speaker"),
    [
        ("Ida: Are you in?\nOlav: Yes Indeed", "olav"),
        ("MR. BERG: Thank you.\nQ. Where were you then?\nA. Indeed I was at sea.", "a"),
        ("It is a fine boat.\n\nVerdict: worth it.\n\nIndeed I bought it.", None),
        ("Speed: good enough\nPrice: too high\n\nIndeed I sold it.", None),
        ("Orwell wrote:\n\n“Be brief.”\n\nIndeed I agree.", None),
        ("The talk was given in the hall by Olav\nBerg: a pilot who knew it. Indeed I did.", None),
    ],
)
def test_a_colon_alone_makes_no_speaker(text, speaker):
    assert parties(text, "Indeed")[0] == speaker


def test_the_fields_of_a_form_do_not_speak_but_its_author_does():
    form = "Customer: Tessaly\nRequester: Odile Marchand\nOwner: Ravi Shah\nStatus: open\n\nMy crane is stuck."
    assert parties(form, "crane") == ("odile marchand", None)


def test_given_speakers_are_written_in_once_and_map_back_to_nothing():
    document = Document("Hi. Ready? Yes.", sentences=[(0, 3), (4, 10), (11, 15)], speakers=["JFKerr", "JFKerr", "Al_B"])
    labelled, revision = with_labels(document)
    assert labelled.text.split() == ["JF", "Kerr:", "Hi.", "Ready?", "Al", "B:", "Yes."]
    assert with_labels(labelled)[0] is labelled
    assert [revision.to_old(span) for span in given_turns(labelled).labels] == [(0, 0), (11, 11)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Go," he said, "and stay."', ['"Go,"', '"and stay."']),
        ("“She said ‘no’ to me.” He left.", ["“She said ‘no’ to me.”"]),
        ("'I can't,' said the boys' uncle. 'Sorry.'", ["'I can't,'", "'Sorry.'"]),
        ("“One.\n\n“Two.\n\n“Three.” So.", ["“One.\n\n“Two.\n\n“Three.”"]),
        ('"One."\n\n"Two.\n\n"Three."', ['"One."', '"Two.\n\n"Three."']),
        ("He is 6'2\" and the girls' coach.\n\nShe is 5'9\".", []),
        ('An "unclosed one.\n\nAnd a "closed" one.', ['"closed"']),
    ],
)
def test_quotations(text, expected):
    assert [text[start:end] for start, end in find_quotations(text)] == expected


FORWARDED = """\
From: ravi.shah@example.org
To: maya@example.org
X-From: Shah, Ravi K.

Here is the first note for you.

---------------------- Forwarded by Ravi Shah/Docks/Acme on 03/14/2001 09:41 AM ---------------------------

{author}
To: Ravi Shah/Docks/Acme@Acme
cc:
Subject: Cranes

Here is the second note for you.

If you are not the intended recipient, delete it unread.
"""


@pytest.mark.parametrize(
    "author",
    [
        "Odile Marchand@ACME\n03/13/2001 05:02 PM",
        "Odile Marchand\n03/13/2001\n05:02 PM\nSent by: Tom Vik",
        "Odile Marchand/Legal/Acme on 03/13/2001 05:02:11 PM",
        '"Odile Marchand" <om@example.org> on 03/13/2001 05:02:11 PM\nPlease respond to om@example.org',
        "odile.marchand@example.org on 03/13/2001 05:02:11 PM",
    ],
)
def test_a_forwarded_message_is_by_the_author_above_its_header(author):
    text = FORWARDED.format(author=author)
    assert parties(text, "first") == ("ravi shah", "maya@example.org")
    assert parties(text, "second") == ("odile marchand", "ravi shah")
    assert parties(text, "unread")[1] not in (None, "ravi shah")


def test_a_message_that_names_no_author_is_not_by_the_one_before():
    for text in (FORWARDED.format(author=""), FORWARDED.format(author="").replace("Forwarded by", "")):
        assert parties(text, "second")[0] not in (None, "ravi shah")


@pytest.mark.parametrize("ending", ["Kind regards,\nIda Berg", "Thanks\n\nIda Berg, Sales", "Best wishes, Ida Berg"])
def test_a_signature_names_the_author(ending):
    letter = f"Dear Tom,\n\nThe crane is mended.\n\n{ending}\nDesk: 020 7946 0000"
    assert parties(letter, "crane") == ("ida berg", None)


def test_someone_who_is_thanked_is_no_author():
    assert parties("The crane is mended.\n\nThanks, Ida", "crane") == (None, None)


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        ("Berg, Ida M.", "Ida Berg", True),
        ("Ida Berg", "ida.m.berg@example.org", True),
        ("Ida M Berg", "Berg, Ida M.", True),
        ("Ida M. Berg", "Ida K. Berg", False),
        ("ida.berg@example.org", "ida.berg@example.com", False),
    ],
)
def test_senders_of_one_name_are_two_if_their_initials_or_domains_differ(first, second, are_one):
    text = f"From: {first}\nTo: Tom Vik\n\nThe crane is mended.\n\nFrom: {second}\nTo: Tom Vik\n\nThe winch is not."
    assert (parties(text, "crane") == parties(text, "winch")) == are_one
