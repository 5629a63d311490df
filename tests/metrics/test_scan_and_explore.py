import numpy as np
import pandas as pd
import pytest
from program import result
from tables import groups_of, people, save


def decisions(seed, planted, rows=8000):
    """A model that misses a fifth of positives, and most of those in the planted subgroup."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({f"noise{i}": rng.normal(size=rows).round(2) for i in range(6)})
    table["g"] = rng.choice(["f", "m"], rows)
    table["region"] = rng.choice(["north", "south", "east", "west"], rows)
    table["age"] = rng.integers(18, 78, rows)
    table["y"] = rng.integers(2, size=rows)
    inside = (table.g == "f") & (table.region == "east") & (table.age >= 48)
    wrong = rng.random(rows) < np.where(inside & planted, 0.7, 0.2)
    return table.assign(p=np.where(wrong, 1 - table.y, table.y))


def scan(folder, table):
    return result("audit", save(folder, table), label="y", prediction="p", group="g", scan=True)[
        "scan"
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_scan_finds_a_planted_subgroup(tmp_path, seed):
    worst = scan(tmp_path, decisions(seed, planted=True))["subgroups"][0]
    texts = {condition["column"]: condition["text"] for condition in worst["conditions"]}
    assert texts.keys() == {"g", "region", "age"}
    assert (texts["g"], texts["region"]) == ("g = f", "region = east")
    assert 43 <= int(texts["age"].split()[2]) <= 54
    assert worst["inside"]["low"] < 0.7 < worst["inside"]["high"] + 0.05
    assert worst["metric"] == "fnr"


def test_the_scan_reports_nothing_in_shuffled_data(tmp_path):
    table = decisions(0, planted=True, rows=3000)
    for seed in range(20):
        table[["y", "p"]] = table[["y", "p"]].sample(frac=1, random_state=seed).to_numpy()
        assert scan(tmp_path, table)["subgroups"] == []


def test_explore_finds_what_was_planted_and_no_more(tmp_path):
    rng = np.random.default_rng(0)
    table = people(4000, groups="ab")[["g", "z", "kind", "y"]]
    table["postcode"] = np.where(table.g == "a", 1200, 4700) + 37 * rng.integers(3, size=4000) ** 3
    table["closed"] = np.where((table.y == 1) & (rng.random(4000) < 0.6), np.nan, rng.random(4000))
    table["children"] = rng.poisson(2, 4000)
    table["hours"] = rng.choice(
        [20, 35, 37, 38, 39, 40, 41, 42, 45, 50], 4000, p=[0.08] * 5 + [0.28] + [0.08] * 4
    )
    found = result("explore", save(tmp_path, table), label="y", group="g")

    (proxies,) = found["proxies"]
    assert proxies["auc"]["low"] > 0.95
    assert [feature["name"] for feature in proxies["features"]] == ["postcode"]
    assert [leak["giveaway"]["condition"] for leak in found["leaks"]] == ["closed = (missing)"]
    assert found["codes"] == ["postcode"]
    for name, rows in table.groupby("g"):
        missing = groups_of(found)[name]["missing"]
        assert missing.keys() == {"z", "closed"}
        assert missing["z"]["count"] == rows.z.isna().sum()


def test_unrelated_features_do_not_predict_the_group(tmp_path):
    (proxies,) = result("explore", save(tmp_path, decisions(1, False)), group="region")["proxies"]
    assert proxies["features"] == []
    assert proxies["auc"]["value"] < 0.55
