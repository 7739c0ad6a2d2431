"""English: its `Language`, and the lists that only it has."""

from types import MappingProxyType

import regex

from joint.lang.language import NEVER, Language, Place, Rewrite, capitalised, words
from joint.lang.pronouns import Pronoun, by_word


class English(Language):
    code, name = "en", "English"

    # Words and sentences
    abbreviation_pattern = (
        r"(?:Mrs?|Ms|Mt|Dr|Prof|St|Sr|Jr|Rev|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Inc|Ltd|Corp|Co|Bros|Ave|Fig|Vol"
        r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|vs?|etc|al|pp|ca|cf)\."
    )
    clitic_pattern = r"n['’]t|['’](?:s|re|ve|ll|d|m)"
    elision_pattern = NEVER
    one_letter_word_pattern = "I"
    spaced_closers = frozenset()
    unfinished_pattern = r"of|the|an?|and|or|by|from|with|Mrs?\.?|Ms\.?|Dr\.?"
    small_in_titles_pattern = r"of|the|and|for|in|at|to|on|an?"
    speech_dash_pattern = speech_tag_pattern = NEVER

    # Closed classes
    articles, indefinite_articles = words("a an the"), words("a an")
    numerals = words("two three four five six seven eight nine ten eleven twelve several")
    definite_determiners = words("the this that")
    demonstratives = words("this that these those")
    and_word, of_word = "and", "of"
    conjunctions = words("and AND &")
    coordinators = conjunctions | words("or OR nor but")
    before_conjuncts = words("both")
    both = regex.compile(
        r"(?i)(?:they|them)(?: (?:are|were|have|had|will))? both\b|(?:both|the two|the pair) of them\b"
    )
    singular_verbs = words("is was has does")
    relative_pronouns = words("who which whose that where")
    after_head = words("of in at on from for with to by who which that")
    names_modify_nouns_before_them = False
    locating_prepositions = words("of in")
    possessive_endings = "'s", "’s"
    no_content = articles | {"s"}
    plural_endings = ("s", ""), ("es", ""), ("ies", "y")

    # Pronouns and gender
    pronouns = by_word(
        {
            Pronoun.I: "i me my mine myself",
            Pronoun.WE: "we us our ours ourselves",
            Pronoun.YOU: "you your yours yourself yourselves",
            Pronoun.HE: "he him his himself",
            Pronoun.SHE: "she her hers herself",
            Pronoun.IT: "it its itself",
            Pronoun.THEY: "they them their theirs themselves themself",
        }
    )
    pronouns_tell_sex = True
    object_pronouns = words("him her them")
    transitive_verb = regex.compile(
        r"(?!towards|besides|across|versus|plus|minus|unless|this|thus|was)\p{Ll}{2,}(?:s|ed)|saw|told|met|gave|took|sent"
        r"|knew|found|heard|taught|paid|left|brought|kept|made|thought|hit|let|caught|held|drove|led|wrote"
    )
    spelt_like_pronouns = words("US IT")
    titles = by_word(
        {
            Pronoun.HE: "mr mister sir uncle",
            Pronoun.SHE: "mrs ms miss madam madame aunt",
            Pronoun.NONE: """mx dr doctor prof professor rev reverend president vice senator sen governor gov mayor
                judge justice chief prime minister secretary chancellor councillor general gen colonel col captain
                capt lieutenant lt sergeant sgt admiral officer inspector coach pope bishop saint st emperor king
                queen prince princess lord lady dame father mother brother sister""",
        }
    )
    gendered_nouns = by_word(
        {
            Pronoun.HE: "man boy gentleman father dad son brother husband boyfriend uncle nephew grandfather grandson",
            Pronoun.SHE: """woman girl lady mother mom mum daughter sister wife girlfriend aunt niece grandmother
                granddaughter""",
        }
    )

    # Names
    honorifics = words("mr mrs ms miss dr prof")
    honorific_pattern = r"Mrs?|Ms|Dr|Prof"
    name_fillers = words("the of and for")
    joins_name_pattern = r"of(?:\ the)?|for|&"
    jobs = words(
        """administrator analyst architect assistant ceo cfo chair chairman consultant coordinator cto director engineer
        executive lead manager minister officer owner president representative secretary specialist vp"""
    )
    deputy_jobs = words("vice vp")
    legal_forms = words("inc ltd llc plc gmbh corp co ag sa")
    legal_forms_in_full = words("incorporated limited corporation company llp lp nv bv")
    openers = frozenset(pronouns) | words(
        """the a an this that these those hi hello hey dear thanks thank regards best cheers sincerely love please
        sorry yes no yeah okay ok oh well so and but or if when while as because although however also then now here
        there what who why how where which in on at to from for with by of about after before since until is are was
        were do does did has have had can could would should shall must let not good morning afternoon evening happy
        birthday congratulations welcome kind warm many"""
    )
    greetings = words("hi hey hello dear oh thanks bye goodbye sorry")
    calendar = regex.compile(
        r"""(?ix) (?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?s? | q[1-4] | h[12] | fy\d*
        | jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | may | june? | july? | aug(?:ust)? | sep(?:t|tember)?
        | oct(?:ober)? | (?:nov|dec)(?:ember)? | today | tomorrow | yesterday | [ap]m | utc | gmt | \d+"""
    )
    never_a_name = regex.compile(r".*days?|[ap]m")
    regions = MappingProxyType({})

    # Mail and chat
    headers = MappingProxyType({name: name for name in words("from to cc bcc date sent subject reply-to")})
    sender_fields = words("sender author reporter requester")
    fields = words(
        """action actions address agenda apologies attendees background caution chapter comment conclusion cons context
        decision description details edit email error example fax figure fyi fw fwd goal goals idea important issue
        location message mobile nb note notes p.s. phone plan problem pros ps re reason reminder result section
        source status step summary table tel time tip title tldr todo topic update warning wrote"""
    )
    before_date_of_reply, wrote_pattern = "On", r"wrote|writes"
    reply_prefix_pattern = r"re|fwd?"
    message_break = regex.compile(
        r"(?i)[-_=* ]*(?:original message\W*$|(?:begin )?forwarded message\b|forwarded by .{1,100}\son\s\d)"
    )
    farewell_pattern = (
        r"(?:with )?(?:(?:best|kind|kindest|warm|warmest) )?regards|(?:best|warm) wishes|(?:all the )?best|warmly"
        r"|(?:yours )?(?:sincerely|faithfully|truly)|(?:sincerely )?yours|cordially|respectfully"
    )
    thanks_pattern = r"(?:many )?thanks(?: again| a lot| in advance)?|thank you|cheers|love|take care"
    disclaimer = regex.compile(
        r"""(?ix) not\s+(?:the|an)\s+(?:intended|named)\s+(?:recipient|addressee)
        | received?\s+this\s+(?:e-?mail|message|communication|transmission)\s+(?:in\s+error|by\s+mistake)"""
    )
    confidentiality = regex.compile(
        r"""(?ix) \bthis\s+(?:e-?mail|message|communication)\b[^.]{0,120}?
        (?: (?:may|contains?|and\s+any)\b[^.]{0,80}?(?:confidential|privileged) | intended\s+(?:solely|only)
        | (?:is|are)\s+(?:strictly\s+|private\s+and\s+)?(?:confidential|privileged) )"""
    )
    relative_day_pattern, before_time = r"today|yesterday", "at"

    # Definitions
    copula_pattern, article_pattern = r"is|was|are|were", r"an? |the "
    disambiguation_title = "(disambiguation)"
    disambiguation = regex.compile(r"\b(?:may|can|might)(?: also)? (?:refer to|mean|stand for)\b[^.]*$|\brefers to:")

    # A chain's label
    aside_pattern = r"who|whom|whose|which|that|where"
    coordinator_pattern = r"and|or|&"
    before_a_person = regex.compile(
        r"^(?!the \p{Lu})"  # "the Queen" needs her article
        r"(?:(?:The|A|My|Our|His|Her|Their|Your) )?"
        r"(?:(?!(?:van|von|de[lnr]?|d[aiu]|l[ae]|al|el|bin|ibn|ter)\b)\p{Ll}[\w-]* )+(?=\w*\W?\p{Lu})"
    )
    final_possessive = regex.compile(r"\s?['’]s$|(?<=s)\s?['’]$")
    possessive_determiner = regex.compile(r"(?i)\b(?:my|your|his|her|its|our|their)(?= )")
    pronoun_in_name = regex.compile(r"^(?:My|Our|His|Her|Their|Your) |\band I\b|^I\b")
    unfit_for_label = regex.compile(
        r"(?i)^(?:to|no|each|every|any|either|neither|one|few|many|most|wh\w+|how|if)\b|[()\[\]\"“”;:?]|n['’]t\b"
        r"|\b(?:(?:some|any|every|no)(?:one|body|thing)|is|are|was|were|has|have|had|would|could|uh|um|which|that|this)\b"
    )

    def definite_name(self, name: str) -> str:
        return regex.sub(r"^The |^an? |^An? (?=\p{Ll})", "the ", name)

    def definite_description(self, description: str) -> str:
        with_article = regex.sub(r"(?i)^(?:an?|the|this|that|these|those|some) ", "the ", description)
        return regex.sub(r"(?i)^another ", "the other ", with_article)

    def without_article(self, phrase: str) -> str:
        return phrase.removeprefix("the ")

    def stands_for(self, pronoun: str) -> Pronoun:
        return Pronoun.NONE if pronoun.endswith(REFLEXIVE_ENDINGS) else self.pronouns.get(pronoun, Pronoun.NONE)

    def with_owner(self, owner: str, place: Place) -> Rewrite:
        text, start, end, *_ = place
        is_plural = text[start:end].lower().startswith(("their", "our"))
        ending = "" if owner.endswith(self.possessive_endings) else "'" if is_plural and owner.endswith("s") else "'s"
        return start, end, owner + ending

    def with_name(self, name: str, place: Place) -> Rewrite:
        text, start, end, *_ = place
        word = text[start:end].lower()
        if text[start].isupper() and (word != "i" or _SENTENCE_START.search(text[max(start - 8, 0) : start])):
            name = capitalised(name)
        if word in POSSESSIVE_PRONOUNS or (word == "her" and self._owns_something(place)):
            return self.with_owner(name, place)
        if word in _SUBJECT_PRONOUNS and (match := _AGREEING_VERB.match(text, end)):
            verb = _CONTRACTED_VERBS.get(match[0][1:], match[0])
            if self.pronouns[word] in (Pronoun.I, Pronoun.YOU) and not _is_before_infinitive(place):
                verb = _THIRD_PERSON_VERBS.get(verb, verb)
            if verb != match[0]:
                return start, match.end(), name + verb
        return start, end, name

    def _owns_something(self, her: Place) -> bool:
        """Tell whether "her" is as in "her book", and not as in "ask her", "give her books" or "let her go"."""
        following = _NEXT_WORD.match(her.text, her.end)
        if not following or regex.fullmatch(self.coordinator_pattern, following[1]):
            return False
        takes_object = _CAUSATIVE.search(her.text, max(her.start - 10, 0), her.start)
        return her.phrase_end is not None or not (
            her.precedes_mention or _NO_NOUN.fullmatch(following[1]) or takes_object
        )


ENGLISH = English()

# A name in a pronoun's place

POSSESSIVE_PRONOUNS = words("my mine your yours our ours his hers its their theirs")
GENDERED_PRONOUNS = {word for word, pronoun in ENGLISH.pronouns.items() if pronoun in (Pronoun.HE, Pronoun.SHE)}
REFLEXIVE_ENDINGS = "self", "selves"
_SUBJECT_PRONOUNS = words("i you we he she it they")
_NEXT_WORD = regex.compile(r"\s+(\w+)")
_SENTENCE_START = regex.compile(r"(?:\A|[.!?:]\W*\s|\n|[\"“])\W*\Z")
_AGREEING_VERB = regex.compile(r"['’](?:re|ve|ll|m)\b| (?:am|are|were|have|do)(?=\b|n['’]t)")
_CONTRACTED_VERBS = {"re": " are", "ve": " have", "ll": " will", "m": " am"}
_THIRD_PERSON_VERBS = {" am": " is", " are": " is", " were": " was", " have": " has", " do": " does"}
_CAUSATIVE = regex.compile(r"\b(lets?|ma[dk]es?|help(s|ed)?|saw|sees?|heard)\s+$")
_AUXILIARY = regex.compile(r"(?i)\b(do|did|will|wo|would|can?|could|shall|should|may|might|must)(n['’]t|not)?\s+$")
_NO_NOUN = regex.compile(
    r"an?|the|t?his|that|some|to|of|in|on|at|as|by|for|from|with|into|about|up|down|out|off|back|away|but|so|if"
    r"|wh(en|at|y|o|ere|ether|ile)|how|because|before|after|again|too|yesterday|today|now|t?here|i[st]|was|\w{4,}ly"
    r"|(some|any|every|no)thing"
)


def _is_before_infinitive(pronoun: Place) -> bool:
    """Tell whether the verb after it is an infinitive, as in "Will you have time?" and "let you do it"."""
    before = max(pronoun.start - 12, 0), pronoun.start
    return any(verbs.search(pronoun.text, *before) for verbs in (_AUXILIARY, _CAUSATIVE))


# Spelling. A KB in any language is indexed with these, so a change needs every KB built anew.

UNSPELT_WORDS = words("the of and")
ORDINAL_ENDING_PATTERN = r"st|nd|rd|th"
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
CARDINALS = "one two three four five six seven eight nine ten"

# Layouts that are known only in English

NAME_HEADERS = {"x-from": "from", "x-to": "to"}
"""Headers in which an archive repeats a standard one, with names in place of addresses."""
OTHER_HEADERS = words("importance attachments sensitivity priority when where")
ABOUT_THE_SENDER = regex.compile(r"(?i)sent by:|please respond to\b")
CHAT_SENDER, CHAT_RECIPIENT = "From", "to"
QUESTION, ANSWER = "Q", "A"
"""The labels in a court's transcript."""
SOUND = regex.compile(r"(?i)(?:s|ing|ly|music|applause|laughter|silence|inaudible|crosstalk|noise|chatter)\b")
"""It is found in a caption such as "[Door Slams]", and seldom in a speaker's name."""
PARTICIPLE_ENDING = "ing"
PAGE_PATTERN = r"page |p\. ?"

# Augmentation. The lists are model-written, and "{name}" is the person who is introduced.


def _phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split(",")]


IS_A_PERSON = regex.compile(r" (?:is|was) an? \p{Lu}")
"""As in "was a Polish physicist"."""
LISTED_LEGAL_FORMS = "Ltd", "Inc.", "Group", "Company"
LISTED_TITLES = "Dr", "Dr.", "Prof."
TITLE_OF_SPOUSE = {Pronoun.HE: "Mrs.", Pronoun.SHE: "Mr."}
PRIVATE_INTRODUCTIONS = (
    "{owner} {role} {name}",
    "{owner} {role}, {name},",
    "{name}, {owner} {role},",
    "the {job}, {name},",
    "{job} {name}",
    "{name}, {a_job},",
    "{name}, {age}, {a_job},",
    "{name}, who works as {a_job},",
    "{name} {at} {workplace}",
    "{childs_age}-year-old {name}",
)
PUBLIC_INTRODUCTIONS = "{admired} {name}", "{name}, {age},"
OWNERS = "my", "my", "our", "our", "your"
BEFORE_JOB = "", "", "local ", "part-time "
BEFORE_WORKPLACE = "from", "in", "at"
RELATIONS = _phrases(
    """aunt, uncle, niece, nephew, sister, brother, grandson, granddaughter, flatmate, roommate, friend,
    old friend, colleague, co-worker, boss, supervisor, line manager, landlord, tenant, lodger, classmate, pupil,
    customer, client, patient, contact, fiancé, brother-in-law, stepdaughter, toddler, babysitter, new hire"""
)
PRIVATE_JOBS = _phrases(
    """electrician, carpenter, roofer, mechanic, cleaner, gardener, caretaker, receptionist, cashier, waiter,
    hairdresser, butcher, baker, florist, postal worker, courier, lorry driver, taxi driver, welder, bricklayer,
    warehouse worker, shop assistant, security guard, bookkeeper, accountant, clerk, secretary, office manager,
    account manager, sales rep, intern, apprentice, trainee, technician, IT administrator, teaching assistant,
    maths teacher, librarian, pharmacist, midwife, carer, vet, optician, estate agent, insurance broker, volunteer,
    site foreman, school cook, driving instructor, choir leader, scout leader"""
)
WORKPLACES = _phrases(
    """payroll, HR, purchasing, customer service, the help desk, the post room, the workshop, the canteen,
    the night shift, our branch office, the legal team, the second year, flat 4, next door, the parish council"""
)
ADMIRED = _phrases(
    """my hero, my idol, our guest of honour, the great, the famous, the legendary, the late, my favourite,
    my role model, the one and only, the celebrated, the world-famous, a young"""
)


def with_indefinite_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiouI" else f"a {noun}"


def in_other_number(noun: str) -> str:
    """Return a guess at its plural, or at its singular."""
    return noun.removesuffix("s") if noun.endswith("s") else f"{noun}s"
