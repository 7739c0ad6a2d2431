import gzip
import mailbox
from email.message import EmailMessage

import pytest

import joint
from joint import JointError

BODY = "Hi Søren,\n\nI met Zoë in Łódź.\nFrom there I flew home at 10:30.\n"
HEADERS = "From: Berg, Åsa <asa@example.com>\nTo: Søren Holm <sh@example.com>\nSubject: Résumé of the trip"


def mail(body=BODY, **how):
    message = EmailMessage()
    message["From"], message["To"] = '"Berg, Åsa" <asa@example.com>', "Søren Holm <sh@example.com>"
    message["Subject"], message["Date"] = "Résumé of the trip", "Tue, 04 Mar 2025 09:12:00 +0100"
    message["Received"] = "from relay.example.com"
    message.set_content(body, **how)
    return message


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.eml"):
        (tmp_path / name).write_bytes(bytes(content))
        return list(joint.read(tmp_path / name))

    return read


@pytest.mark.parametrize("how", [{"cte": "base64"}, {"cte": "quoted-printable"}, {"cte": "8bit"}])
@pytest.mark.parametrize(
    "saved", [bytes, lambda m: bytes(m).replace(b"\n", b"\r\n"), lambda m: b"\xef\xbb\xbf\n" + bytes(m)]
)
def test_a_mail_is_decoded_however_it_was_sent_and_saved(read, tmp_path, how, saved):
    [document] = read(saved(mail(**how)))
    assert document.text == f"{HEADERS}\n\n{BODY.rstrip()}"
    assert document.extra == {"date": "2025-03-04T09:12:00+01:00", "source_file": str(tmp_path / "a.eml")}


def test_other_charsets_and_raw_headers(read):
    assert read(mail("Zoë’s café", charset="cp1252"))[0].text.endswith("\n\nZoë’s café")
    typed = "From: Åsa Berg <a@example.com>\nTo: Holm, Søren\nSubject: Zoë\n\nCafé"
    assert read(typed.encode())[0].text == typed
    with pytest.warns(UserWarning, match="not in its stated charset"):
        read(b"From: a@example.com\n\nCaf\xe9")


def test_alternatives_are_read_once_and_attachments_are_named(read):
    message = mail("Plain words.")
    message.add_alternative("<p>Rich words.</p>", subtype="html")
    message.add_attachment(b"%PDF-", "application", "pdf", filename="offer.pdf")
    message.add_attachment(mail("Forwarded words."))
    with pytest.warns(UserWarning, match="attachments are not read: 'offer.pdf'"):
        [document] = read(message)
    assert document.text == f"{HEADERS}\n\nPlain words.\n\n{HEADERS}\n\nForwarded words."
    assert document.extra["attachments"] == ["offer.pdf"]


def test_a_mail_in_html_keeps_its_quoted_reply(read):
    message = mail("")
    message.add_alternative("<div>Yes.</div><blockquote>Will you come?<br>Ida</blockquote>", subtype="html")
    assert read(message)[0].text == f"{HEADERS}\n\nYes.\n\n> Will you come?\n> Ida"


def test_a_mailbox_as_the_standard_library_writes_it(read, tmp_path):
    box = mailbox.mbox(tmp_path / "box")
    for body in (BODY, "Second."):
        box.add(mail(body, cte="8bit"))
    box.close()
    content = (tmp_path / "box").read_bytes()
    assert b">From there" in content
    for name, saved in (("a.mbox", content), ("b.mbox.gz", gzip.compress(content.replace(b">From", b"From")))):
        documents = read(saved, name)
        assert [d.text for d in documents] == [f"{HEADERS}\n\n{body}" for body in (BODY.rstrip(), "Second.")]
        assert [d.id for d in documents] == [f"{tmp_path / name}#{number}" for number in (1, 2)]


def test_a_bad_message_is_named_and_the_others_are_linked(joint, tmp_path):
    start = "From a@example.com Tue Mar  4 09:12:00 2025\nFrom: Ida Berg <a@example.com>\n"
    secret = 'Content-Type: multipart/encrypted; boundary="b"\n\n--b\n\nx\n--b--\n'
    (tmp_path / "a.mbox").write_text(f"{start}\nOne.\n\n{start}{secret}\n{start}\nThree.\n")
    status, output, messages = joint("predict", tmp_path / "a.mbox", "--kb", "sample")
    assert (status, output.count("\n")) == (3, 2) and "a.mbox:6: is encrypted" in messages


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.eml", b"Just words.", "not an e-mail"),
        ("a.eml", b"From: a@example.com\nContent-Type: text/plain; charset=klingon\n\nx", "unknown encoding: klingon"),
        ("a.mbox", b"Subject: x\n\nWords.", "a.mbox:1: a mailbox starts with"),
        ("a.mbox", b"", "holds no e-mail"),
    ],
)
def test_refusals(read, name, content, cause):
    with pytest.raises(JointError, match=cause):
        read(content, name)


def test_the_sender_is_i_and_the_recipient_you(read, linker):
    message = EmailMessage()
    message["From"], message["To"] = "Ida Berg <ida@example.com>", "Omar Haddad <omar@example.com>"
    message.set_content("I signed the contract. Can you send it on?", cte="base64")
    chains = {m.text: m.chain for m in linker(read(message)[0]).mentions}
    assert chains["I"] == chains["Ida Berg"] != chains["you"] == chains["Omar Haddad"]


@pytest.mark.parametrize(
    ("name", "start", "is_mail"),
    [
        ("Inbox", "From - Mon Mar  3 09:41:00 2025\n", True),
        ("Takeout", "From 17@xxx Mon Mar 03 09:41:00 +0000 2025\n", True),
        ("1741.host:2,S", "Return-Path: <ida@example.com>\n", True),
        ("notes", "From noon on Mon Mar 3 09:41 we met.\n", False),
    ],
)
def test_mail_with_no_extension_is_known_by_its_first_line(tmp_path, name, start, is_mail):
    (tmp_path / name).write_text(f"{start}Subject: Hi\nContent-Transfer-Encoding: quoted-printable\n\nZo=C3=AB")
    assert next(joint.read(tmp_path / name)).text.endswith("Zoë") == is_mail
