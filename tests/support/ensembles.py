"""Tables on which trees do better than a line, and a plain reading of saved trees."""

import numpy as np
import pandas as pd


def shaped(shape, rows=4000, seed=0):
    """The log odds are a line in the features, a sum of curves, or need two features at once."""
    draw = np.random.default_rng(seed)
    g = draw.choice(["a", "b"], rows)
    x = (draw.normal(size=rows) + 1.2 * (g == "a")).round(2)
    z = draw.normal(size=rows).round(2)
    kind = draw.choice(list("pqrstu"), rows)
    odd = np.isin(kind, list("prt"))
    truth = {
        "line": 1.2 * x - z + odd - 1,
        "curves": 1.2 * x + 2.5 * np.cos(2 * z) + odd - 1.3,
        "crossed": 1.2 * x + 2.5 * z * np.where(odd, 1, -1) - 0.5,
    }[shape]
    return pd.DataFrame(
        {
            "g": g,
            "x": x,
            "z": z,
            "proxy": (draw.normal(size=rows) + 1.5 * (g == "a")).round(2),
            "kind": kind,
            "y": (draw.logistic(size=rows) < truth).astype(int),
            "real": (50 + 10 * truth + 5 * draw.normal(size=rows)).round(2),
            "truth": truth,
        }
    )


FEATURES = ["x", "z", "proxy", "kind"]
ROLES = {"label": "y", "group": "g", "feature": FEATURES}
REAL = ROLES | {"label": "real", "task": "regression"}


def leaves_of(model, tree, table):
    """Each leaf of a saved tree, with the rows of the table that reach it."""
    nodes = iter(tree)

    def branch(reach):
        node = next(nodes)
        if "value" in node:
            return [(node, reach)]
        feature = model["features"][node["feature"]]
        column = table[feature["name"]]
        if "levels" in feature:
            names = [level["text"] for level in feature["levels"]]
            yes, missing = column.isin([names[at] for at in node["levels"]]), ~column.isin(names)
        else:
            yes, missing = column < node.get("below", np.inf), column.isna()
        yes = np.where(missing, node["if_missing"], yes)
        return branch(reach & yes) + branch(reach & ~yes)

    return branch(np.ones(len(table), bool))


def log_odds(scores):
    return np.log(scores / (1 - scores))
