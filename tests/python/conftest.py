import importlib.util
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from program import ROOT


@pytest.fixture
def loans():
    """Applicants whose income, and so whose repayment, differs by sex."""
    random = np.random.default_rng(7)
    rows = 3000
    sex = random.choice(["f", "m"], rows)
    income = (random.normal(50, 10, rows) + 8 * (sex == "m")).round(2)
    debt = random.gamma(2, 5, rows).round(2)
    years = random.integers(0, 30, rows)
    merit = 0.12 * (income - 54) - 0.08 * (debt - 10) + 0.03 * (years - 15)
    return pd.DataFrame(
        {
            "income": income,
            "debt": debt,
            "years": years,
            "region": random.choice(["north", "south", "west"], rows),
            "sex": sex,
            "weight": random.integers(1, 9, rows) / 4,
            "approved": (merit > 0).astype(int),
            "amount": (10 + merit + random.normal(size=rows)).round(3),
            "repaid": (merit + random.logistic(size=rows) > 0).astype(int),
        }
    )


@pytest.fixture(scope="session")
def students(tmp_path_factory):
    path = tmp_path_factory.mktemp("cohort") / "students.csv"
    subprocess.run([sys.executable, ROOT / "examples/synthetic_cohort.py", path], check=True)
    return path


@pytest.fixture(scope="session")
def child_environment():
    """For a process that must find the built package and program, and keep Spark on loopback."""
    folders = [ROOT / "build/bin", os.path.dirname(sys.executable), os.environ["PATH"]]
    return os.environ | {
        "PYTHONPATH": str(ROOT / "build/python"),
        "PATH": os.pathsep.join(map(str, folders)),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": importlib.util.find_spec("pyspark").submodule_search_locations[0],
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_SCALA_VERSION": "2.13",
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # a quicker start
    }
