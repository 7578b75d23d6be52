"""The handbook as a whole."""

from pathlib import Path

import pytest

from workfloor.policies.handbook import Handbook
from workfloor.policies.hr.policy import POLICY
from workfloor.scenarios.hr.world.companies import VALUES


def handbook(firm):
    return Handbook(POLICY, vars(VALUES[firm]))


@pytest.mark.parametrize("firm", VALUES)
def test_the_handbook_is_filled_in_and_short(firm):
    text = handbook(firm).text
    assert "{" not in text
    assert len(text) < 14_000


def test_the_companies_handbooks_differ():
    assert len({handbook(firm).text for firm in VALUES}) == len(VALUES)


def test_every_rule_is_broken_by_some_test():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*_rules.py"))
    assert [rule.id for rule in handbook("alderwick").rules if f'"{rule.id}"' not in tests] == []
