"""Matching what is drawn against the cases of a conformance set."""

import itertools

import numpy as np

from .scene import EXPECTED

CASES = {case["name"]: case for case in EXPECTED["cases"]}
METRES, UV, DEGREES = 0.002, 0.002, 1.0
ANTICLOCKWISE = [(0, 1, 2), (1, 2, 0), (2, 0, 1)]


def matches(drawn, triangle):
    """Each drawn triangle with these corners, and the order in which it has them."""
    near = np.flatnonzero(np.abs(drawn.points.mean(1) - np.mean(triangle, 0)).max(1) < METRES)
    pairs = itertools.product(near, itertools.permutations(range(3)))
    return [(index, order) for index, order in pairs if np.abs(drawn.points[index, order, :] - triangle).max() < METRES]


def copies(drawn, name):
    """How many times a case is drawn: a set of one number, if all its triangles agree."""
    return {len({index for index, _ in matches(drawn, triangle)}) for triangle in CASES[name]["triangles"]}


def assert_season(drawn, season):
    """The season's cases are drawn once each and rightly, and nothing else is."""
    accounted = set()
    for name, case in CASES.items():
        if season.lower() not in case["seasons"]:
            continue
        assert copies(drawn, name) == {1}, f"{name} in {season}"
        for k, triangle in enumerate(case["triangles"]):
            index, order = matches(drawn, triangle)[0]
            accounted.add(index)
            assert case["either_winding"] or order in ANTICLOCKWISE, f"{name} faces the wrong way"
            if "uv0" in case:
                assert np.abs(drawn.uvs[index, order, :] - case["uv0"][k]).max() < UV, f"UVs of {name}"
            if "normals" in case:
                cosines = (drawn.normals[index, order, :] * case["normals"][k]).sum(1)
                assert cosines.min() > np.cos(np.radians(DEGREES)), f"normals of {name}"
    assert len(accounted) == len(drawn), f"{season} draws something that no case expects"
