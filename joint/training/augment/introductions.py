"""Words that introduce a person, for training on namesakes. The lists are model-written.

Each function gives the text to put before a name, and the text to put after it.
"""

from random import Random

_RELATIONS = """aunt, uncle, niece, nephew, sister, brother, grandson, granddaughter, flatmate, roommate, friend,
    old friend, colleague, co-worker, boss, supervisor, line manager, landlord, tenant, lodger, classmate, pupil,
    customer, client, patient, contact, fiancé, brother-in-law, stepdaughter, toddler, babysitter, new hire"""
_JOBS = """electrician, carpenter, roofer, mechanic, cleaner, gardener, caretaker, receptionist, cashier, waiter,
    hairdresser, butcher, baker, florist, postal worker, courier, lorry driver, taxi driver, welder, bricklayer,
    warehouse worker, shop assistant, security guard, bookkeeper, accountant, clerk, secretary, office manager,
    account manager, sales rep, intern, apprentice, trainee, technician, IT administrator, teaching assistant,
    maths teacher, librarian, pharmacist, midwife, carer, vet, optician, estate agent, insurance broker, volunteer,
    site foreman, school cook, driving instructor, choir leader, scout leader"""
_WORKPLACES = """payroll, HR, purchasing, customer service, the help desk, the post room, the workshop, the canteen,
    the night shift, our branch office, the legal team, the second year, flat 4, next door, the parish council"""
_ADMIRED = """my hero, my idol, our guest of honour, the great, the famous, the legendary, the late, my favourite,
    my role model, the one and only, the celebrated, the world-famous, a young"""


def private_introduction(random: Random) -> tuple[str, str]:
    job, age = _one_of(_JOBS, random), random.randint(5, 90)
    role = random.choice([job, _one_of(_RELATIONS, random)])
    owner, sort = random.choice(["my", "my", "our", "our", "your"]), random.choice(["", "", "local ", "part-time "])
    a_job = ("an " if (sort + job)[0] in "aeiouI" else "a ") + sort + job
    return random.choice(
        [
            (f"{owner} {role} ", ""),
            (f"{owner} {role}, ", ","),
            ("", f", {owner} {role},"),
            (f"the {sort}{job}, ", ","),
            (f"{sort}{job} ", ""),
            ("", f", {a_job},"),
            ("", f", {age}, {a_job},"),
            ("", f", who works as {a_job},"),
            ("", f" {random.choice(['from', 'in', 'at'])} {_one_of(_WORKPLACES, random)}"),
            (f"{random.randint(3, 13)}-year-old ", ""),
        ]
    )


def public_introduction(random: Random) -> tuple[str, str]:
    """So that neither "my" nor an age makes a namesake."""
    return random.choice([(f"{_one_of(_ADMIRED, random)} ", ""), ("", f", {random.randint(20, 90)},")])


def _one_of(listed: str, random: Random) -> str:
    return random.choice(listed.split(",")).strip()
