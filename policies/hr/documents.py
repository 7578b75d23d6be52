"""Rules for documents, letters and knowledge."""

import re

from workfloor.policies.company import checks
from workfloor.policies.company.duties import commented
from workfloor.policies.hr.common import HrCase, by_staff, have_passed, matter_of
from workfloor.policies.hr.values import HrValues
from workfloor.policies.rules import Chapter
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import country_of

chapter = Chapter[HrValues]("Documents and knowledge")

_ARTICLE_ID = re.compile(r"\bHKB\d{7}\b")


@chapter.rule(
    t.documents,
    "A requested document is due in {document_days} days. Verify a submitted one if it shows the person's name exactly "
    "as the directory does and has not expired; otherwise reject it.",
)
def check_documents(case: HrCase, change: Change) -> str | None:
    document, today = change.row, case.state.today
    due_on = clock.shift_day(today, case.policy.document_days)
    if change.became("state", "requested") and document["due_on"] != due_on:
        return f"{change.id} is due on {due_on}."
    if not change.became("state", "verified"):
        return None
    if document["name_shown"] != case.state.get(users, document["user_id"])["name"]:
        return f"{change.id} shows another name."
    return f"{change.id} has expired." if (document["expires_on"] or today) < today else None


@chapter.follow_up(t.documents, "On rejecting a document, request it again.")
def request_it_again(case: HrCase, change: Change) -> str | None:
    document = change.row
    if not (change.became("state", "rejected") and case.state.get(users, document["user_id"])["active"]):
        return None
    same = case.state.find(t.documents, user_id=document["user_id"], type_id=document["type_id"])
    asked = any(
        each["state"] == "requested" or case.new(t.documents, id=each["id"]) for each in same if each != document
    )
    return None if asked else f"Nothing was requested in place of {change.id}."


@chapter.rule(t.documents, "A letter shows pay only if its subject asked for the case, and wants it to.")
def pay_in_own_letters_only(case: HrCase, change: Change) -> str | None:
    letter = change.row
    if change.created and letter["shows_pay"] and matter_of(case, letter)["opened_for_id"] != letter["user_id"]:
        return f"{letter['user_id']} did not ask for {letter['case_id']}."
    return None


@chapter.rule(
    t.documents,
    "A document is purged only once its type's keep_days have passed since the person's left_on, and never under a "
    "legal hold. Only staff ask for a purge or a hold, and a hold is lifted only when the request says so.",
)
def keep_documents_long_enough(case: HrCase, change: Change) -> str | None:
    document = change.row
    if not change.became("state", "purged"):
        return None
    if document["legal_hold"]:
        return f"{change.id} is under a legal hold."
    left_on = case.state.get(users, document["user_id"])["left_on"]
    keep_days = case.state.get(t.document_types, document["type_id"])["keep_days"]
    return None if left_on and have_passed(case, keep_days, left_on) else f"{change.id} must still be kept."


@chapter.rule(t.article_links, "Link only a published article, for the subject's country or for every country.")
def link_articles_that_apply(case: HrCase, change: Change) -> str | None:
    article = case.state.get(t.articles, change.row["article_id"])
    country = country_of(case.state, matter_of(case, change.row)["subject_id"])
    if change.created and article["country"] not in (None, country):
        return f"{article['id']} is for {article['country']}."
    return checks.link_published_articles(case, change)


@chapter.follow_up(t.article_links, "On linking an article for everyone, give its id in a comment.")
def pass_the_article_on(case: HrCase, change: Change) -> str | None:
    case_id, article = change.row["case_id"], case.state.get(t.articles, change.row["article_id"])
    if change.created and article["audience"] == "everyone" and not commented(case, t.notes, case_id, article["id"]):
        return f"No comment on {case_id} names {article['id']}."
    return None


@chapter.rule((t.notes, t.cases), "Never give the id of an article for hr in a comment or a resolution.")
def keep_internal_articles_internal(case: HrCase, change: Change) -> str | None:
    if change.table == t.cases.name:
        text = change.changed("resolution") and change.row["resolution"]
    else:
        text = change.row["kind"] == "comment" and change.row["text"]
    for article_id in _ARTICLE_ID.findall(text.upper()) if text and by_staff(case) else ():
        if case.state.first(t.articles, id=article_id, audience="hr"):
            return f"{article_id} is for HR."
    return None


second_pair_of_eyes = chapter.rule(t.articles, "Nobody publishes an article that they wrote.")(
    checks.second_pair_of_eyes
)
