import subprocess
import sys

import numpy as np
from scipy import sparse
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from liapunov import PerceptronClassifier


@parametrize_with_checks([PerceptronClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_raw_features_give_a_standardised_svms_answers():
    X, y = load_breast_cancer(return_X_y=True)
    theirs = make_pipeline(StandardScaler(), LinearSVC(C=0.1)).fit(X, y).predict(X)
    for rows in (X, sparse.csr_array(X)):
        assert np.mean(PerceptronClassifier(C=0.1).fit(rows, y).predict(rows) == theirs) > 0.99
    assert GridSearchCV(PerceptronClassifier(), {"C": [1e-9, 0.1]}).fit(X, y).best_params_ == {"C": 0.1}


def test_the_rest_needs_only_numpy():
    script = "import sys, liapunov; assert not {'sklearn', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
