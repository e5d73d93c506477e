"""Tunes and fits the paper's LS-SVM as scikit-learn's kernel ridge. Prints seconds and RMSE.

Usage: peer.py TABLE annealing|grid

It has the same features, blocks, rows and bounds as Seam. Only the search and last fit are timed.
"""

import itertools
import json
import math
import sys
import time
import warnings

import numpy as np
from scipy.optimize import dual_annealing, minimize  # type: ignore[import]
from sklearn.kernel_ridge import KernelRidge  # type: ignore[import]

BOUNDS = [(-2.0, 12.0), (-2.0, 20.0)]  # The logarithms of sigma^2 and gamma.

# The columns of `seam drive`.
_, displacement, velocity, _, force, *_ = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1).T
thresholds = np.arange(1, 16) / 16 * np.abs(velocity).max()
stops = np.zeros((len(velocity), 15))
for row, change in enumerate(np.diff(velocity)):
    stops[row + 1] = np.clip(stops[row] + change, -thresholds, thresholds)
features = np.column_stack([displacement, velocity, stops])
features = (features - features.mean(axis=0)) / features.std(axis=0)
force = force - force.mean()
rows = np.arange(0, len(force), len(force) // 2000)
is_held_out = np.arange(len(force)) * 40 // len(force) % 5 == 2
fitted, held_out = rows[~is_held_out[rows]], rows[is_held_out[rows]]


def ridge(settings: list[float]) -> KernelRidge:
    return KernelRidge(kernel="rbf", gamma=math.exp(-settings[0]), alpha=math.exp(-settings[1]))


def rmse(settings: list[float], judged: list[int] = list(held_out)) -> float:
    answers = ridge(settings).fit(features[fitted], force[fitted]).predict(features[judged])
    return float(np.sqrt(np.mean((answers - force[judged]) ** 2)))


def cost(settings: list[float]) -> float:
    return math.log(rmse(settings))


warnings.simplefilter("ignore")
start = time.perf_counter()
if sys.argv[2] == "grid":
    grid = itertools.product(*(np.linspace(least, most, 10) for least, most in BOUNDS))
    best = min((list(settings) for settings in grid), key=cost)
else:
    rough = dual_annealing(cost, BOUNDS, maxfun=90, no_local_search=True, seed=1).x
    best = minimize(cost, rough, method="Nelder-Mead", bounds=BOUNDS, options={
        "fatol": 0.005, "xatol": math.inf, "maxfev": 60,
        "initial_simplex": rough + np.array([[0, 0], [1, 0], [0, 1]])}).x
ridge(best).fit(features[rows], force[rows])
seconds = time.perf_counter() - start
print(json.dumps([seconds, rmse(best, list(np.flatnonzero(is_held_out)))]))
