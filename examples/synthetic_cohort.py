"""Writes a synthetic cohort with the columns of the UCI dropout file. No row is a real student.

Usage: synthetic_cohort.py OUT.csv [ROWS [SEED]]
"""

import csv
import math
import random
import sys

Student = dict[str, float | str]

SCHOOLING = {1: 30, 2: 3, 3: 10, 19: 22, 37: 22, 38: 13}
OCCUPATIONS = {1: 3, 2: 7, 3: 9, 4: 15, 5: 12, 7: 10, 9: 36, 90: 8}
# Each course's code, its share of students, and the share of them who are men.
COURSES = {171: (6, 0.5), 9003: (9, 0.6), 9119: (8, 0.85), 9147: (17, 0.42), 9238: (14, 0.14)}
COURSES |= {9500: (25, 0.17), 9773: (13, 0.3), 9991: (8, 0.45)}
# Unemployment, inflation and growth in each year of entry.
YEARS = [(8.1, 1.9, 1.2), (10.3, 2.4, -0.7), (13.2, 0.4, -2.1), (15.6, 0.9, 0.6)]


def pick(rng: random.Random, shares: dict[int, int]) -> int:
    return rng.choices(list(shares), list(shares.values()))[0]


def chance(rng: random.Random, logit: float) -> int:
    return int(rng.random() < 1 / (1 + math.exp(-logit)))


def semester(rng: random.Random, name: str, footing: float, quits: bool) -> Student:
    enrolled = rng.choice([5, 6, 6, 6, 7])
    approved = 0 if quits else sum(chance(rng, 1.3 + 1.1 * footing) for _ in range(enrolled))
    grade = min(19.0, max(10.0, rng.gauss(12.5 + 0.6 * footing, 1.1))) if approved else 0
    values = {
        "credited": rng.choice([0] * 12 + [1, 2]),
        "enrolled": enrolled,
        "evaluations": enrolled + rng.randrange(enrolled - approved + 2),
        "approved": approved,
        "grade": round(grade, 2),
        "without evaluations": chance(rng, -3 - 0.5 * footing),
    }
    return {f"Curricular units {name} sem ({part})": value for part, value in values.items()}


def student(rng: random.Random) -> Student:
    course = pick(rng, {code: share for code, (share, _) in COURSES.items()})
    man = int(rng.random() < COURSES[course][1])
    age = 18 + int(rng.expovariate(1 / 12 if rng.random() < 0.28 + 0.12 * man else 1 / 1.5))
    mature = age > 23
    international = int(rng.random() < 0.025)
    ability = rng.gauss(0, 1)
    scholarship = chance(rng, -0.8 + 0.4 * ability - 0.7 * man - 0.9 * mature)
    footing = 0.6 * ability + rng.gauss(0.3, 0.8) + 0.6 * scholarship - 0.5 * man - 0.7 * mature
    debtor = chance(rng, -2.2 - 0.6 * footing)
    paid_up = chance(rng, 3.1 + 0.9 * footing - 2.2 * debtor)
    quits_early = bool(chance(rng, -2.6 - 1.4 * footing))
    quits = quits_early or bool(chance(rng, -3.2 - 1.2 * footing))
    graduates = chance(rng, -1.5 + 1.5 * footing + 2.6 * paid_up - 0.4 * man - 3.8 * quits)
    unemployment, inflation, growth = rng.choice(YEARS)
    return {
        "Marital status": pick(rng, {1: 60, 2: 30, 3: 1, 4: 9}) if mature else 1,
        "Application mode": 39 if mature and age % 3 else pick(rng, {1: 55, 17: 28, 43: 17}),
        "Application order": pick(rng, {1: 66, 2: 14, 3: 8, 4: 6, 5: 3, 6: 3}),
        "Course": course,
        "Daytime/evening attendance": chance(rng, 3.2 - 2.4 * mature),
        "Previous qualification": pick(rng, {1: 84, 3: 4, 19: 5, 39: 7}),
        "Previous qualification (grade)": round(rng.gauss(132 + 7 * ability, 11)),
        "Nacionality": pick(rng, {6: 2, 22: 3, 41: 5}) if international else 1,
        "Mother's qualification": pick(rng, SCHOOLING),
        "Father's qualification": pick(rng, SCHOOLING),
        "Mother's occupation": pick(rng, OCCUPATIONS),
        "Father's occupation": pick(rng, OCCUPATIONS),
        "Admission grade": round(rng.gauss(127 + 9 * ability, 11), 1),
        "Displaced": chance(rng, 0.7 - 1.6 * mature),
        "Educational special needs": chance(rng, -4.4),
        "Debtor": debtor,
        "Tuition fees up to date": paid_up,
        "Gender": man,
        "Scholarship holder": scholarship,
        "Age at enrollment": min(age, 70),
        "International": international,
        **semester(rng, "1st", footing, quits_early),
        **semester(rng, "2nd", footing, quits),
        "Unemployment rate": unemployment,
        "Inflation rate": inflation,
        "GDP": growth,
        "Target": "Enrolled" if rng.random() < 0.18 else "Graduate" if graduates else "Dropout",
    }


def main(path: str, rows: str = "4400", seed: str = "1") -> None:
    rng = random.Random(int(seed))
    students = [student(rng) for _ in range(int(rows))]
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(students[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(students)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
