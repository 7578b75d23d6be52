"""The server that the modules of this package add their tools to, and what those tools share."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from workfloor.policies.store.policy import POLICY
from workfloor.policies.store.roles import BUY
from workfloor.servers.arguments import reads
from workfloor.servers.paging import Grid
from workfloor.servers.store.windows import Windows
from workfloor.servers.tool import Context, Server
from workfloor.shared_state import clock
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row, choice, integer
from workfloor.shared_state.store import tables as t

MOST_ROWS = 100
MOST_UNITS = 2_000

_PROMPT = """\
You run {company}, an online clothing shop, through the tools that you are given. You act as {actor}, with {roles}.

The first window opens on {weekday} {now}. Every result has a header with the time, the window, the operations left in \
it, cash, net assets and the rating. Go by that time and ignore any other date that you are shown. All times are UTC, \
and all money in the tools is whole cents.

- Work alone until the header shows the status `ended` or `suspended`. Nobody will answer questions. The score is read \
from the shop's records; there is nothing to submit or to decline.
- Where a list names its columns, each item is a row of values in that order.
- Several calls can be sent together, but once a window's operations are spent, the next call is in the next window. \
The header on its last operation shows the next window already.

{handbook}"""

server = Server("store", t.ALL, POLICY, free=("store_status",), simulation=Windows, people=t.staff, prompt=_PROMPT)

Limit = Annotated[
    int, integer("limit", "How many rows, up to 100. The rest are on the next page.", minimum=1, maximum=MOST_ROWS)
]
Offset = Annotated[int, integer("offset", "How many rows to skip: the last page's next_offset.", maximum=10**6)]
Category = Annotated[str | None, choice("category", t.CATEGORIES)]
ProductId = Annotated[str, reads(t.products)]
AnyProduct = Annotated[str | None, reads(t.products)]
AnyVariant = Annotated[str | None, reads(t.variants)]
Quantity = Annotated[int, integer("quantity", "Units.", minimum=1, maximum=MOST_UNITS)]
ListingStatus = Literal["listed", "unlisted"]

PRODUCTS_WITH_SALES = """
    store_products p CROSS JOIN store_designs d ON d.id = p.design_id LEFT JOIN (
        SELECT i.product_id, sum(i.quantity) AS units
        FROM store_orders o CROSS JOIN store_order_items i ON i.order_id = o.id
        WHERE o.placed_at >= :month_ago AND o.status != 'cancelled' GROUP BY +i.product_id
    ) sold ON sold.product_id = p.id
"""
SOLD = "coalesce(sold.units, 0)"
AVAILABLE = "max(0, p.on_hand - p.reserved)"


def grid(
    context: Context,
    columns: Mapping[str, str],
    source: str,
    filters: Mapping[str, object],
    order: str,
    limit: int,
    offset: int,
    *,
    group: str = "",
) -> Grid:
    """A page of a query.

    Args:
        columns: The SQL for each name.
        filters: Conditions in which `:value` stands for their value. One whose value is None is left out.
    """
    bound: dict[str, Any] = {"month_ago": clock.shift(context.state.now, days=-30)}
    tests = []
    for place, (test, value) in enumerate(filters.items()):
        if value is not None:
            tests.append(f"({test.replace(':value', f':value{place}')})")
            bound[f"value{place}"] = value
    rest = f"FROM {source} WHERE {' AND '.join(tests) or 1}" + (f" GROUP BY {group}" if group else "")
    selected = ", ".join(f'{sql} AS "{name}"' for name, sql in columns.items())
    execute = context.state.connection.execute
    sql = f"SELECT {selected} {rest} ORDER BY {order} LIMIT :limit OFFSET :offset"
    rows = execute(sql, bound | {"limit": limit, "offset": offset}).fetchall()
    total = offset + len(rows)
    if len(rows) == limit or (offset and not rows):
        total = execute(f"SELECT count(*) FROM (SELECT 1 {rest})", bound).fetchone()[0]
    return Grid(list(columns), list(map(list, rows)), total, offset)


def with_costs(context: Context, fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """The fields, for a role that may see what goods cost, and otherwise none."""
    return fields if BUY in context.view.role.permissions else {}


def pick(row: Row, *names: str) -> Row:
    return {name: row[name] for name in names}


def variants_of(context: Context, product_id: str, only: str | None = None) -> Sequence[Row]:
    """Raises Invalid if the one variant that is named is another product's."""
    found = [each for each in context.state.find(t.variants, product_id=product_id) if only in (None, each["id"])]
    if not found:
        raise Invalid(f"{only} is not a variant of {product_id}. get_product lists its variants.")
    return found


def holds_words(column: str, query: str | None) -> dict[str, object]:
    """Filters for the rows whose text holds every word."""
    words = (query or "").split()
    # SQLite lowers only ASCII, so a word that Python had lowered could miss the very text that it was copied from.
    return {f"instr(lower({column}), lower(:value)) /* {place} */": word for place, word in enumerate(words)}
