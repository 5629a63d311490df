"""Models of format 1 whose features are dates, times and codes. Version 0.1.0 wrote their files."""

import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from tables import predictions

FOLDER = Path(__file__).parent / "models/dated"


def dated():
    rows = pd.Series(range(60))
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rows % 3 * 18, "h"),
            "shift": [datetime.time(6 + 8 * (row % 2), 30) for row in rows],
            "wait": pd.to_timedelta(rows % 7 * 9, "h"),
            "code": [["1.10", "1.1", "?", "", "2"][row % 5] for row in rows],
            "y": (rows * rows % 11 < 4).astype(int),
        }
    )


def write(kind, folder):
    path = folder / f"dated.{kind}"
    if kind == "csv":
        dated().to_csv(path, index=False)
    elif kind == "parquet":
        dated().to_parquet(path)
    else:
        book = openpyxl.Workbook()
        for row in [list(dated()), *dated().to_numpy().tolist()]:
            book.active.append(row)
        book.save(path)
    return path


def stored_scores(name):
    return pytest.approx(list(pd.read_csv(FOLDER / f"{name}.csv").score), rel=1e-12)


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_it_decides_as_it_did_on_its_own_file(kind, tmp_path):
    found = predictions(write(kind, tmp_path), FOLDER / f"{kind}.json")
    assert list(found.score) == stored_scores(kind)


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_it_finds_its_dates_in_any_format(kind, tmp_path):
    found = predictions(write(kind, tmp_path), FOLDER / "dates-from-parquet.json")
    assert list(found.score) == stored_scores("dates-from-parquet")
