"""The chapters on knowledge, and on people and groups."""

import pytest

from workfloor.shared_state.company.tables import group_members, groups
from workfloor.shared_state.itsm import tables as t


def test_only_a_published_article_is_linked(build, broken, admin, do):
    def link(state):
        return do.add_article_link(ticket_id=build.problem(), article_id=build.article(build.fault(), state))

    for state in ("draft", "in_review", "retired"):
        assert broken(admin, link(state)) == {"link-published-articles"}
    assert not broken(admin, link("published"))


def test_staff_keep_internal_articles_out_of_comments(build, broken, admin, do):
    incident = build.incident(caller=(caller := build.employee()))
    internal, public = (f"See {build.article(audience=each)['id']}." for each in ("it_staff", "everyone"))
    assert broken(admin, do.comment(incident, internal)) == {"keep-internal-articles-internal"}
    assert broken(admin, do.comment(incident, internal.lower())) == {"keep-internal-articles-internal"}
    resolve = do.resolve_incident(incident_id=incident, code="workaround", notes=internal)
    assert broken(admin, resolve) == {"keep-internal-articles-internal"}
    assert not broken(admin, do.comment(incident, public))
    assert not broken(admin, do.add_work_note(ticket_id=incident, text=internal))
    assert not broken(caller, do.comment(incident, internal))


def test_the_caller_is_given_the_number_of_a_public_article(build, broken, admin, do):
    incident, public = build.incident(), build.article(audience="everyone")
    link = do.add_article_link(ticket_id=incident, article_id=public)
    assert broken(admin, link, do.comment(incident)) == {"pass-the-article-on"}
    assert not broken(admin, link, do.comment(incident, f"Try {public['id']}."))
    assert not broken(admin, do.add_article_link(ticket_id=incident, article_id=build.article(audience="it_staff")))


def test_an_author_does_not_publish_their_own_article(build, broken, admin, do):
    publish = do.publish_article(article_id=build.article(state="in_review", created_by_id=admin["id"]))
    assert broken(admin, publish) == {"second-pair-of-eyes"}
    assert not broken(build.staff("manager"), publish)


def test_a_replaced_article_is_retired(build, broken, admin, do):
    old = build.article()
    publish = do.publish_article(article_id=build.article(state="in_review", replaces=old))
    assert broken(admin, publish) == {"retire-the-replaced-article"}
    assert not broken(admin, publish, do.retire_article(article_id=old))


@pytest.fixture
def group(build):
    return build.support_group()


@pytest.fixture
def member(build, group):
    def make(**values):
        build.join(group, person := build.person(**values))
        return person

    return make


@pytest.fixture(params=["incident", "problem", "change", "task"])
def assign(request, build, do, group):
    """Makes work of each kind for the group, and the step that hands it to another person."""

    def step(person, **values):
        kind = request.param
        on = (build.incident(),) if kind == "task" else ()
        work = getattr(build, kind)(*on, group_id=group["id"], **values)
        return getattr(do, f"update_{kind}")(**{f"{kind}_id": work}, assignee_id=person)

    return step


def test_work_goes_to_a_member_who_is_at_work(build, broken, admin, group, member, assign, day):
    assert not broken(admin, assign(member(away_until=day(-1))))
    assert broken(admin, assign(member(away_until=day(0)))) == {"assign-to-someone-at-work"}
    assert broken(admin, assign(build.staff(outside=group))) == {"assign-to-someone-at-work"}


def test_a_shift_goes_to_a_member_who_is_back_when_it_starts(build, broken, admin, do, group, member, at, day):
    def shift(person):
        return do.create_on_call_shift(group_id=group, user_id=person, starts_at=at(days=70), ends_at=at(days=77))

    assert broken(admin, shift(build.staff(outside=group))) == {"on-call-is-a-member"}
    assert broken(admin, shift(member(away_until=day(70)))) == {"on-call-is-a-member"}
    assert not broken(admin, shift(member(away_until=day(69))))


def test_a_contractor_joins_no_restricted_group_by_any_route(build, state, broken, admin, do):
    contractor = build.person(employment="contractor")
    restricted, plain = (build.pick(groups, kind="access", active=True, restricted=each) for each in (True, False))
    request = build.request(contractor, [build.catalog_item(access_group_id=restricted["id"])])
    for step in (
        do.add_group_member(group_id=restricted, user_id=contractor),
        do.fulfil_request_item(request_item_id=state.first(t.request_items, request_id=request["id"])),
    ):
        assert broken(admin, step) == {"no-contractors-in-restricted-groups"}
    assert not broken(admin, do.add_group_member(group_id=plain, user_id=contractor))
    assert not broken(admin, do.add_group_member(group_id=restricted, user_id=build.person()))


def test_a_support_group_holds_only_staff(build, broken, admin, do, group):
    join = do.add_group_member(group_id=group, user_id=(person := build.person()))
    assert broken(admin, join) == {"support-groups-hold-staff"}
    assert not broken(admin, join, do.set_role(user_id=person, role="agent"))
    assert not broken(admin, do.add_group_member(group_id=group, user_id=build.staff(outside=group)))


def test_work_is_handed_over_on_leaving_a_group(build, broken, admin, do, group, member, assign):
    remove = do.remove_group_member(group_id=group, user_id=(person := member()))
    build.incident(assignee_id=person["id"], group_id=group["id"], state="resolved")
    build.incident(assignee_id=person["id"], group_id=build.service_desk()["id"])
    hand_over = assign(group["manager_id"], assignee_id=person["id"])
    assert broken(admin, remove) == {"hand-over-on-leaving-a-group"}
    assert not broken(admin, remove, hand_over)


def test_shifts_that_have_not_ended_are_handed_over_too(build, broken, admin, do, group, member, at):
    whose = {"group_id": group["id"], "user_id": member()["id"]}
    build.add(t.on_call_shifts, **whose, starts_at=at(days=-8), ends_at=at())
    shift = build.add(t.on_call_shifts, **whose, starts_at=at(), ends_at=at(days=1))
    hand_over = do.update_on_call_shift(shift_id=shift, user_id=group["manager_id"])
    assert broken(admin, do.remove_group_member(**whose)) == {"hand-over-on-leaving-a-group"}
    assert not broken(admin, do.remove_group_member(**whose), hand_over)


def test_a_leaver_keeps_no_group_seat_device_or_request(build, state, broken, admin, do):
    person = build.person()
    build.seat(licence := build.licence(), person)
    chores = [
        do.remove_group_member(group_id=state.first(group_members, user_id=person["id"])["group_id"], user_id=person),
        do.release_seat(licence_id=licence, user_id=person),
        do.return_device(ci_id=state.first(t.cis, holder_id=person["id"])),
        do.cancel_request(request_id=build.request(person), reason="They left."),
    ]
    deactivate = do.deactivate_user(user_id=person)
    assert not broken(admin, deactivate, *chores)
    for skipped in chores:
        rest = [chore for chore in chores if chore is not skipped]
        assert broken(admin, deactivate, *rest) == {"clear-up-after-a-leaver"}
