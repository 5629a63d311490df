"""One small table, and what the program makes of any file that should hold it."""

import csv
import io
import random

import pandas as pd
from program import result, run

ROLES = {"label": "hired", "group": "sex"}


def staff():
    draw = random.Random(1)
    rows = []
    for number in range(60):
        share = draw.randrange(1, 1000) / 1000
        rows.append(
            {
                "id": f"{number:04}",
                "sex": draw.choice(["Female", "Male"]),
                "city": draw.choice(["Zürich", "São Paulo", "Paris, TX", "NA"]),
                "pay": None if number % 20 == 7 else draw.randrange(10**5, 10**7) / 100,
                "share": share,
                "offer": int(share > 0.5),
                "hired": int(draw.random() < share),
            }
        )
    return pd.DataFrame(rows)


def text(separator=",", quoting=csv.QUOTE_MINIMAL, **spell):
    """The table as delimited text. A keyword gives the function that writes that column's cells."""
    table = staff()
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerow(table.columns)
    for row in table.to_dict("records"):
        writer.writerow(
            "" if pd.isna(cell) else spell.get(name, str)(cell) for name, cell in row.items()
        )
    return out.getvalue()


def save(folder, content, name="staff.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def figures(audit):
    """An audit's numbers, without the spelling of its names."""
    groups = audit["groupings"][0]["groups"]
    return audit["overall"], [(g["values"][0].lower(), g["counts"]) for g in groups]


def outcome(path, folder, **options):
    """What audit, fit and predict give for a file."""
    model = folder / "model.json"
    audit = result("audit", path, prediction="offer", **ROLES, **options)
    fit = result("fit", path, id="id", ignore="offer", output=model, **ROLES, **options)
    rows = list(csv.reader(io.StringIO(run("predict", path, model=model, **options).stdout)))
    return {
        "audit": figures(audit),
        "used": (audit["rows"]["used"], fit["rows"]["used"]),
        "loss": round(fit["model"]["loss"], 10),
        "coefficients": {
            name.lower(): round(value, 8) for name, value in fit["model"]["coefficients"].items()
        },
        "test": figures(fit["test"])[1],
        "predictions": [(row[0], round(float(row[1]), 10)) for row in rows[1:]],
    }
