"""Scenarios for rules. The company is Alderwick, whose values are in `scenarios/csm/world/companies.py`."""

import pytest

from clerks import Steps
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import responsible
from workfloor.shared_state.csm.slas import definition_for, live_sla


class CaseSteps(Steps):
    def comment(self, case, text="Here is where things stand."):
        return self.add_comment(case_id=case, text=text)

    def notify(self, recipient, record, body="Please look."):
        return self.send_notification(recipient_id=recipient, record_id=record, subject="News", body=body)

    def resolve(self, case, code="fixed", notes="Done."):
        return self.resolve_case(case_id=case, resolution_code=code, resolution_notes=notes)


@pytest.fixture
def domain():
    return "csm"


@pytest.fixture
def do():
    return CaseSteps()


@pytest.fixture
def admin(build):
    """Someone whom no role stops, so that only the rules are on trial."""
    return build.admin()


@pytest.fixture
def account(build):
    return build.account()


@pytest.fixture
def asset(build, account):
    """Out of warranty, and under no contract."""
    return build.asset(account)


@pytest.fixture
def support_manager(state, account):
    return responsible(state, account["id"], "support_manager")


@pytest.fixture
def log(state, build, do):
    """The step that logs a billable case on an asset, and routes it."""

    def step(asset, **values):
        told = {"summary": "Down", "description": "It is down.", "category": "technical", "billable": True}
        placed = {
            "asset_id": asset,
            "account_id": asset["account_id"],
            "contact_id": build.primary(state.get(t.accounts, asset["account_id"])),
            "group_id": state.get(t.products, asset["product_id"])["support_group_id"],
        }
        return do.create_case(**told | placed | values)

    return step


@pytest.fixture
def new_sla(state, do):
    """The steps that replace one of a case's SLAs with the one that fits it once it has these values."""

    def steps(case, kind="resolution", **values):
        return (
            do.cancel_sla(sla_id=live_sla(state, case["id"], kind)),
            do.start_sla(case_id=case, definition_id=definition_for(state, case | values, kind)),
        )

    return steps


@pytest.fixture
def next_id(state):
    """The id that the next row of a table will get."""
    return lambda table: table.id(state.value("SELECT last + 1 FROM _sequences WHERE name = ?", table.name))
