"""Runs the manual's examples, in the order of their page."""

import re

import pytest
import trimesh
from conftest import ROOT

import gnomon


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_examples(page, dsm_file, monkeypatch):
    monkeypatch.chdir(dsm_file.parent)
    tower = trimesh.creation.box(bounds=[(-2, 0, -2), (2, 30, 2)])
    trimesh.Scene([tower, trimesh.creation.box(bounds=[(-30, -1, -30), (30, 0, 30)])]).export(
        "city.glb"
    )
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert examples
    names = {"gnomon": gnomon, "points": [(0, 0, -4)]} if page == "README.md" else {}
    for example in examples:
        exec(compile(example, page, "exec"), names)
