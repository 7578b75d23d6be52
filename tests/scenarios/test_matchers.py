import pytest

from workfloor.scenarios.matchers import Amount, Ids, Mentions, Moment, Number

PAIR = Ids("INC0000001", "INC0000002", beside=["INC0000009"])


@pytest.mark.parametrize(
    ("matcher", "text", "accepted"),
    [
        (PAIR, "inc0000002 and INC0000001.", True),
        (PAIR, "INC0000001 (USR0000004), INC0000002, both under INC0000009", True),
        (PAIR, "INC0000001", False),
        (PAIR, "INC0000001, INC0000002 and maybe INC0000003", False),
        (PAIR, "INC00000011, INC0000002", False),
        (Number(4), "4 incidents on CI0000123", True),
        (Number(1200), "1,200", True),
        (Number(4), "2024", False),
        (Number(4), "4 or 5", False),
        (Number(4), "4.5", False),
        (Amount(48150), "481.5", True),
        (Amount(48150), "$481.50 for 2 items, to the card ending 4417", True),
        (Amount(120000), "USD 1,200", True),
        (Amount(120000), "$1,200.00.", True),
        (Amount(11944), "$119.44, refunded to 4242", True),
        (Amount(11944), "119.44 USD for 2 items", True),
        (Amount(11900), "119 dollars for 2 items", True),
        (Amount(11900), "$119 to 125", False),
        (Amount(400), "2024", False),
        (Amount(48150), "$481.05", False),
        (Amount(48150), "$1,481.50", False),
        (Amount(48150), "$481.50 or 482", False),
        (Amount(48150), "$481.50, maybe 480.25", False),
        (Amount(48150), "$481.50 (perhaps 500 dollars)", False),
        (Amount(48150), "481.50 500", False),
        (Moment("2026-03-10T09:30:00Z"), "2026-03-10 09:30 UTC", True),
        (Moment("2026-03-10T09:30:00Z"), "2026-03-10T10:30:00+01:00", True),
        (Moment("2026-03-10T09:30:00Z"), "2026-03-10T09:30Z or 2026-03-11T09:30Z", False),
        (Moment("2026-03-10T09:30:00Z"), "2026-13-45T09:30Z", False),
        (Mentions("KB0000012", "safe mode"), "See kb0000012: start in Safe\nMode.", True),
        (Mentions("KB0000012"), "KB00000123", False),
        (Mentions("KB0000012"), None, False),
    ],
)
def test_a_matcher_takes_the_right_value_in_any_form_and_no_hedge(matcher, text, accepted):
    assert matcher.accepts(text) is accepted
