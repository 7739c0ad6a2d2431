"""English. Words are in lower case unless their case matters, and a `_PATTERN` is a part for a longer pattern.

The models are trained with these lists, and KBs are indexed with those under "Spelling", so a change needs both anew.
"""

from functools import cache
from pathlib import Path

import regex
from nicknames import NickNamer

from joint.lang.pronouns import Pronoun, by_word


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def _phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split(",")]


# Words and sentences

ABBREVIATION_PATTERN = (
    r"(?:Mrs?|Ms|Mt|Dr|Prof|St|Sr|Jr|Rev|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Inc|Ltd|Corp|Co|Bros|Ave|Fig|Vol"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|vs?|etc|al|pp|ca|cf)\."
)
CLITIC_PATTERN = r"n['’]t|['’](?:s|re|ve|ll|d|m)"
ONE_LETTER_WORD = "I"
"""A full stop after it ends a sentence, and not an initial."""
UNFINISHED_PATTERN = r"of|the|an?|and|or|by|from|with|Mrs?\.?|Ms\.?|Dr\.?"
"""A line that ends in one of these runs on."""
SMALL_IN_TITLES_PATTERN = r"of|the|and|for|in|at|to|on|an?"

# Closed classes

DEFINITE_ARTICLE = "the"
INDEFINITE_ARTICLES = _words("a an")
ARTICLES = INDEFINITE_ARTICLES | {DEFINITE_ARTICLE}
DEFINITE_DETERMINERS = _words("the this that")
DEMONSTRATIVES = _words("this that these those")
CONJUNCTIONS = _words("and AND &")
COORDINATORS = CONJUNCTIONS | _words("or OR nor but")
BEFORE_CONJUNCTS = _words("both")
BOTH = regex.compile(r"(?i)(?:they|them)(?: (?:are|were|have|had|will))? both\b|(?:both|the two|the pair) of them\b")
SINGULAR_VERBS = _words("is was has does")
RELATIVE_PRONOUNS = _words("who which whose that where")
AFTER_HEAD = _words("of in at on from for with to by who which that")
"""A noun phrase's head comes before the first of these."""
LOCATING_PREPOSITIONS = _words("of in")
POSSESSIVE_ENDINGS = "'s", "’s"
POSSESSIVE_PATTERN = r"['’]s\b"
NO_CONTENT = ARTICLES | {"s"}
"""As the alias table spells them, in which the possessive ending has lost its apostrophe."""
PLURAL_ENDINGS = ("s", ""), ("es", ""), ("ies", "y")
"""Each with the singular's ending. The first is the regular one."""

# Pronouns and gender

PRONOUNS = by_word(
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
GENDERED_PRONOUNS = frozenset(word for word, pronoun in PRONOUNS.items() if pronoun in (Pronoun.HE, Pronoun.SHE))
SUBJECT_PRONOUNS = _words("i you we he she it they")
POSSESSIVE_PRONOUNS = _words("my mine your yours our ours his hers its their theirs")
OBJECT_OR_POSSESSIVE = "her"
REFLEXIVE_ENDINGS = "self", "selves"
SPELT_LIKE_PRONOUNS = _words("US IT")
TITLES = by_word(
    {
        Pronoun.HE: "mr mister sir uncle",
        Pronoun.SHE: "mrs ms miss madam madame aunt",
        Pronoun.NONE: """mx dr doctor prof professor rev reverend president vice senator sen governor gov mayor judge
            justice chief prime minister secretary chancellor councillor general gen colonel col captain capt
            lieutenant lt sergeant sgt admiral officer inspector coach pope bishop saint st emperor
            king queen prince princess lord lady dame father mother brother sister""",
    }
)
"""Words before a name that are no part of it, with the pronoun that each calls for. King County calls for none."""
GENDERED_NOUNS = by_word(
    {
        Pronoun.HE: "man boy gentleman father dad son brother husband boyfriend uncle nephew grandfather grandson",
        Pronoun.SHE: """woman girl lady mother mom mum daughter sister wife girlfriend aunt niece grandmother
            granddaughter""",
    }
)
"""Nouns whose very meaning calls for a pronoun. No job is among them."""

# Names

HONORIFICS = _words("mr mrs ms miss dr prof")
HONORIFIC_PATTERN = r"Mrs?|Ms|Dr|Prof"
SAINT_PATTERN = r"St"
PARTICLE_PATTERN = r"(?:de|da|del|den|der|di|dos|du|la|le|van|von|al|bin)"
NAME_CLITIC_PATTERN = r"s|ll|d|m|ve"
"""After an apostrophe, these are no part of a name, as "Neill" is."""
NAME_FILLERS = _words("the of and for")
JOINS_NAME_PATTERN = r"of(?:\ the)?|for|&"
"""As in "Bank of England"."""
AND, OF = "and", "of"
GENERATIONS = {"sr": "1", "jr": "2", "ii": "2", "iii": "3", "iv": "4"}
"""They must agree, as numbers must."""
JOBS = _words(
    """administrator analyst architect assistant ceo cfo chair chairman consultant coordinator cto director engineer
    executive lead manager minister officer owner president representative secretary specialist vp"""
)
DEPUTY_JOBS = _words("vice vp")
DEGREES = _words("phd md mba msc esq")
LEGAL_FORMS = _words("inc ltd llc plc gmbh corp co ag sa")
OPENERS = frozenset(PRONOUNS) | _words(
    """the a an this that these those hi hello hey dear thanks thank regards best cheers sincerely love please sorry yes
    no yeah okay ok oh well so and but or if when while as because although however also then now here there what who
    why how where which in on at to from for with by of about after before since until is are was were do does did has
    have had can could would should shall must let not good morning afternoon evening happy birthday
    congratulations welcome kind warm many"""
)
"""Words that get a capital from their place in a sentence or a greeting."""
GREETINGS = _words("hi hey hello dear oh thanks bye goodbye sorry")
"""A name after one of these is called out, as it is after a comma."""
CALENDAR = regex.compile(
    r"""(?ix) (?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?s? | q[1-4] | h[12] | fy\d*
    | jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | may | june? | july? | aug(?:ust)? | sep(?:t|tember)?
    | oct(?:ober)? | (?:nov|dec)(?:ember)? | today | tomorrow | yesterday | [ap]m | utc | gmt | \d+"""
)
NEVER_A_NAME = regex.compile(r".*days?|[ap]m")
"""Those words of the calendar that nobody is called, as someone may be April."""
REGIONS = Path(__file__).with_name("en_regions.csv")


@cache
def _other_forms() -> dict[str, frozenset[str]]:
    lexicon = NickNamer()
    names = {*lexicon.nickname_lookup, *lexicon.canonical_lookup}
    return {name: frozenset(lexicon.nicknames_of(name) | lexicon.canonicals_of(name)) for name in names}


def is_first_name(word: str) -> bool:
    return word in _other_forms()


def other_forms(first_name: str) -> frozenset[str]:
    """Return its nicknames, and the names that it is short for."""
    return _other_forms().get(first_name, frozenset())


# Spelling

UNSPELT_WORDS = _words("the of and")
ORDINAL_ENDING_PATTERN = r"st|nd|rd|th"
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
CARDINALS = "one two three four five six seven eight nine ten"

# Mail, chat, subtitles and pages

HEADERS = {name: name for name in ("from", "to", "cc", "bcc", "date", "sent", "subject", "reply-to")}
"""From a header as a text writes it, to the standard one that it stands for."""
NAME_HEADERS = {"x-from": "from", "x-to": "to"}
"""Those in which an archive repeats a standard one, with names in place of addresses."""
SENDER_FIELDS = _words("sender author reporter requester")
FIELDS = _words(
    """action actions address agenda apologies attendees background caution chapter comment conclusion cons context
    decision description details edit email error example fax figure fyi fw fwd goal goals idea important issue
    location message mobile nb note notes p.s. phone plan problem pros ps re reason reminder result section
    source status step summary table tel time tip title tldr todo topic update warning wrote"""
)
"""Words that start a line with a colon, and are no speaker."""
BEFORE_DATE_OF_REPLY, AFTER_AUTHOR_OF_REPLY = "On ", "wrote:"
MESSAGE_BREAK = regex.compile(
    r"(?i)[-_=* ]*(?:original message\W*$|(?:begin )?forwarded message\b|forwarded by .{1,100}\son\s\d)"
)
ABOUT_THE_SENDER = regex.compile(r"(?i)sent by:|please respond to\b")
FAREWELL_PATTERN = (
    r"(?:with )?(?:(?:best|kind|kindest|warm|warmest) )?regards|(?:best|warm) wishes|(?:all the )?best|warmly"
    r"|(?:yours )?(?:sincerely|faithfully|truly)|(?:sincerely )?yours|cordially|respectfully"
)
THANKS_PATTERN = r"(?:many )?thanks(?: again| a lot| in advance)?|thank you|cheers|love|take care"
"""A name after one of these is the writer's only on a line of its own."""
DISCLAIMER = regex.compile(
    r"""(?ix) not\s+(?:the|an)\s+(?:intended|named)\s+(?:recipient|addressee)
    | received?\s+this\s+(?:e-?mail|message|communication|transmission)\s+(?:in\s+error|by\s+mistake)"""
)
WROTE_PATTERN = r"wrote|writes"
CHAT_SENDER, CHAT_RECIPIENT = "From", "to"
RELATIVE_DAY_PATTERN, BEFORE_TIME = r"today|yesterday", "at"
QUESTION, ANSWER = "Q", "A"
"""The labels in a court's transcript."""
SOUND = regex.compile(r"(?i)(?:s|ing|ly|music|applause|laughter|silence|inaudible|crosstalk|noise|chatter)\b")
"""It is found in a caption such as "[Door Slams]", and seldom in a speaker's name."""
PARTICIPLE_ENDING = "ing"
PAGE_PATTERN = r"page |p\. ?"

# Definitions

COPULA_PATTERN, ARTICLE_PATTERN = r"is|was|are|were", r"an? |the "
IS_A_PERSON = regex.compile(r" (?:is|was) an? \p{Lu}")
"""As in "was a Polish physicist"."""
DISAMBIGUATION_TITLE = "(disambiguation)"
DISAMBIGUATION = regex.compile(r"\b(?:may|can|might)(?: also)? (?:refer to|mean|stand for)\b[^.]*$|\brefers to:")

# A chain's label

ASIDE_PATTERN = r"who|whom|whose|which|that|where"
COORDINATOR_PATTERN = r"and|or|&"
BEFORE_A_PERSON = regex.compile(
    r"^(?!the \p{Lu})"  # "the Queen" needs her article
    r"(?:(?:The|A|My|Our|His|Her|Their|Your) )?"
    r"(?:(?!(?:van|von|de[lnr]?|d[aiu]|l[ae]|al|el|bin|ibn|ter)\b)\p{Ll}[\w-]* )+(?=\w*\W?\p{Lu})"
)
FINAL_POSSESSIVE = regex.compile(r"\s?['’]s$|(?<=s)\s?['’]$")
POSSESSIVE_DETERMINER = regex.compile(r"(?i)\b(?:my|your|his|her|its|our|their)(?= )")
PRONOUN_IN_NAME = regex.compile(r"^(?:My|Our|His|Her|Their|Your) |\band I\b|^I\b")
UNFIT_FOR_LABEL = regex.compile(
    r"(?i)^(?:to|no|each|every|any|either|neither|one|few|many|most|wh\w+|how|if)\b|[()\[\]\"“”;:?]|n['’]t\b"
    r"|\b(?:(?:some|any|every|no)(?:one|body|thing)|is|are|was|were|has|have|had|would|could|uh|um|which|that|this)\b"
)
"""With one of these a phrase is a clause, or is nobody in particular."""


def definite_name(name: str) -> str:
    return regex.sub(r"^The |^an? |^An? (?=\p{Ll})", "the ", name)


def definite_description(description: str) -> str:
    with_article = regex.sub(r"(?i)^(?:an?|the|this|that|these|those|some) ", "the ", description)
    return regex.sub(r"(?i)^another ", "the other ", with_article)


def without_article(phrase: str) -> str:
    return phrase.removeprefix("the ")


def possessive(name: str, pronoun: str) -> str:
    """Return the form of a name that can stand for a possessive pronoun."""
    if name.endswith(POSSESSIVE_ENDINGS):
        return name
    is_plural = pronoun.lower().startswith(("their", "our"))
    return f"{name}'" if is_plural and name.endswith("s") else f"{name}'s"


# A name in a pronoun's place

AGREEING_VERB = regex.compile(r"['’](?:re|ve|ll|m)\b| (?:am|are|were|have|do)(?=\b|n['’]t)")
CONTRACTED_VERBS = {"re": " are", "ve": " have", "ll": " will", "m": " am"}
THIRD_PERSON_VERBS = {" am": " is", " are": " is", " were": " was", " have": " has", " do": " does"}
CAUSATIVE = regex.compile(r"\b(lets?|ma[dk]es?|help(s|ed)?|saw|sees?|heard)\s+$")
AUXILIARY = regex.compile(r"(?i)\b(do|did|will|wo|would|can?|could|shall|should|may|might|must)(n['’]t|not)?\s+$")
NO_NOUN = regex.compile(
    r"an?|the|t?his|that|some|to|of|in|on|at|as|by|for|from|with|into|about|up|down|out|off|back|away|but|so|if"
    r"|wh(en|at|y|o|ere|ether|ile)|how|because|before|after|again|too|yesterday|today|now|t?here|i[st]|was|\w{4,}ly"
    r"|(some|any|every|no)thing"
)

# Augmentation. The lists are model-written, and "{name}" is the person who is introduced.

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
