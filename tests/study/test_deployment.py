"""Using a saved model: capacity, reasons, and what has moved since training."""

import numpy as np
import pytest
from program import refusal, result, run
from tables import gap_of, people, predictions, save

BINARY = {"label": "y", "group": "g", "ignore": "real"}


def fit(folder, table, **options):
    model = folder / "model.json"
    result("fit", save(folder, table, "train.csv"), output=model, **(BINARY | options))
    return model


def test_one_row_out_for_each_row_in_whatever_training_excluded(tmp_path):
    table = people().assign(
        y=lambda t: t.y.map({0: "no", 1: "yes"}), id=[f"{i:05}" for i in range(600)]
    )
    model = fit(tmp_path, table, positive="yes", exclude="kind=red", id="id")
    done = run("predict", save(tmp_path, table.drop(columns=["y", "g"])), model=model)
    header, *rows = (line.split(",") for line in done.stdout.splitlines())
    assert header == ["id", "score", "decision"]
    assert [row[0] for row in rows] == list(table.id)
    assert all(row[2] == ("yes" if float(row[1]) >= 0.5 else "no") for row in rows)
    assert f"{(table.kind == 'red').sum()} rows have a value of 'kind'" in done.stderr
    assert "'x'" in refusal("predict", save(tmp_path, table.drop(columns="x")), model=model)


@pytest.mark.parametrize("with_id", [False, True])
def test_a_capacity_fills_exactly_its_places_in_any_row_order(tmp_path, with_id):
    model = fit(tmp_path, people(), feature="kind")
    new = people(500, seed=1).assign(id=range(500))
    options = {"capacity": 77, "id": "id" if with_id else None}
    scored = predictions(save(tmp_path, new), model, **options)
    assert scored.decision.sum() == 77
    assert scored.score[scored.decision == 1].min() >= scored.score[scored.decision == 0].max()
    backwards = predictions(save(tmp_path, new[::-1]), model, **options)
    assert backwards.decision.sum() == 77
    if with_id:
        assert list(backwards.decision) == list(scored.decision[::-1])


@pytest.mark.parametrize("method", ["thresholds", "constrained"])
def test_a_capacity_keeps_the_remedy(tmp_path, method):
    model = fit(
        tmp_path, people(20_000, groups="ab"), method=method, capacity="20%", tolerance=0.02
    )
    new = people(20_000, seed=1, groups="ab")
    data = save(tmp_path, new)
    chosen = predictions(data, model).decision
    assert chosen.sum() == 4000
    assert np.ptp(chosen[new.y == 1].groupby(new.g).mean()) < 0.05
    assert predictions(data, model, capacity=4000).decision.equals(chosen)
    assert "20%" in refusal("predict", data, model=model, capacity="30%")
    assert "undo" in refusal("predict", data, model=model, threshold=0.3)
    unranked = fit(tmp_path, people(2000), method=method)
    assert "--capacity 10%" in refusal("predict", data, model=unranked, capacity="10%")


def test_flipped_people_do_not_come_back_under_a_capacity(tmp_path):
    table = people()
    model = fit(
        tmp_path,
        table,
        method="flip",
        flip_group="c",
        flip_column="x",
        flip_quantile=1,
        test_size=0,
    )
    chosen = predictions(save(tmp_path, table), model, capacity=200).decision
    assert chosen.sum() == 200
    assert chosen[(table.g == "c") & (table.x < table.x.max())].sum() == 0


def test_reasons_are_the_largest_parts_of_the_score(tmp_path):
    table, model = people().dropna().reset_index(drop=True), tmp_path / "model.json"
    weight = result("fit", save(tmp_path, table), test_size=0, output=model, **BINARY)["model"][
        "coefficients"
    ]
    parts = table[["x", "z", "n"]] * [weight[name] for name in "xzn"]
    parts["kind"] = [weight[f"kind={kind}"] for kind in table.kind]
    parts -= parts.mean()
    reasons = predictions(save(tmp_path, table), model, explain=True)
    for row in range(50):
        for rank, name in enumerate(parts.loc[row].abs().nlargest(3).index):
            words = reasons.loc[row, f"reason_{rank + 1}"].split()
            assert (words[0], words[3]) == (
                name,
                "raises" if parts.loc[row, name] > 0 else "lowers",
            )


def test_a_later_cohort_is_compared_with_training(tmp_path):
    model = fit(tmp_path, people(8000, groups="ab"), method="reweigh")

    def moved(table):
        found = result("audit", save(tmp_path, table), model=model)
        (grouping,) = found["drift"]["groupings"]
        assert grouping["gaps"]["equal_opportunity"]["now"]["value"] == gap_of(found)["value"]
        return (
            [group["name"] for group in grouping["groups"] if group["moved"]],
            [feature["name"] for feature in found["drift"]["features"] if feature["moved"]],
            grouping["gaps"]["equal_opportunity"]["moved"],
        )

    later = people(4000, seed=1, groups="ab")
    assert moved(later) == ([], [], False)
    assert moved(later.head(40))[1] == []
    assert moved(later.assign(z=later.z + 8, kind="red"))[1] == ["kind", "z"]
    assert moved(later[(later.g == "a") | (later.index % 2 == 0)])[0] == ["a", "b"]
    assert moved(later.assign(x=later.x - 1.5 * (later.g == "a")))[2]


def test_a_cohort_without_labels_gets_selection_rates(tmp_path):
    model = fit(tmp_path, people())
    found = result("audit", save(tmp_path, people(seed=1).drop(columns="y")), model=model)
    assert list(found["groupings"][0]["gaps"]) == ["demographic_parity"]


def test_identical_rows_share_the_last_places_whatever_the_files_order(tmp_path):
    table = people(2000, groups="ab").sort_values("g").assign(x=1)
    chosen = predictions(
        save(tmp_path, table), fit(tmp_path, table, feature="x"), capacity="25%"
    ).decision
    assert chosen.sum() == 500
    assert list(chosen.groupby(table.g.to_numpy()).mean()) == pytest.approx([0.25, 0.25], abs=0.04)


def test_places_go_by_count(tmp_path):
    table = people().assign(k=lambda t: 1 + t.n)
    model = fit(tmp_path, table, method="thresholds", count="k", capacity=400, test_size=0)
    assert 400 - table.k.max() < predictions(save(tmp_path, table), model).decision @ table.k <= 400


def test_numbers_that_training_never_lacked_are_noted(tmp_path):
    model = fit(tmp_path, people())
    done = run("predict", save(tmp_path, people(30).assign(x=np.nan)), model=model, trust="x")
    assert "30 rows have no value of 'x'" in done.stderr


def test_a_gap_that_turns_round_has_moved(tmp_path):
    table = people(8000, groups="ab")
    swapped = table.assign(g=table.g.map({"a": "b", "b": "a"}))
    found = result("audit", save(tmp_path, swapped), model=fit(tmp_path, table))
    assert found["drift"]["groupings"][0]["gaps"]["equal_opportunity"]["moved"]
