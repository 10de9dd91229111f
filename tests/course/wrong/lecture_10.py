"""Plausible wrong answers, which the checkers must reject."""

import math

import numpy as np

from pcteach.course.answers.lecture_10 import honest_median


def skip_sorting(times, found):
    return np.where(found, times, math.inf)[(len(times) - 1) // 2]


def drop_timeouts(times, found):
    return honest_median(times[found], found[found]) if found.any() else math.inf


def create_estimator(count_at_risk):
    def kaplan_meier_median(times, found):
        survival = 1.0
        for t in np.unique(times[found]):
            survival *= 1 - np.sum(found & (times == t)) / count_at_risk(times, found, t)
            if survival <= 0.5 + 1e-9:
                return t
        return math.inf

    return kaplan_meier_median


WRONG = {
    "10.2": [
        skip_sorting,
        drop_timeouts,
        lambda times, found: np.median(np.where(found, times, math.inf)),
        lambda times, found: np.sort(np.where(found, times, math.inf))[len(times) // 2],
        lambda times, found: np.sort(times)[(len(times) - 1) // 2],
    ],
    "10.3": [
        honest_median,
        drop_timeouts,
        create_estimator(lambda times, found, t: len(times)),
        create_estimator(lambda times, found, t: np.sum((times > t) | (found & (times == t)))),
    ],
}
