import pytest

from tests.formats.reading import one

pytestmark = pytest.mark.usefixtures("in_a_folder")


SRT = """1
00:00:01,000 --> 00:00:02,500
Ida Berg: <i>I signed</i>
the deal

2
00:00:02,500 --> 00:00:04,000
with R&D.

3
01:00:04,000 --> 01:00:05,000
- Omar: Did you?
- [Ida Berg] Yes.
"""
VTT = """WEBVTT
Kind: captions

NOTE not spoken

intro
00:01.000 --> 00:02.500 align:start
<v.loud Ida Berg>I signed
the <00:02.000>deal</v>

00:02.500 --> 00:04.000
<v Ida Berg>with R&amp;D.

01:00:04.000 --> 01:00:05.000
<v Omar>Did you?</v> <v Ida Berg>Yes.</v>
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.srt", SRT),
        ("a.srt", "\ufeff" + SRT.replace("\n", "\r\n")),
        ("a.srt", SRT.replace("\n\n", "\n")),
        ("a.vtt", VTT),
    ],
)
def test_subtitles_become_a_transcript(name, content):
    document = one(name, content)
    assert document.text == "Ida Berg: I signed the deal with R&D.\n\nOmar: Did you?\n\nIda Berg: Yes."
    assert [(document.text[c["start"] : c["end"]], c["seconds"], c["speaker"]) for c in document.extra["cues"]] == [
        ("I signed the deal", [1, 2.5], "Ida Berg"),
        ("with R&D.", [2.5, 4], "Ida Berg"),
        ("Did you?", [3604, 3605], "Omar"),
        ("Yes.", [3604, 3605], "Ida Berg"),
    ]


def transcript(*cues):
    blocks = (f"00:00:{at:02},000 --> 00:00:{at + 1:02},000\n{cue}\n" for at, cue in enumerate(cues))
    return one("a.srt", "\n".join(blocks)).text


@pytest.mark.parametrize(
    ("cues", "text"),
    [
        (["we flew", "we flew\nto oslo", "to oslo\nand on", "and on\nand on"], "we flew to oslo and on and on"),
        (["No.", "No.", "No."], "No. No. No."),
        (
            ["[Phone Rings] Yes?", "[Phone Rings] Again.", "[GUNSHOT] Run."],
            "[Phone Rings] Yes? [Phone Rings] Again. [GUNSHOT] Run.",
        ),
        (["[Thandeka] Hi.", "[Speaker 2] Hi.", "[Thandeka] Bye."], "Thandeka: Hi.\n\nSpeaker 2: Hi.\n\nThandeka: Bye."),
        (["I have read", "Rome: A History."], "I have read Rome: A History."),
        (["Thandeka: so we", "Wei: yes"], "Thandeka: so we\n\nWei: yes"),
        (["THANDEKA:\nHello."], "THANDEKA: Hello."),
    ],
)
def test_what_rolls_what_is_a_sound_and_who_speaks(cues, text):
    assert transcript(*cues) == text
