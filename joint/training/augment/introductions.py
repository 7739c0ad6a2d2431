"""Words that introduce a person, for training on namesakes.

Each function returns the text to put before a name, and the text to put after it.
"""

from collections.abc import Sequence
from random import Random

from joint.lang import en


def private_introduction(random: Random) -> tuple[str, str]:
    plain_job = random.choice(en.PRIVATE_JOBS)
    job = random.choice(en.BEFORE_JOB) + plain_job
    return _filled(
        en.PRIVATE_INTRODUCTIONS,
        random,
        job=job,
        a_job=en.with_indefinite_article(job),
        owner=random.choice(en.OWNERS),
        role=random.choice([plain_job, random.choice(en.RELATIONS)]),
        at=random.choice(en.BEFORE_WORKPLACE),
        workplace=random.choice(en.WORKPLACES),
        age=random.randint(5, 90),
        childs_age=random.randint(3, 13),
    )


def public_introduction(random: Random) -> tuple[str, str]:
    """Without these, the model would take "my" or an age for the sign of a namesake."""
    return _filled(en.PUBLIC_INTRODUCTIONS, random, admired=random.choice(en.ADMIRED), age=random.randint(20, 90))


def _filled(templates: Sequence[str], random: Random, **words: object) -> tuple[str, str]:
    before, _, after = random.choice(templates).partition("{name}")
    return before.format(**words), after.format(**words)
