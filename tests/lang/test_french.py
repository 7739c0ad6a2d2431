import pickle
import re

import pytest

from joint import Document, Mention
from joint.lang import FRENCH, LANGUAGES, Language
from joint.lang.pronouns import Pronoun
from joint.text.lines import find_lines
from joint.text.names import find_names, name_around_head, parse_name
from joint.text.quotations import find_quotations
from joint.text.regions import gazetteer
from joint.text.segmentation import find_sentences, find_words
from joint.text.turns import find_turns


def texts(find, text):
    return [text[start:end] for start, end in find(text, FRENCH)]


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.code)
def test_a_language_has_every_list_and_names_known_regions(language):
    assert [name for name in Language.__annotations__ if not hasattr(language, name)] == []
    assert language.regions.keys() <= {region.name for region in gazetteer().regions}
    assert pickle.loads(pickle.dumps(language)) is language


def test_an_elided_word_and_an_inverted_subject_are_words():
    words = texts(find_words, "Lorsqu’elle quitta l'atelier d'Anne, M. Roy se tut. Qu'a-t-il vu ?")
    assert " ".join(words) == "Lorsqu’ elle quitta l' atelier d' Anne , M. Roy se tut . Qu' a - t - il vu ?"


def test_a_sentence_keeps_its_closing_mark():
    sentences = ["« Entrez ! » cria MM. Roy.", "Il dit : « Non. »", "Pourquoi ?", "Nul ne le sait."]
    assert texts(find_sentences, " ".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        ("Il dit : « Je pars. »", ["« Je pars. »"]),
        ("« Demain, reprit-elle, il fera beau. »", ["« Demain,", "il fera beau. »"]),
        ("« Trop tard, soupira le garde. »", ["« Trop tard,"]),
        ("« Alors, viendra-t-il ? »", ["« Alors, viendra-t-il ? »"]),
        (
            "Il entra.\n— Qui va là ? fit Roy.\n— Un ami. Ouvrez !\n\nOn ouvrit.",
            ["— Qui va là ?", "— Un ami. Ouvrez !"],
        ),
        ("Courses :\n- Pain\n- Lait", []),
        ("Le port — Brest, je crois — était fermé.", []),
    ],
)
def test_speech_is_between_marks_or_after_a_dash_and_has_no_tag(text, speech):
    assert texts(find_quotations, text) == speech


@pytest.mark.parametrize(
    ("text", "speaker", "addressee"),
    [
        ("De : Eva Roy\nÀ : Luc Bey\nObjet : Bail\n\nVoici le bail.", "eva roy", "luc bey"),
        ("De\u00a0: Eva Roy\nEnvoye\u00a0: lundi\nA\u00a0: Luc Bey\n\nVoici le bail.", "eva roy", "luc bey"),
        ("Oui.\n\nLe lun. 4 mai 2020 à 10:05, Eva Roy <e@roy.fr> a écrit\u00a0:\n> Voici le bail.", "eva roy", "> 0"),
        ("Voici le bail, comme convenu hier.\n\nBien à vous,\nEva Roy", "eva roy", None),
        ("Luc : Tu l'as ?\nEva : Voici le bail.", "eva", "luc"),
    ],
)
def test_who_writes_to_whom(text, speaker, addressee):
    turns = find_turns(find_lines(text, FRENCH)).turns
    *_, turn = (turn for turn in turns if turn.start <= text.index("Voici"))
    assert (turn.speaker, turn.addressee) == (speaker, addressee)


def test_names_have_no_title_or_elided_word():
    text = "L'Italie a reçu Mme Hélène Roy. Lundi, M. de Brie ira à Besançon."
    names = [name.words for _, name in find_names(text, find_lines(text, FRENCH), FRENCH)]
    assert names == [("italie",), ("helene", "roy"), ("brie",), ("besancon",)]
    assert (parse_name("M. Roy", FRENCH).gender, parse_name("Mlle Roy", FRENCH).gender) == (Pronoun.HE, Pronoun.SHE)
    mention = "L'Agence de l'Eau du Rhin"
    assert mention[slice(*name_around_head(mention, 2, FRENCH))] == "Agence de l'Eau du Rhin"


def resolved(marked):
    """Resolve a text in which [these] mentions are in one chain, and {these} are others."""
    text, mentions, opened = "", [], []
    for piece in re.split(r"([\[\]{}])", marked):
        if piece in ("[", "{"):
            opened.append(len(text))
        elif piece in ("]", "}"):
            mentions.append(Mention(opened.pop(), len(text), chain=0 if piece == "]" else len(mentions) + 1))
        else:
            text += piece
    return Document(text, mentions=mentions, language="fr").resolved_text().partition(". ")[2]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Curie] écrit. {[Son] livre} paraît.", "Le livre de Curie paraît."),
        ("[Anne] écrit. On parle de {[ses] livres}.", "On parle des livres d'Anne."),
        ("[Le maire] écrit. Je pense à {[son] histoire}.", "Je pense à l'histoire du maire."),
        (
            "[Luc] écrit. Voici {[son] héros} et {[sa] vieille maison}.",
            "Voici le héros de Luc et la vieille maison de Luc.",
        ),
        ("[Curie] écrit. On sait qu'[elle] part.", "On sait que Curie part."),
        ("[Luc] écrit. S'[il] part, on part avec [lui].", "Si Luc part, on part avec Luc."),
        ("[Un garde] entre. Assez, cria-t-[il].", "Assez, cria le garde."),
        ("On parle [des élus]. [Ils] votent, et on parle d'[eux].", "Les élus votent, et on parle des élus."),
        ("[La France] vote. [Elle] hésite.", "La France hésite."),
    ],
)
def test_a_name_takes_a_pronouns_place(marked, expected):
    assert resolved(marked) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "[Luc] écrit. Je [le] vois et je [lui] réponds.",
        "[Luc] écrit. J'ai oublié de [lui] parler.",
        "[Luc] écrit. Viendra-t-[il] [lui]-même ?",
        "[Eva] écrit. [Elle], partir ?",
        "[Luc] écrit. On parle en {[son] nom}, à {[son] tour}.",
        "[Les élus] votent. {[Leur] choix} est fait.",
        "[La victime] parle. [Il] est blessé.",
        "[Le conseil] vote. [Ils] sont douze.",
    ],
)
def test_a_pronoun_stays_where_a_name_would_be_wrong(marked):
    assert resolved(marked) == re.sub(r"[\[\]{}]", "", marked).partition(". ")[2]
