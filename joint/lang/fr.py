"""French. Its lists also hold each word without its accents, and with either apostrophe."""

import unicodedata
from types import MappingProxyType

import regex

from joint.lang.en import ENGLISH
from joint.lang.language import NEVER, Language, Place, Rewrite, capitalised
from joint.lang.pronouns import Pronoun, by_word


def _spellings(listed: str) -> str:
    unaccented = regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", listed))
    return " ".join(text + " " + text.replace("'", "’") for text in (listed, unaccented))


def _words(listed: str) -> frozenset[str]:
    return frozenset(_spellings(listed).split())


def _by_word(words: dict[Pronoun, str]) -> dict[str, Pronoun]:
    return by_word({pronoun: _spellings(listed) for pronoun, listed in words.items()})


def _regions(listed: str) -> dict[str, list[str]]:
    """Read "English name = French name, adjective". An adjective gets its feminine and its plurals."""
    regions = {}
    for english, _, french in (entry.strip().partition(" = ") for entry in listed.split(";")):
        name, _, adjective = french.partition(", ")
        feminine = regex.sub(r"(?<=[ié]e)n$", "nn", adjective).replace("turc", "turqu").replace("grec", "grecqu")
        forms = {adjective, f"{feminine.removesuffix('e')}e"} if adjective else set()
        regions[english] = sorted({name, *forms, *(f"{form.removesuffix('s')}s" for form in forms)})
    return regions


class French(Language):
    code, name = "fr", "French"

    # Words and sentences
    abbreviation_pattern = (
        r"(?:MM|Mr|Mmes?|Mlles?|Mgr|Dr|Pr|Ste?|Jr|Inc|Ltd|Co|av|apr|bd|janv|févr|avr|juill?|oct|nov|déc"
        r"|etc|cf|env|éd|chap|fig|pp?|vs|tél|Tél)\."
    )
    clitic_pattern = r"['’]s"  # in English names
    elision_pattern = r"(?i:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)['’]"
    one_letter_word_pattern = NEVER
    spaced_closers = _words("»")
    unfinished_pattern = r"d[eu]|des|l[ea]|les|une?|et|ou|aux?|à|par|pour|avec|M\.|Mme|Dr\.?"
    small_in_titles_pattern = r"d[eu]?|des|l[ea]?|les|et|aux?|à|en|pour|sur|une?"
    speech_dash_pattern = r"[—–―-]"
    speech_tag_pattern = (
        r"(?:(?:lui|leur|me|se) |[sm]['’])?"
        r"(?:\p{Ll}+(?:-t)?-(?:je|ils?|elles?)\b(?: \p{Ll}+(?:é|it|u)\b)?(?! ?\?)"
        r"|(?:a |ont )?(?:dit|disait|fit|répond(?:it|u)?|repr(?:it|end|is)|poursui(?:vit?|t)|conclut?|interrompit"
        r"|(?:ajout|affirm|assur|continu|cri|écri|déclar|demand|estim|expliqu|indiqu|murmur|précis|racont|répliqu"
        r"|soulign|soupir|exclam)[aeé])\b(?= (?:\p{Lu}|l[ea] |l['’]|s(?:on|a) |une? )))"
    )

    # Closed classes
    indefinite_articles = _words("un une des")
    articles = indefinite_articles | _words("le la les l' du au aux")
    numerals = _words("deux trois quatre cinq six sept huit neuf dix onze douze plusieurs")
    definite_determiners = _words("le la l' du au ce cet cette")
    demonstratives = _words("ce c' ceci cela ça celui celle ceux celles")
    and_word, of_word = "et", "de"
    conjunctions = _words("et ET &")
    coordinators = conjunctions | _words("ou OU ni mais")
    before_conjuncts = frozenset()
    both = regex.compile(r"(?i)(?:(?:ils|elles|eux)(?: \w+)? )?tou(?:te)?s (?:les )?deux\b")
    singular_verbs = _words("est a était")
    relative_pronouns = _words("qui que qu' dont où lequel laquelle lesquels lesquelles")
    after_head = relative_pronouns | _words("de d' du des à au aux en dans sur par pour avec")
    names_modify_nouns_before_them = True
    locating_prepositions = _words("de d' du des en au aux")
    possessive_endings = ()
    no_content = _words("le la les l un une des du au aux")
    plural_endings = ("s", ""), ("x", ""), ("aux", "al")

    # Pronouns and gender. "Il" and "elle" agree with a noun, of a thing too, and "son" with what is owned.
    pronouns = _by_word(
        {
            Pronoun.I: "je j' me m' moi mon ma mes",
            Pronoun.WE: "nous notre nos",
            Pronoun.YOU: "tu te t' toi ton ta tes vous votre vos",
            Pronoun.HE: "il",
            Pronoun.SHE: "elle",
            Pronoun.THEY: "ils elles eux leur leurs",
            Pronoun.NONE: "son sa ses lui",
        }
    )
    pronouns_tell_sex = False
    object_pronouns, transitive_verb = frozenset(), regex.compile(NEVER)  # they come before it
    spelt_like_pronouns = _words("SA")
    titles = {**ENGLISH.titles} | _by_word(
        {
            Pronoun.HE: "m monsieur oncle abbé",
            Pronoun.SHE: "mme madame mlle mademoiselle tante",
            Pronoun.NONE: """me maître docteur docteure pr professeur professeure président présidente ministre
                premier première sénateur sénatrice député députée maire juge général commandant capitaine
                commissaire inspecteur mgr pape sainte ste roi reine princesse duc duchesse comte comtesse baron
                baronne marquis marquise père mère frère sœur""",
        }
    )
    gendered_nouns = _by_word(
        {
            Pronoun.HE: "homme garçon monsieur père papa fils frère mari époux oncle neveu",
            Pronoun.SHE: "femme fille dame mère maman sœur soeur épouse tante nièce",
        }
    )

    # Names. French text has English ones too.
    honorifics = ENGLISH.honorifics | _words("m mme mlle me pr monsieur madame")
    honorific_pattern = rf"{ENGLISH.honorific_pattern}|MM|Mme|Mlle|Pr"
    name_fillers = ENGLISH.name_fillers | _words("de du des le la les et pour")
    joins_name_pattern = r"de(?:\ la)?|du|des|pour|of|&"
    jobs = _words(
        """directeur directrice responsable chef cheffe président présidente pdg gérant gérante ingénieur ingénieure
        assistant assistante secrétaire ministre consultant consultante analyste architecte comptable"""
    )
    deputy_jobs = _words("vice adjoint adjointe")
    legal_forms = ENGLISH.legal_forms | _words("sarl sas sasu eurl snc sci cie")
    legal_forms_in_full = ENGLISH.legal_forms_in_full | _words("compagnie")
    openers = frozenset(pronouns) | _words(
        """le la les un une des du de ce cet cette ces on bonjour bonsoir salut cher chère chers merci cordialement
        amitiés oui non ok bon alors et mais ou donc or car ni si quand lorsque comme puis enfin ainsi cependant
        pourtant ici là voici voilà que qui quoi quel quelle où pourquoi comment à au aux en dans sur sous chez par
        pour avec sans selon après avant depuis pendant dès est sont pardon désolé désolée bravo bienvenue"""
    )
    greetings = _words("bonjour bonsoir salut coucou cher chère merci pardon adieu oh ah")
    calendar = regex.compile(
        r"""(?ix) (?:lun|mar|mercre|jeu|vendre|same)dis? | dimanches? | t[1-4] | s[12] | janv(?:ier)? | f[ée]vr(?:ier)?
        | mars | avr(?:il)? | mai | juin | juil(?:let)? | ao[uû]t | (?:sept|nov|d[ée]c)(?:embre)? | oct(?:obre)?
        | aujourd['’]hui | demain | hier | utc | gmt | \d+"""
    )
    never_a_name = regex.compile(r".*dis?|dimanches?|demain|hier")
    regions = _regions(
        """France = France, français; Germany = Allemagne, allemand; Spain = Espagne, espagnol; Italy = Italie, italien;
        Belgium = Belgique, belge; Switzerland = Suisse, suisse; Luxembourg = Luxembourg, luxembourgeois;
        United Kingdom = Royaume-Uni, britannique; England = Angleterre, anglais; Scotland = Écosse, écossais;
        Ireland = Irlande, irlandais; Netherlands = Pays-Bas, néerlandais; Portugal = Portugal, portugais;
        Austria = Autriche, autrichien; Poland = Pologne, polonais; Hungary = Hongrie, hongrois; Greece = Grèce, grec;
        Romania = Roumanie, roumain; Bulgaria = Bulgarie, bulgare; Serbia = Serbie, serbe; Croatia = Croatie, croate;
        Sweden = Suède, suédois; Norway = Norvège, norvégien; Denmark = Danemark, danois; Iceland = Islande, islandais;
        Finland = Finlande, finlandais; Russia = Russie, russe; Ukraine = Ukraine, ukrainien; Turkey = Turquie, turc;
        United States = États-Unis, américain; Canada = Canada, canadien; Quebec = Québec, québécois;
        Mexico = Mexique, mexicain; Brazil = Brésil, brésilien; Argentina = Argentine, argentin; Peru = Pérou, péruvien;
        Colombia = Colombie, colombien; Haiti = Haïti, haïtien; Morocco = Maroc, marocain; Algeria = Algérie, algérien;
        Tunisia = Tunisie, tunisien; Libya = Libye, libyen; Egypt = Égypte, égyptien; Senegal = Sénégal, sénégalais;
        Mali = Mali, malien; Cameroon = Cameroun, camerounais; Chad = Tchad, tchadien; Guinea = Guinée, guinéen;
        South Africa = Afrique du Sud; Lebanon = Liban, libanais; Syria = Syrie, syrien; Israel = Israël, israélien;
        Iraq = Irak, irakien; Iran = Iran, iranien; India = Inde, indien; China = Chine, chinois;
        Japan = Japon, japonais; South Korea = Corée du Sud; North Korea = Corée du Nord; Cambodia = Cambodge;
        Australia = Australie, australien; New Zealand = Nouvelle-Zélande; California = Californie; Florida = Floride;
        Louisiana = Louisiane; Virginia = Virginie; Pennsylvania = Pennsylvanie; New Mexico = Nouveau-Mexique;
        New Brunswick = Nouveau-Brunswick; British Columbia = Colombie-Britannique"""
    )

    # Mail and chat
    headers = MappingProxyType(
        {"de": "from", "expéditeur": "from", "à": "to", "a :": "to", "pour :": "to", "destinataire": "to"}
        | {"copie": "cc", "cci": "bcc", "envoyé": "sent", "envoye": "sent", "objet": "subject", "sujet": "subject"}
    )
    sender_fields = _words("auteur demandeur rapporteur")
    fields = _words(
        """absents adresse bilan chapitre commentaire contexte courriel décision erreur étape exemple excusés heure lieu
        objectif objectifs ordre pj présents problème rappel remarque résultat résumé statut tél téléphone titre
        écrit"""
    )
    before_date_of_reply, wrote_pattern = "Le", r"a\s+[ée]crit\s?"
    reply_prefix_pattern = r"r[ée]p?|tr"
    message_break = regex.compile(
        r"(?i)[-_=* ]*(?:(?:message|e?-?mail) (?:d['’]origine|original)\W*$"
        r"|(?:d[ée]but du )?message (?:transf[ée]r[ée]|r[ée]exp[ée]di[ée])\W*$)"
    )
    farewell_pattern = (
        r"(?:bien |tr[èe]s )?(?:cordialement|amicalement|sinc[èe]rement)|cdlt|bien [àa] (?:vous|toi)|amiti[ée]s"
        r"|(?:sinc[èe]res |meilleures )?salutations(?: distingu[ée]es)?|respectueusement"
    )
    thanks_pattern = r"merci(?: beaucoup| bien| encore| d['’]avance)?|bonne (?:journ|soir)[ée]e|[àa] bient[ôo]t|bises"
    disclaimer = regex.compile(
        r"""(?ix) n['’][êe]tes\s+pas\s+(?:le\s+|son\s+)?destinataire
        | re[çc](?:u|evez)\s+ce\s+(?:message|courriel|mail)\s+par\s+erreur"""
    )
    confidentiality = regex.compile(
        r"""(?ix) \bce\s+(?:message|courriel|mail)\b[^.]{0,120}?
        (?:pi[èe]ces?\s+jointes?[^.]{0,120}?confidenti | informations\s+confidentielles | intention\s+exclusive)"""
    )
    relative_day_pattern, before_time = r"aujourd['’]hui|hier", "à"

    # Definitions
    copula_pattern, article_pattern = r"est|était|fut|sont|étaient", r"une? |les? |la |l['’]"
    disambiguation_title = "(homonymie)"
    disambiguation = regex.compile(r"\b(?:peut|peuvent|pouvant)(?: aussi)? (?:désigner|faire référence)\b[^.]*$")

    # A chain's label
    aside_pattern = r"qui|que|dont|où|lequel|laquelle"
    coordinator_pattern = r"et|ou|&"
    before_a_person = regex.compile(
        r"^(?:(?:L[ea]|Une?|Mon|Ma|Notre|Votre|Son|Sa) |[Ll]['’])?(?:(?!d[eu]s?\b)\p{Ll}[\w-]* )+(?=\p{Lu}\S+ \p{Lu})"
    )
    final_possessive = regex.compile(NEVER)
    possessive_determiner = regex.compile(r"(?i)\b(?:[mts](?:on|a|es)|[nv](?:otre|os)|leurs?)(?= )")
    pronoun_in_name = regex.compile(r"^(?:[MTS](?:on|a|es)|Votre|Leurs?) |\bet moi\b")
    unfit_for_label = regex.compile(
        r"(?i)^(?:aucune?|chaque|chacune?|certaine?s|plusieurs|quelques?|tout|personne|rien|cel(?:ui|les?)|ceux|de)\b"
        r"|[()\[\]\"«»;:?]|\b(?:est|sont|était|ont|avait|qui|que|dont|quelqu)\b"
    )

    def definite_name(self, name: str) -> str:
        """A mention such as "du Portugal" holds its article. "Le Havre" keeps its capital."""
        contracted = regex.match(r"(?:du|au|des|aux) |(?:Du|Au|Des|Aux|Les?|La) (?=\p{Ll})|L['’](?=\p{Ll})", name)
        return self.definite_description(name) if contracted or regex.match(r"[Uu]ne? \p{Ll}", name) else name

    def definite_description(self, description: str) -> str:
        first = _FIRST_WORD.match(description)
        article = first and _DEFINITE.get(first[1].lower())
        return _with_article(article, description[first.end() :]) if first and article else description

    def without_article(self, phrase: str) -> str:
        return regex.sub(r"^(?:les? |la |l['’])", "", phrase)

    def stands_for(self, pronoun: str) -> Pronoun:
        own = self.pronouns.get(pronoun)
        if own == Pronoun.NONE:
            return Pronoun.HE | Pronoun.SHE | Pronoun.IT
        return own | Pronoun.IT if own in (Pronoun.HE, Pronoun.SHE) and own else own or Pronoun.NONE

    def with_owner(self, owner: str, place: Place) -> Rewrite | None:
        """Write "le livre de Curie" for "son livre", where the noun's gender is known and nothing trails it."""
        text, start, end, phrase_end, _ = place
        owned = text[end : phrase_end or end].strip()
        if not _PLAIN_NOUN.fullmatch(owned) or _IDIOM.match(owned) or _PREPOSITION_EN.search(text, 0, start):
            return None
        article = _ARTICLE_OF_POSSESSIVE.get(text[start:end].lower(), "")
        phrase = f"{_with_article(article, owned)} {_after('de', owner)}"
        return _fitted(phrase, place._replace(end=phrase_end or end)) if article or _elides(owned) else None

    def with_name(self, name: str, place: Place) -> Rewrite | None:
        """An object before its verb stays, as does "je", whose verb would have to change."""
        text, start, end, *_ = place
        word = text[start:end].lower()
        if place.phrase_end and self.possessive_determiner.match(f"{word} "):
            return self.with_owner(name, place)
        if text.startswith("-", end) or not _agrees(word, name):
            return None
        if tag := _INVERTED_TAG.search(text, max(start - _LOOK_BACK, 0), start):
            return (tag.start("hyphen"), end, f" {name}") if word in _SUBJECTS else None
        is_subject = word in _SUBJECTS and _BEFORE_A_VERB.match(text, end) and not text.endswith("-", 0, start)
        follows_preposition = word in _STRESSED and _PREPOSITION.search(text, max(start - _LOOK_BACK, 0), start)
        # In "de lui parler", the pronoun is the verb's.
        is_object = word in ("lui", "nous", "vous") and not _ENDS_PHRASE.match(text, end)
        return _fitted(name, place) if is_subject or (follows_preposition and not is_object) else None


FRENCH = French()

# A name in a pronoun's place

_SUBJECTS, _STRESSED = _words("il elle ils elles"), _words("moi toi lui elle nous vous eux elles")
_DEFINITE = (
    dict.fromkeys(_words("le un ce cet du au l'"), "le")
    | dict.fromkeys(_words("la une cette"), "la")
    | dict.fromkeys(_words("les des ces aux"), "les")
)
_ARTICLE_OF_POSSESSIVE = (
    dict.fromkeys(_words("mon ton son"), "le")
    | dict.fromkeys(_words("ma ta sa"), "la")
    | dict.fromkeys(_words("mes tes ses nos vos leurs"), "les")
)
_CONTRACTIONS = {("de", "le"): "du", ("de", "les"): "des", ("à", "le"): "au", ("à", "les"): "aux"}
_IN_FULL = {"d": "de", "s": "si", "qu": "que", "lorsqu": "lorsque", "puisqu": "puisque", "quoiqu": "quoique"}
_LOOK_BACK = 30  # characters
_FIRST_WORD = regex.compile(r"(\w+(?:['’]|(?= ))) ?")
_ELIDES = regex.compile(
    r"[aàâeéèêiîoôuœAÀÂEÉÈÊIÎOÔUŒ]|h(?!a(?:ch|ie|ine|ll|meau|n|ricot|rp|sard|u)|âte|éros|i(?:bou|ér)|o(?:ckey|nte|rs|us)"
    r"|u(?:it|rl|tt))"
)
_PLAIN_NOUN = regex.compile(r"[\w-]+(?: (?!(?:d[eu]s?|à|aux?|en|et|ou|qu[ei]|dont|où|par|pour|sur)\b)[\w-]+){0,2}")
_IDIOM = regex.compile(r"(?:tour|côtés?|part|mieux|propres?|aise|guise|possible|insu)\b")
_PREPOSITION_EN = regex.compile(r"(?i)\ben\s\Z", regex.REVERSE)
_PREPOSITION = regex.compile(
    r"(?i)\b(?:(?:de|à|avec|pour|par|sans|sur|chez|contre|vers|selon|entre|devant|derrière|après|avant)\s|d['’])\Z"
)
_JOINING_WORD = regex.compile(r"(?i)(?<![\w-])(?:(de|à)\s|(d|s|(?:lors|puis|quoi)?qu)['’])\Z")
_INVERTED_TAG = regex.compile(r"[,!?»…]\s(?:dit|fit|répondit|reprit|\p{Ll}+a(?=-t))(?P<hyphen>(?:-t)?-)\Z")
_BEFORE_A_VERB = regex.compile(r"\s+(?!(?:aussi|seule?s?|qui|et|ou)\b)\p{Ll}")
_ENDS_PHRASE = regex.compile(r"\s*(?:[^\w\s]|\Z|(?:et|ou|qui|que|pour|dans|à)\b)")


def _elides(phrase: str) -> bool:
    """Tell whether it starts with a vowel or a silent "h". A name with "H" is right without elision."""
    return bool(_ELIDES.match(phrase))


def _with_article(article: str, noun: str) -> str:
    return f"l'{noun}" if article != "les" and _elides(noun) else f"{article} {noun}"


def _after(word: str, phrase: str) -> str:
    """Join a word such as "de" or "que" to a phrase: "du maire", "d'Anne", "que Paul"."""
    article, _, rest = phrase.partition(" ")
    if contraction := _CONTRACTIONS.get((word, article)):
        return f"{contraction} {rest}"
    return f"{word[:-1]}'{phrase}" if word.endswith("e") and _elides(phrase) else f"{word} {phrase}"


def _fitted(phrase: str, place: Place) -> Rewrite:
    """Put the phrase in the pronoun's place, with the word before it if that has to change."""
    text, start, end, *_ = place
    if before := _JOINING_WORD.search(text, max(start - _LOOK_BACK, 0), start):
        joined = _after(before[1].lower() if before[1] else _IN_FULL[before[2].lower()], phrase)
        if joined != before[0].lower() + phrase:
            start, phrase = before.start(), joined
    if text[start].isupper():
        phrase = phrase[0].upper() + phrase[1:] if phrase[1:2] == "'" else capitalised(phrase)
    return start, end, phrase


def _agrees(pronoun: str, name: str) -> bool:
    """The verb and its participle agree with the pronoun, so "la victime" cannot stand for "il"."""
    is_plural = name.lower().startswith("les ") or " et " in name
    if pronoun in ("ils", "elles", "eux"):
        return is_plural
    return not name.startswith({"il": ("la ", "les "), "elle": ("le ", "les ")}.get(pronoun, ()))
