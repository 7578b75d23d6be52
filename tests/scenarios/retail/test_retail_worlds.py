import os
import subprocess
import sys
from contextlib import closing

import pytest

import workfloor
from workfloor.policies.retail.values import Values
from workfloor.scenarios.retail import worlds
from workfloor.scenarios.service.worlds import LAST_SEEDED
from workfloor.scenarios.task import load_task
from workfloor.servers.assignment import handbook_of
from workfloor.shared_state.changes import Change
from workfloor.shared_state.errors import InputError
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.storage import in_memory

UNBALANCED = """
    SELECT o.id FROM retail_orders o JOIN retail_payment_methods m ON m.id = o.method_id
    WHERE m.customer_id != o.customer_id
    OR (SELECT sum(iif(kind = 'payment', cents, -cents)) FROM retail_transactions WHERE order_id = o.id)
    != iif(status = 'cancelled', 0, (SELECT sum(price_cents) FROM retail_order_lines WHERE order_id = o.id))
    + iif(m.source = 'gift_card', max(coalesce(difference_cents, 0), 0), 0)
"""


@pytest.fixture(params=worlds.NAMES)
def shop(request):
    state = in_memory(worlds.image(request.param))
    with closing(state.connection):
        yield state


def test_a_shop_has_hundreds_of_customers_and_orders_in_every_status(shop):
    assert len(shop.find(t.customers)) >= 300
    assert {order["status"] for order in shop.find(t.orders)} == set(t.STATUSES)
    assert max(int(row["id"][-7:]) for table in t.ALL for row in shop.find(table)) <= LAST_SEEDED


def test_each_orders_payments_come_to_its_items_and_are_its_owners(shop):
    assert shop.query(UNBALANCED) == []


def test_the_books_still_add_up_when_a_task_is_planted():
    for task in workfloor.tasks("retail/*"):
        if not task.feasible or task.number < 4:
            state = load_task(task.id).fresh_state()
            with closing(state.connection):
                assert state.query(UNBALANCED) == [], task.id


def test_a_shops_history_obeys_its_own_handbook(shop):
    rows = [(table, row) for table in (t.customers, t.orders, t.lines) for row in shop.find(table)]
    changes = [Change(table.name, row["id"], None, row) for table, row in rows]
    assert handbook_of("retail", shop.policy).breaches(shop, t.board.agent_id, "agent", changes) == []


def test_a_shop_sells_the_final_sale_products_that_its_handbook_names(shop):
    assert set(Values(**shop.meta("policy")["retail"]).final_sale) < {each["name"] for each in shop.find(t.products)}


def test_an_email_or_a_name_and_zip_finds_one_customer_though_some_share_a_name(shop):
    customers = shop.find(t.customers)

    def distinct(*columns):
        return len({tuple(each[name] for name in columns) for each in customers})

    assert distinct("email_key") == distinct("first_name", "last_name", "zip") == len(customers)
    assert distinct("first_name", "last_name") < len(customers)


def test_another_process_builds_the_same_shop_and_task(tmp_path):
    task = "retail/several_errands/2"
    command = [sys.executable, "-P", "-m", "workfloor", "solve", task, "--json"]
    printed = {
        subprocess.run(
            command,
            env=os.environ | {"WORKFLOOR_HOME": str(tmp_path / seed), "PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in "12"
    }
    assert len(printed) == 1


def test_an_unknown_shop_is_named_with_the_nearest():
    with pytest.raises(InputError, match="fernhollow"):
        worlds.image("fernholow")
