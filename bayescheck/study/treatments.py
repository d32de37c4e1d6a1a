"""Compare the arms of a treatment, with the subject as the unit."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from axioms.support.arrays import Array
from axioms.support.seeds import Seed, generator
from bayescheck.analysis.noise import level_of
from bayescheck.records.noise import UNTESTED
from bayescheck.records.subject import Record
from bayescheck.records.treatments import Arm, Difference, Treatments
from bayescheck.subjects.arms import Arms
from representations.inference.two_samples import difference, holm, mean, permutation_test
from representations.theories.bayes.verdict import BAYESIAN, UNDECIDED, VIOLATED


def compare_arms(arms: Arms, records: Sequence[Record], seed: Seed = 0) -> Treatments:
    """`records` are the study's, in order, with their distances."""
    confidence, random = records[0].noise.confidence, generator(seed)
    level, distances = (
        level_of(confidence),
        [record.distance for record in records if record.distance],
    )
    answers = [len(record.subject.preset) + len(record.subject.codes) for record in records]
    measures: dict[str, list[Any]] = {
        "bayesian": [record.verdict == BAYESIAN for record in records],
        "violated": [record.verdict == VIOLATED for record in records],
        "beyond_noise": [record.noise.verdict == VIOLATED for record in records],
        "distance": [each.upper for each in distances],
        "distance_share": [each.upper / n for each, n in zip(distances, answers, strict=True)],
    }
    if all(record.noise.verdict == UNTESTED for record in records):
        del measures["beyond_noise"]
    tables = {name: _by_person(arms, values) for name, values in measures.items()}
    present = ~np.isnan(tables["bayesian"])

    by_arm = {
        name: Arm(
            int(present[arm].sum()),
            int(np.sum(arms.arm == arm)),
            {key: mean(table[arm], level, key != "distance") for key, table in tables.items()},
        )
        for arm, name in enumerate(arms.names)
    }
    pairs, differences = list(combinations(range(len(arms.names)), 2)), []
    for key, table in tables.items():
        ps = holm([permutation_test(table[a], table[b], random) for a, b in pairs])
        for (a, b), p in zip(pairs, ps, strict=True):
            gap = difference(table[a], table[b], level, key != "distance")
            paired = int(np.sum(present[a] & present[b]))
            differences.append(Difference(arms.names[a], arms.names[b], key, paired, *gap, p))
    inexact = sum(
        not each.exact or UNDECIDED in (record.verdict, record.noise.verdict)
        for record, each in zip(records, distances, strict=True)
    )
    return Treatments(
        arms.column, arms.person_column, confidence, by_arm, tuple(differences), inexact
    )


def _by_person(arms: Arms, values: Sequence[float]) -> Array:
    """Each person's mean over their families, as [arm, person]; NaN where they have none."""
    shape = len(arms.names), int(arms.person.max()) + 1
    cells = np.ravel_multi_index((arms.arm, arms.person), shape)
    sums, counts = (np.bincount(cells, w, shape[0] * shape[1]) for w in (values, None))
    return (sums / np.where(counts, counts, np.nan)).reshape(shape)
