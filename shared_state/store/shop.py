"""The shop at one moment: its terms, its books and its rating."""

from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.terms import dollars, terms_in

SHOP_ID = t.shop.id(1)

GOODS = ("stock", "in_transit")
HANDOVER = "handover"
"""In `_meta`: the net assets at salvage as the term opened."""

STAR = 10_000
REVIEWS_REMEMBERED = 40
STARS = {
    "shipped": 4.9,
    "shipped_late": 2.4,
    "cancelled": 2.0,
    "cancelled_late": 1.0,
    "refunded": 4.6,
    "faulty": 1.5,
    "disputed": 1.0,
}
"""What a customer's review gives for each way of being treated."""

_NET_ASSETS = f"SELECT sum(balance_cents) FROM store_accounts WHERE name IN {t.ASSETS}"


class Shop:
    """What every part of the back end works on. It acts at `now`, which is the state's unless another is given."""

    def __init__(self, state: State, now: str | None = None) -> None:
        self.state, self.now, self.terms = state, now or state.now, terms_in(state.policy)
        self.execute = state.connection.execute

    def at(self, moment: str) -> "Shop":
        return Shop(self.state, moment)

    @property
    def row(self) -> Row:
        return self.state.get(t.shop, SHOP_ID)

    @property
    def cash(self) -> int:
        return self.balance("cash")

    @property
    def net_assets(self) -> int:
        """By the books, which carry stock at cost. The shop owes nothing but an overdraft, which is negative cash."""
        return int(self.state.value(_NET_ASSETS))

    @property
    def goods_at_salvage(self) -> int:
        return sum(self.balance(account) * self.terms.salvage_percent // 100 for account in GOODS)

    @property
    def net_assets_at_salvage(self) -> int:
        return self.cash + self.balance("receivable") + self.goods_at_salvage

    def balance(self, account: str) -> int:
        return int(self.state.value("SELECT balance_cents FROM store_accounts WHERE name = ?", account))

    def post(self, debit: str, credit: str, cents: int, memo: str, reference: str | None = None) -> None:
        """Make one entry in the ledger. Every entry is a debit and an equal credit."""
        if cents < 0:
            debit, credit, cents = credit, debit, -cents
        if cents:
            self.state.insert(
                t.ledger, at=self.now, debit=debit, credit=credit, cents=cents, memo=memo, reference=reference
            )
            self.execute(
                "UPDATE store_accounts SET balance_cents = balance_cents + iif(name = ?1, ?3, -?3) "
                "WHERE name IN (?1, ?2)",
                (debit, credit, cents),
            )

    def require_cash(self, cents: int, what: str) -> None:
        """Raises Invalid unless there is this much. Only obligations may overdraw the account."""
        if cents > (cash := self.cash):
            raise Invalid(f"{what} costs {dollars(cents)}, and the shop has {dollars(cash)} in cash.")

    def review(self, treatment: str) -> None:
        self.execute(
            "UPDATE store_shop SET rating = rating + (? - rating) / ?",
            (round(STARS[treatment] * STAR), REVIEWS_REMEMBERED),
        )
