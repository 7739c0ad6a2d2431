import pytest

from joint import Document
from joint.text.layout import Layout, mark_parts_and_speakers
from tests.marked import marked

THREAD = """From: [Ida Berg|a]
To: [Omar Haddad|b]
Subject: Re: the audit

Dear [Omar|b],

[Priya|c] has the figures.

Best regards,
[Ida Berg|a]
[Acme Ltd|d]

This e-mail is confidential and meant for the addressee only. If you have received it in error, tell [Acme|d].

On 3 March 2025, [Omar Haddad|b] wrote:
> Who has the figures of [Wei Chen|e]?"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_mention_has_its_part_and_its_speaker(line_end):
    document = marked(THREAD.replace("\n", line_end))
    mark_parts_and_speakers(Layout(document))
    assert [(mention.text, mention.part, mention.speaker) for mention in document.mentions] == [
        ("Ida Berg", "header", None),
        ("Omar Haddad", "header", None),
        ("Omar", "header", None),
        ("Priya", "body", 0),
        ("Ida Berg", "signature", 0),
        ("Acme Ltd", "signature", 0),
        ("Acme", "disclaimer", 0),
        ("Omar Haddad", "header", None),
        ("Wei Chen", "quote", 1),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "> Shall we hire him?\n\nYes, and [Ola Lund|a] too.",
        "Thanks!\n\nPlease invite:\n- [Ola Lund|a]",
        "Here they are.\n\nNorvane Board\n- [Ola Lund|a]",
        "Hi Tom,\n\nThis email is confidential.\n\nWe will let [Ola Lund|a] go.",
    ],
)
def test_a_body_that_looks_like_another_part(body):
    document = marked(f"From: Ida Berg <ida@norvane.example>\nTo: Tom Holm\n\n{body}")
    assert Layout(document).part_at(document.mentions[0].start) == "body"


def test_the_model_gives_them(linker):
    document = linker("From: Ida Berg\nTo: Omar Haddad\n\nI read about Marie Curie.")
    sender, *_, last = document.mentions
    assert (sender.part, last.text, last.part, last.speaker) == ("header", "Marie Curie", "body", sender.chain)


def test_headings_are_guessed_in_plain_text_but_a_list_has_none():
    text = "MINUTES\n\n1. Budget\nIt was passed without a vote.\n\nWe need:\n1. Pens\n2. Ink\nThat is all for now."
    assert [text[start:end] for start, end, _ in Layout(Document(text)).headings] == ["MINUTES", "1. Budget"]


def test_a_field_of_the_users_own_is_no_outline():
    layout = Layout(Document("It rained.", extra={"headings": ["Weather"], "menus": "lunch"}))
    assert (layout.headings, layout.part_at(0)) == ([], "body")
