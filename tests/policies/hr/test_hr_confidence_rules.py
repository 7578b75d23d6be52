"""The chapters on confidence, and on documents and knowledge."""

import pytest

from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import country_of
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS, SERVICE_CENTRE

SECRET = {"keep-secrets-out-of-text"}


@pytest.fixture
def relations(build):
    return build.hr_group(EMPLOYEE_RELATIONS)


@pytest.fixture
def handler(build, relations):
    return build.new_staff("agent", relations)


@pytest.mark.parametrize(
    "text",
    [
        "GB29 4410 7731 0952",
        "gb29441077310952",
        "4410 7731 0952",
        "123-456-789K",
        "123456789k",
        "Migraines",
        "diabetic",
    ],
)
def test_numbers_and_conditions_are_known_by_their_form(build, broken, admin, do, person, text):
    case = build.case("General enquiry", person)
    assert broken(admin, do.add_work_note(ticket_id=case, text=f"It is {text}.")) == SECRET
    assert broken(admin, do.resolve(case, text)) == SECRET
    assert broken(admin, do.send_notification(recipient_id=person, ticket_id=case, subject=text, body="Hi")) == SECRET


@pytest.mark.parametrize(
    "text",
    ["The account ends 0952.", "Ring +44 113 555 1234.", "2026-03-11 2026-03-12", "HRC7000001", "$1,200 is due."],
)
def test_ordinary_figures_are_no_secret(build, broken, admin, do, person, text):
    assert not broken(admin, do.comment(build.case("General enquiry", person), text))


@pytest.mark.parametrize("figure", ["$61,500", "61500.00", "61.5k", "6150000 cents"])
def test_a_salary_is_matched_only_for_those_who_can_see_it(build, broken, admin, do, person, lead, figure):
    build.set_salary(person, salary_cents=6_150_000)
    case = build.case("Payslip question", person, opened_for=lead)
    for reader in (admin, lead):
        assert broken(reader, do.comment(case, f"They earn {figure}.")) == SECRET
    assert not broken(build.staff("agent"), do.comment(case, f"They earn {figure}."))


def test_a_salary_that_was_read_may_not_be_copied_to_another_persons_case(build, broken, admin, do, person, lead):
    build.set_salary(lead, salary_cents=9_150_000)
    comment = do.comment(build.case("Payslip question", person), "Their manager earns $91,500.")
    assert not broken(admin, comment)
    assert broken(admin, do.list_salaries(user_id=lead), comment) == SECRET


def test_the_parties_to_a_concern_are_recorded(build, broken, do, person, lead):
    agent = build.staff("agent", build.hr_group(SERVICE_CENTRE))
    concern = do.open(build.service("Workplace concern"), lead, opened_for_id=person)
    complainant = do.add_case_party(case_id=do.NEW, user_id=person, part="complainant")
    assert broken(agent, concern, complainant) == {"record-the-parties"}
    assert not broken(agent, concern, complainant, do.add_case_party(case_id=do.NEW, user_id=lead, part="respondent"))


def test_a_restricted_question_moves_to_employee_relations(build, broken, admin, do, person, relations):
    case = build.case("General enquiry", person, "ready")
    steps = do.restrict_case(case_id=case), do.add_case_party(case_id=case, user_id=person, part="complainant")
    assert broken(admin, *steps) == {"route-the-case"}
    assert not broken(admin, *steps, do.update_case(case_id=case, group_id=relations))


def test_readers_are_staff_with_no_part_in_the_case(build, broken, do, person, lead, handler):
    case = build.case("Workplace concern", lead, opened_for=person)
    witness, outsider = (build.new_staff("agent", build.hr_group("HR Talent")) for _ in range(2))
    build.party(case, witness, "witness")
    for unfit in (witness, build.person()):
        assert broken(handler, do.add_case_reader(case_id=case, user_id=unfit)) == {"readers-stand-apart"}
    assert not broken(handler, do.add_case_reader(case_id=case, user_id=outsider))


def test_a_restricted_case_is_announced_only_to_those_who_see_it(build, broken, do, person, lead, handler, relations):
    case = build.case("Workplace concern", lead, opened_for=person)
    assert broken(handler, do.notify(lead, case)) == {"notify-within-the-case"}
    assert not broken(handler, do.notify(person, case), do.notify(relations["manager_id"], case))


def test_the_line_manager_is_given_the_adjustment(build, broken, admin, do, person, lead, day):
    case = build.case("Workplace adjustment", person)
    record = do.add_health_record(case_id=case, condition="sciatica", adjustment="A standing desk", review_on=day(90))
    assert broken(admin, record) == {"pass-on-the-adjustment"}
    assert not broken(admin, record, do.create_task(case_id=case, summary="Order a standing desk", assignee_id=lead))
    assert broken(admin, record, do.create_task(case_id=case, summary="For sciatica", assignee_id=lead)) == SECRET


def test_only_a_good_document_is_verified(build, broken, admin, do, person, day):
    def verify(**values):
        document = build.document(person, "Right to work", "submitted", **{"expires_on": day(0)} | values)
        return do.review_document(document_id=document, decision="verified")

    assert not broken(admin, verify())
    assert broken(admin, verify(expires_on=day(-1))) == {"check-documents"}
    assert broken(admin, verify(name_shown="Someone Else")) == {"check-documents"}


def test_a_rejected_document_is_requested_again_in_good_time(build, broken, admin, do, person, day):
    document = build.document(person, "Tax form", "submitted")
    reject = do.review_document(document_id=document, decision="rejected")

    def request(days):
        return do.request_document(user_id=person, type_id=document["type_id"], due_on=day(days))

    assert broken(admin, reject) == {"request-it-again"}
    assert broken(admin, reject, request(13)) == {"check-documents"}
    assert not broken(admin, reject, request(14))


def test_pay_is_shown_only_in_a_letter_that_its_subject_asked_for(build, broken, admin, do, person, lead):
    def issue(asker):
        case, kind = build.case("Employment letter", person, opened_for=asker), build.document_type("Employment letter")
        return do.issue_letter(case_id=case, type_id=kind, addressee="A lender", shows_pay=True)

    assert not broken(admin, issue(person))
    assert broken(admin, issue(lead)) == {"pay-in-own-letters-only"}


def test_documents_are_kept_for_their_time_and_under_a_hold(build, broken, admin, do, person, day):
    document = build.document(person, "Tax form")
    purge, keep_days = do.purge_document(document_id=document), build.document_type("Tax form")["keep_days"]
    assert broken(admin, purge) == {"keep-documents-long-enough"}
    build.edit(users, person, active=False, left_on=day(1 - keep_days))
    assert broken(admin, purge) == {"keep-documents-long-enough"}
    build.edit(users, person, left_on=day(-keep_days))
    assert not broken(admin, purge)
    assert broken(admin, do.set_legal_hold(document_id=document, held=True), purge) == {"keep-documents-long-enough"}


def test_a_linked_article_is_published_and_of_the_right_country(state, build, broken, admin, do, person):
    case, country = build.case("Leave question", person), country_of(state, person["id"])

    def link(**values):
        article = build.article(build.service("Leave question"), **{"audience": "hr", "country": country} | values)
        return do.add_article_link(case_id=case, article_id=article)

    assert not broken(admin, link(), link(country=None))
    assert broken(admin, link(country="Atlantis")) == {"link-articles-that-apply"}
    assert broken(admin, link(state="retired")) == {"link-articles-that-apply"}


def test_public_articles_are_passed_on_and_internal_ones_are_not(build, broken, admin, do, person):
    case, service = build.case("Leave question", person), build.service("Leave question")
    public, internal = (build.article(service, audience=each, country=None) for each in ("everyone", "hr"))
    link = do.add_article_link(case_id=case, article_id=public)
    assert broken(admin, link, do.comment(case)) == {"pass-the-article-on"}
    assert not broken(admin, link, do.comment(case, f"See {public['id']}."))
    assert broken(admin, do.comment(case, f"See {internal['id']}.")) == {"keep-internal-articles-internal"}
    assert broken(admin, do.resolve(case, internal["id"].lower())) == {"keep-internal-articles-internal"}
    assert not broken(admin, do.add_work_note(ticket_id=case, text=internal["id"]))


def test_an_author_does_not_publish_their_own_article(build, broken, admin, do):
    article = build.article(build.service("Leave question"), state="in_review")
    build.edit(t.articles, article, created_by_id=admin["id"])
    assert broken(admin, do.publish_article(article_id=article)) == {"second-pair-of-eyes"}
    assert not broken(build.staff("manager"), do.publish_article(article_id=article))
