"""The catalogue and its requests, and knowledge articles."""

import pytest

from workfloor.servers.arguments import MOST_ITEMS
from workfloor.shared_state.company.queries import is_member
from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.itsm import tables as t


@pytest.fixture
def me(build):
    return build.person()


@pytest.fixture
def order(clerk, me):
    return lambda *items: clerk(me).create_request(requested_for_id=me, item_ids=list(items), justification="Work.")


def test_fulfilling_a_request_delivers_each_kind_of_item(build, state, admin, has, me, order):
    items = [build.catalog_item(kind) for kind in ("device", "accessory", "access")] + [build.software(build.licence())]
    device, accessory, access, software = items
    request = order(*items)
    assert has(request, state="open", total_cents=sum(item["price_cents"] for item in items))
    assert not state.find(t.approvals, ticket_id=request["id"])
    stock = state.first(t.stock, item_id=accessory["id"], site_id=me["site_id"])
    spare, (first, *rest) = build.device(model=device["model"]), request["items"]

    assert "Give ci_id" in admin.refusal("fulfil_request_item", request_item_id=first)
    assert "is not a" in admin.refusal("fulfil_request_item", request_item_id=first, ci_id=build.device(model="Other"))
    assert has(admin.fulfil_request_item(request_item_id=first, ci_id=spare), state="open")
    for line in rest:
        admin.fulfil_request_item(request_item_id=line)
    assert has(admin.get_request(request_id=request), state="fulfilled", closed_at=state.now)
    assert has(state.get(t.cis, spare["id"]), status="in_use", holder_id=me)
    assert has(state.get(t.stock, stock["id"]), quantity=stock["quantity"] - 1)
    assert is_member(state, me["id"], access["access_group_id"])
    assert state.find(t.licence_seats, licence_id=software["licence_id"], user_id=me["id"])
    assert "is fulfilled" in admin.refusal("fulfil_request_item", request_item_id=rest[0])


def test_a_new_accessory_can_be_delivered_once_it_is_stocked(build, admin, has, me, order):
    told = {"name": "Stand", "description": "For a laptop.", "fulfilment_group_id": build.service_desk()}
    assert "needs model" in admin.refusal("create_catalog_item", **told, kind="device", price_cents=1)
    item = admin.create_catalog_item(**told, kind="accessory", price_cents=4000)
    line = order(item)["items"][0]
    assert "out of stock" in admin.refusal("fulfil_request_item", request_item_id=line)
    (level,) = admin.list_stock(item_id=item, site_id=me["site_id"])["items"]
    assert has(admin.update_stock(stock_id=level, quantity=1), quantity=1)
    assert has(admin.update_catalog_item(item_id=item, price_cents=5000, active=False), price_cents=5000, active=False)
    assert has(admin.fulfil_request_item(request_item_id=line), state="fulfilled", total_cents=4000)
    again = {"requested_for_id": me, "item_ids": [item], "justification": "Another."}
    assert "no longer active" in admin.refusal("create_request", **again)


def test_access_to_a_group_that_is_no_longer_active_is_not_granted(build, state, admin, order):
    line = order(item := build.catalog_item("access"))["items"][0]
    state.update(groups, item["access_group_id"], active=False)
    assert "no longer active" in admin.refusal("fulfil_request_item", request_item_id=line)


def test_a_requests_total_and_state_follow_its_items(build, clerk, has, me, order):
    mine, (cheap, dear) = clerk(me), (build.software(build.licence(), price_cents=cents) for cents in (100, 900))
    request = mine.add_request_item(request_id=order(cheap), item_id=dear)
    assert has(request, total_cents=1000)
    assert has(mine.cancel_request_item(request_item_id=request["items"][0]), state="open", total_cents=900)
    assert has(mine.cancel_request_item(request_item_id=request["items"][1]), state="cancelled")
    assert "is cancelled" in mine.refusal("add_request_item", request_id=request, item_id=dear)


def test_nothing_is_added_to_a_request_that_is_approved_or_full(build, admin, order):
    item = build.catalog_item("accessory")
    build.approval(approved := order(item), build.employee(), "approved")
    assert "approved as it stands" in admin.refusal("add_request_item", request_id=approved, item_id=item)
    assert "at most" in admin.refusal("add_request_item", request_id=order(*[item] * MOST_ITEMS), item_id=item)


def test_a_cancelled_or_rejected_request_takes_its_open_parts_with_it(build, state, clerk, admin, has, me, order):
    cancelled, rejected = (order(build.catalog_item("accessory")) for _ in range(2))
    first, second = (clerk(me).request_approval(ticket_id=each, approver_id=admin.id) for each in (cancelled, rejected))
    assert "There is no" in clerk(build.employee()).refusal("cancel_request", request_id=cancelled, reason="Not mine.")
    clerk(me).cancel_request(request_id=cancelled, reason="Not needed.")
    admin.decide_approval(approval_id=second, decision="rejected")
    assert has(state.get(t.approvals, first["id"]), state="withdrawn")
    for request, outcome in ((cancelled, "cancelled"), (rejected, "rejected")):
        ended = admin.get_request(request_id=request)
        assert (ended["state"], ended["items"][0]["state"]) == (outcome, "cancelled")


def test_an_article_goes_from_draft_to_retired(build, state, clerk, admin, has, me):
    author, reader, old = clerk(build.staff()), clerk(me), build.article()
    placed = {"knowledge_base_id": build.pick(t.knowledge_bases, audience="everyone"), "service_id": build.service()}
    article = author.create_article(title="Zither tuning", body="Turn the peg.", **placed)
    assert has(article, **placed, state="draft", created_by_id=author.id)
    this = {"article_id": article}
    assert "replace itself" in author.refusal("update_article", **this, replaces_id=article)
    assert has(author.update_article(**this, title="Xylophone tuning", replaces_id=old), replaces_id=old)
    assert "must be in_review" in admin.refusal("publish_article", **this)
    assert has(author.submit_article(**this), state="in_review")
    assert reader.list_articles(query="xylophone")["total"] == 0

    assert has(admin.publish_article(**this), state="published", published_by_id=admin.id, published_at=state.now)
    assert [reader.list_articles(query=word)["total"] for word in ("xylophone", "zither")] == [1, 0]
    assert has(state.get(t.articles, old["id"]), state="published")
    assert "draft a replacement" in author.refusal("update_article", **this, body="Other.")
    feedback = reader.add_article_feedback(**this, helpful=False, comment="Which peg?")
    assert has(feedback, helpful=False, addressed=False, created_by_id=me)
    assert has(author.update_article_feedback(feedback_id=feedback, addressed=True), addressed=True)

    assert has(admin.retire_article(**this), state="retired")
    assert "There is no" in reader.refusal("get_article", **this)


def test_an_article_is_linked_to_an_incident_or_problem_until_it_is_unlinked(build, state, admin, has):
    link = {"ticket_id": build.incident()["id"], "article_id": build.article()["id"]}
    assert has(admin.add_article_link(**link), **link)
    assert "is not the id of" in admin.refusal("add_article_link", **link | {"ticket_id": build.change()})
    admin.retire_article(article_id=link["article_id"])
    assert state.find(t.article_links, **link)
    admin.remove_article_link(**link)
    assert not state.find(t.article_links, **link)
