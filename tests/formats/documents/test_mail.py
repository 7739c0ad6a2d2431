import base64
import gzip
import mailbox
from email.message import EmailMessage

import pytest

import joint
from joint import JointError, formats
from joint.formats.documents import mbox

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
    assert document.extra == {
        "date": "2025-03-04T09:12:00+01:00",
        "sender": "Berg, Åsa <asa@example.com>",
        "recipients": ["Søren Holm <sh@example.com>"],
        "thread": "Résumé of the trip",
        "source_file": str(tmp_path / "a.eml"),
    }


def test_other_charsets_and_raw_headers(read):
    assert read(mail("Zoë’s café", charset="cp1252"))[0].text.endswith("\n\nZoë’s café")
    typed = "From: Åsa Berg <a@example.com>\nTo: Holm, Søren\nSubject: Zoë\n\nCafé"
    assert read(typed.encode())[0].text == typed
    with pytest.warns(UserWarning, match="not in its stated charset"):
        read(b"From: a@example.com\n\nCaf\xe9")


def test_alternatives_are_read_once_and_attachments_are_named(read):
    message = mail("Plain words.")
    message.add_alternative("<p><b>Plain</b> words</p>", subtype="html")
    message.add_attachment(b"%PDF-", "application", "pdf", filename="offer.pdf")
    message.add_attachment(mail("Forwarded words."))
    with pytest.warns(UserWarning, match=r"an attachment is not read: .*offer\.pdf"):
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


START = "From: a@example.com\n"
SEPARATOR = "From a@example.com Tue Mar  4 09:12:00 2025\n"


@pytest.mark.parametrize(
    ("label", "codec", "words"),
    [
        ("iso-8859-1", "cp1252", "Šárka’s"),
        ("windows-874", "cp874", "ไทย"),
        ("gb2312", "gbk", "朱镕基"),
        ("unknown-8bit", "utf-8", "Zoë"),
        ("utf-7", "utf-7", "Zoë"),
        ("hex", "utf-8", "Zoë"),
    ],
)
def test_a_charsets_label_means_what_it_does_to_mail_programs(read, label, codec, words):
    subject = f"=?{label}?B?{base64.b64encode(words.encode(codec)).decode()}?="
    head = f"{START}Subject: {subject}\nContent-Type: text/plain; charset={label}\n\n"
    assert read(head.encode() + words.encode(codec))[0].text == f"{START}Subject: {words}\n\n{words}"


def test_flowed_lines_run_on_within_their_depth_of_quoting(read):
    body = "Ask Ida \nBerg. \n> Ask Omar \n> Haddad.\n From Oslo\n-- \nWei"
    [document] = read(f"{START}Content-Type: text/plain; format=Flowed\n\n{body}".encode())
    assert document.text == f"{START}\nAsk Ida Berg. \n> Ask Omar Haddad.\nFrom Oslo\n-- \nWei"


@pytest.mark.parametrize(
    ("plain", "rich", "text"),
    [
        ("Open this in a browser.", "<p>Ida has signed the lease.", "Ida has signed the lease."),
        ("Ida has signed the new lease.", "<img src=a><p>Unsubscribe", "Ida has signed the new lease.\n\nUnsubscribe"),
    ],
)
def test_no_alternative_hides_the_words_of_another(read, plain, rich, text):
    message = mail(plain)
    message.add_alternative(rich, subtype="html")
    assert read(message)[0].text == f"{HEADERS}\n\n{text}"


def test_every_part_that_is_not_read_is_named(read):
    message = mail("Words.")
    message.add_attachment(b"x", "image", "jpeg", filename="letter.jpg", disposition="inline")
    message.add_attachment(b"x", "application", "pkcs7-mime", filename="deed.p7m")
    message.add_attachment(b"x", "image", "png", filename="logo.png", disposition="inline", cid="<1@example.com>")
    with pytest.warns(UserWarning, match="not read: 'letter.jpg', 'deed.p7m'$"):
        assert read(message)[0].extra["attachments"] == ["letter.jpg", "deed.p7m", "logo.png"]


def test_a_forwarded_mail_in_base64(read):
    head = f"{START}Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert read(head.encode() + base64.encodebytes(bytes(mail("Zoë."))))[0].text == f"{START}\n{HEADERS}\n\nZoë."


def test_mail_is_known_under_any_name_but_typed_headers_stay_text(read, tmp_path):
    assert read(mail("Zoë.", cte="base64"), "a.txt")[0].text == f"{HEADERS}\n\nZoë."
    assert read(f"{HEADERS}\nDate: today\n\nHi ".encode(), "a.txt")[0].text == f"{HEADERS}\nDate: today\n\nHi "
    one = f"{SEPARATOR}{START}\nHi.\n\n".encode()
    assert [[d.id for d in read(one * count)] for count in (1, 2)] == [
        [f"{tmp_path}/a.eml"],
        [f"{tmp_path}/a.eml#1", f"{tmp_path}/a.eml#2"],
    ]


def test_a_deleted_or_an_oversized_message_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(mbox, "MAX_MARKUP", 200)
    rests = ["X-Status: AD\n\nNo.", "X-Mozilla-Status: 0008\n\nNo.", "\n" + "no " * 100, "\nX-Status: D"]
    (tmp_path / "a.mbox").write_text("".join(f"{SEPARATOR}{START}{rest}\n\n" for rest in rests))
    errors = []
    with pytest.warns(UserWarning, match="marked as deleted are not read: 2"):
        [document] = formats.read(tmp_path / "a.mbox", on_error=errors.append)
    assert document.id.endswith("#4") and ["over 200 bytes" in str(error) for error in errors] == [True]


@pytest.mark.parametrize("end", ["\r", " \r\n"])
def test_quoted_printable_with_other_line_ends(read, end):
    lines = ["From: a@example.com", "Content-Transfer-Encoding: quoted-printable", "", "Zo=C3=AB Ho=", "lm."]
    assert read(end.join(lines).encode())[0].text == f"{START}\nZoë Holm."
