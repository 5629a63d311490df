"""Real PySpark, with two executor processes, against one machine."""

import json
import os

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyspark.sql import SparkSession
from sklearn.linear_model import LogisticRegression

import evenhand

AUDIT = {"label": "repaid", "prediction": "approved", "group": ["sex", "in.come"]}
AUDIT |= {"bands": {"in.come": [45, 60]}, "exclude": {"region": "west"}}


@pytest.fixture
def spark(child_environment, monkeypatch, tmp_path):
    for name, value in (child_environment | {"SPARK_WORKER_DIR": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
    }
    session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
    with session.getOrCreate() as running:
        yield running


def without_origin(found):
    return {key: value for key, value in found.to_dict().items() if key != "run"}


def nearly(found):
    return json.loads(
        json.dumps(found), parse_float=lambda text: pytest.approx(float(text), rel=1e-9, abs=1e-12)
    )


def check_audits(table, frame):
    for more in ({}, {"weight": "weight", "count": "people"}):
        found = evenhand.spark.audit(frame, **AUDIT, **more)
        assert without_origin(found) == without_origin(evenhand.audit(table, **AUDIT, **more))
    assert len(found.rows.excluded.keys()) == 5

    # Weights that are not multiples of 1/4 round differently when summed in another order.
    found = evenhand.spark.audit(frame, weight="debt", **AUDIT)
    expected = evenhand.audit(table, weight="debt", **AUDIT)
    assert without_origin(found) == nearly(without_origin(expected))

    # Persons with several rows, some of which lie on each executor.
    more = {
        "id": "client",
        "control": "region",
        "only": {"region": ["north", "south"]},
        "ratio": 0.9,
    }
    roles = {key: value for key, value in AUDIT.items() if key != "exclude"} | more
    found = evenhand.spark.audit(frame, **roles)
    assert without_origin(found) == nearly(without_origin(evenhand.audit(table, **roles)))
    assert found.to_dict()["overall"]["n"] <= 300 < found.rows.used

    with pytest.raises(evenhand.InputError, match="cannot be negative"):
        evenhand.spark.audit(frame.withColumn("w", frame.debt - 1), weight="w", **AUDIT)
    with pytest.raises(evenhand.InputError, match="need every row"):
        evenhand.spark.audit(frame, score="debt", group="sex")


def check_predictions(table, frame, path):
    roles = {"label": "repaid", "group": "sex", "feature": ["in.come", "region"], "id": "id"}
    evenhand.fit(table, method="thresholds", randomize=True, output=path, **roles)
    own = evenhand.fit(table, estimator=LogisticRegression(), **roles).model
    for model, options in ((path, {"explain": True}), (own, {})):
        found = evenhand.spark.predict(frame, model, **options).toArrow().sort_by("id").to_pandas()
        expected = evenhand.predict(table, model=model, **options).to_pandas()
        assert list(found)[: table.num_columns] == table.column_names
        pd.testing.assert_frame_equal(found[list(expected)], expected, check_exact=model is path)
    with pytest.raises(evenhand.InputError, match="capacity"):
        evenhand.spark.predict(frame, own, capacity=10)


@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
def test_spark_equals_one_machine(spark, loans, tmp_path):
    """One test, so that the cluster starts once however the tests are spread."""
    loans = loans.rename(columns={"income": "in.come"}).astype({"repaid": "Int64"})
    loans["id"] = np.arange(len(loans))
    loans["client"] = loans.id % 300
    loans["people"] = loans.years % 4
    for step, name in ((53, "repaid"), (59, "sex"), (61, "in.come"), (67, "weight")):
        loans.loc[::step, name] = None
    loans.loc[5::71, "weight"] = 0
    table = pa.Table.from_pandas(loans)
    frame = spark.createDataFrame(table).repartition(4).cache()

    def executor(batches):
        yield pa.record_batch({"id": [os.environ["SPARK_LOCAL_DIRS"]]})

    assert len(set(frame.select("id").mapInArrow(executor, "id string").collect())) == 2
    check_audits(table, frame)
    check_predictions(table, frame, tmp_path / "model.json")


def test_predict_checks_the_whole_frame_and_reads_its_times(spark):
    draw = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "moment": pd.Timestamp("2024-01-01", tz="UTC")
            + pd.to_timedelta(draw.integers(0, 3, 300) * 18, "h"),
            "wait": pd.to_timedelta(draw.integers(1, 9000, 300), "min"),
            "city": draw.choice(["a", "b"], 300),
            "age": draw.integers(18, 80, 300),
            "y": draw.integers(0, 2, 300),
        }
    )
    table["day"] = table.moment.dt.date
    model = evenhand.fit(table, label="y").model
    spark.conf.set("spark.sql.session.timeZone", "America/Lima")
    # All the newcomers lie in one partition.
    table.loc[:99, "city"] = "new"
    frame = spark.createDataFrame(table).repartitionByRange(3, "city")
    with pytest.warns(evenhand.Note, match="100 rows have a value of 'city'"):
        scored = evenhand.spark.predict(frame, model)
    assert sorted(scored.toPandas().score) == pytest.approx(sorted(model.predict(table).score))
    with pytest.raises(evenhand.InputError, match="'age' seems to be in other units"):
        evenhand.spark.predict(frame.withColumn("age", 12 * frame.age), model)
