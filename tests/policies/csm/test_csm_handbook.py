import re
from dataclasses import asdict, fields
from pathlib import Path

import pytest

from workfloor.policies.csm.policy import POLICY
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.handbook import Handbook
from workfloor.scenarios.csm.world.companies import VALUES

STORED = {firm: asdict(values) for firm, values in VALUES.items()}
IN_SLA_DEFINITIONS = ("gold_response_minutes", "gold_resolution_hours", "pausing_priorities")


@pytest.mark.parametrize("name", [each.name for each in fields(CsmValues) if each.name not in IN_SLA_DEFINITIONS])
def test_every_value_changes_the_handbook(name):
    first, *others = STORED.values()
    other = next(values[name] for values in others if values[name] != first[name])
    assert Handbook(POLICY, first | {name: other}).text != Handbook(POLICY, first).text


@pytest.mark.parametrize("firm", STORED)
def test_the_handbook_is_short_and_has_its_values_filled_in(firm):
    text = Handbook(POLICY, STORED[firm]).text
    assert len(text) < 14_000
    assert not set("{}") & set(text)


def test_every_rule_has_an_id_of_its_own_and_a_test_that_breaks_it_alone():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*_rules.py"))
    covered = set(re.findall(r'== \{\s*"([a-z-]+)"\s*\}', tests))
    assert sorted(covered) == sorted(rule.id for chapter in POLICY.chapters for rule in chapter.rules)


def test_the_order_of_cover_differs_by_company():
    own, inherited = {"tier": "bronze", "steps": 0}, {"tier": "gold", "steps": 1}
    assert VALUES["alderwick"].preferred([own, inherited]) == [inherited]
    assert VALUES["brinecastle"].preferred([own, inherited]) == [own]
