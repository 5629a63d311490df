"""The dropout baseline in pandas and scikit-learn, to be timed as a whole process."""

import sys

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split

path, *features = sys.argv[1:]
table = pd.read_csv(path, sep=";").query("Target != 'Enrolled'")
train, test = train_test_split(table, test_size=0.3, random_state=42)
model = LogisticRegression(solver="newton-cholesky").fit(train[features], train.Target)
for gender, rows in test.groupby("Gender"):
    print(gender, confusion_matrix(rows.Target, model.predict(rows[features])).ravel())
