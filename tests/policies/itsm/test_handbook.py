import ast
from dataclasses import asdict, fields
from pathlib import Path

import pytest

from workfloor.policies.handbook import Handbook
from workfloor.policies.itsm.policy import POLICY
from workfloor.policies.itsm.values import ItsmValues
from workfloor.scenarios.company.firms import FIRMS

VALUES = {key: asdict(firm.itsm) for key, firm in FIRMS.items()}
RULE_IDS = [rule.id for chapter in POLICY.chapters for rule in chapter.rules]


@pytest.mark.parametrize("name", [field.name for field in fields(ItsmValues)])
def test_every_value_changes_the_handbook(name):
    first, *others = VALUES.values()
    other = next(values[name] for values in others if values[name] != first[name])
    assert Handbook(POLICY, first | {name: other}).text != Handbook(POLICY, first).text


@pytest.mark.parametrize("firm", FIRMS)
def test_every_sentence_is_in_the_handbook_with_its_values_filled_in(firm):
    handbook = Handbook(POLICY, VALUES[firm])
    assert [rule.id for rule in handbook.rules if handbook.text.count(f"- {handbook.sentence(rule)}") != 1] == []
    assert not set("{}") & set(handbook.text)


def test_no_two_firms_have_the_same_handbook():
    assert len({Handbook(POLICY, values).text for values in VALUES.values()}) == len(FIRMS) == 4


def test_no_two_rules_share_an_id():
    assert len(set(RULE_IDS)) == len(RULE_IDS)


def test_every_rule_has_a_test_that_breaks_it_alone_and_keeps_it():
    covered = set()
    for path in Path(__file__).parent.glob("test_*_rules.py"):
        for function in ast.parse(path.read_text(encoding="utf-8")).body:
            claims = [node.test for node in ast.walk(function) if isinstance(node, ast.Assert)]
            if any(ast.unparse(claim).startswith("not broken(") for claim in claims):
                verdicts = [claim.comparators[0] for claim in claims if ast.unparse(claim).startswith("broken(")]
                covered |= {verdict.elts[0].value for verdict in verdicts if len(verdict.elts) == 1}
    assert covered == set(RULE_IDS)
