"""A mail's fields and attachments, in MIME and as Outlook saves them."""

from datetime import UTC, datetime
from email.message import EmailMessage

import msgforge
import pytest

import joint
from joint import JointError
from joint.formats.documents import attachments


def mail(subject="The audit", files=(), **headers):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Ida Berg <ida@example.com>", "omar@example.com", subject
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content("See the notes.")
    for name, content in files:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return bytes(message)


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(content, name="a.eml"):
        monkeypatch.chdir(tmp_path)
        (tmp_path / name).write_bytes(content)
        return list(joint.read(name))

    return read


def test_a_reply_is_in_its_first_messages_thread(read):
    [first] = read(mail(Message_ID="<1@example.com>", Cc="Wei Chen <wei@example.com>"))
    [reply] = read(mail("Re: The audit", Message_ID="<3@example.com>", References="<1@example.com> <2@example.com>"))
    assert first.extra["thread"] == reply.extra["thread"] == "1@example.com"
    assert first.extra["sender"] == "Ida Berg <ida@example.com>"
    assert first.extra["recipients"] == ["omar@example.com", "Wei Chen <wei@example.com>"]
    assert read(mail("RE: Fwd: The audit"))[0].extra["thread"] == read(mail())[0].extra["thread"] == "The audit"


def test_each_attachment_is_a_document_that_names_its_mail(read, tmp_path):
    files = [("a.txt", b"One."), ("a.txt", b"Two."), ("../b.html", b"<p>Three.")]
    _, *attached = read(mail(files=files))
    assert [(document.id, document.text) for document in attached] == [
        ("a.eml/a.txt", "One."),
        ("a.eml/2/a.txt", "Two."),
        ("a.eml/../b.html", "Three."),
    ]
    assert {(document.extra["attached_to"], document.extra["source_file"]) for document in attached} == {("a.eml",) * 2}
    assert [path.name for path in tmp_path.iterdir()] == ["a.eml"]


@pytest.mark.parametrize(
    ("name", "message"), [("a.docx", "an attachment is not read: a.eml/a.docx"), ("a.zip", "a.zip")]
)
def test_an_attachment_that_cannot_be_read_is_named_and_costs_nothing_else(read, name, message):
    with pytest.warns(UserWarning, match=message):
        documents = read(mail(files=[(name, b"PK\x03\x04 cut off"), ("b.txt", b"Whole.")]))
    assert [document.text[-6:] for document in documents] == ["notes.", "Whole."]


def test_the_limits_on_depth_and_number(read):
    nested = mail()
    for _ in range(attachments.DEEPEST + 1):
        nested = mail(files=[("in.eml", nested)])
    with pytest.warns(UserWarning, match="past the limits .* 'in.eml'"):
        assert len(read(nested)) == 1 + attachments.DEEPEST
    files = [(f"{number}.txt", b"Yes.") for number in range(attachments.MOST_ATTACHMENTS + 1)]
    with pytest.warns(UserWarning, match=f"past the limits .* '{files[-1][0]}'"):
        assert len(read(mail(files=files))) == len(files)


@pytest.mark.parametrize("body", [{"text_body": "Zoë is in Łódź."}, {"html_body": "<p>Zoë is in <b>Łódź</b>.</p>"}])
def test_outlooks_mail_reads_like_any_other(read, body):
    people = {"sender": ("ida@example.com", "Ida Berg"), "to": ["omar@example.com"], "cc": [("w@example.com", "Wei")]}
    message = msgforge.Message("The audit", **body, **people, sent=datetime(2025, 3, 4, 9, 12, tzinfo=UTC))
    document, attached = read(message.attach_bytes("notes.txt", b"One.").as_bytes(), "a.MSG")
    header = "From: Ida Berg <ida@example.com>\nTo: omar@example.com\nCc: Wei <w@example.com>\nSubject: The audit"
    assert document.text == f"{header}\n\nZoë is in Łódź." and document.extra["date"] == "2025-03-04T09:12:00+00:00"
    assert (attached.text, attached.extra["attached_to"]) == ("One.", "a.MSG")


def test_a_cut_off_outlook_message_is_named(read):
    with pytest.raises(JointError, match=r"a\.msg: not a readable Outlook message"):
        read(msgforge.Message("The audit", text_body="Yes.").as_bytes()[:900], "a.msg")
