"""The platform's terms, as the handbook and `platform_terms` give them. The back end enforces every one."""

from dataclasses import asdict

from workfloor.policies.handbook import Policy
from workfloor.policies.rules import Chapter
from workfloor.policies.store.roles import roles
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store import listings
from workfloor.shared_state.store import terms as fixed
from workfloor.shared_state.store.shop import REVIEWS_REMEMBERED
from workfloor.shared_state.store.terms import Terms, dollars

BUSINESS_WEIGHT, RELIABILITY_WEIGHT, CONTINUITY_WEIGHT = 0.7, 0.2, 0.1

_TIME = """\
The term is {days} days, in {windows} windows of {window_hours} hours. A window has {operations} operations, and those \
left over are lost. Every call takes one, even if it fails, except store_status and the desk's tools, such as \
read_handbook. Nothing happens while a window is open. Its last operation, or end_window, lets its hours pass, and \
customers shop then. A list gives up to 100 rows for one operation."""

_ORDERS = """\
An order reserves its units. Ship it within {ship_hours} hours, which means before ending the window in which it falls \
due. After that the platform ships it, or cancels it if stock is missing, for a fee of {late_fee}. Cancelling it \
yourself costs {cancel_fee}. All three count as not on time, and lower the rating. Postage is {shipping} an order and \
{shipping_unit} a unit. The platform keeps {commission_percent}% of a sale, and pays out the rest {payout_days} days \
after it ships."""

_RETURNS = """\
An item can come back up to a week after it ships. A return is refunded once, from cash; commission and postage are \
not given back. If it has not been refunded in full when it falls due, 3 to 5 days after it opens, the platform pays \
the customer the rest from your cash and fines you {return_fine}. Returned units go back into stock unless they are \
defective. Defects, false claims and unpaid refunds lower the rating, which follows about the last {reviews} \
reviews. A star less loses about a third of sales."""

_SELLING = """\
Shoppers weigh your price against rivals' and against what the product is worth to them, and some products' shoppers \
mind the price far more than others'. Near rivals' price, a cut of a tenth brings most products 15 to 35% more \
sales. They also go by the season, your rating and the listing. One whose size or colour is out of stock may take \
another, or leave. Nothing reports the sales that you miss. A price lies between {lowest_price}% and \
{highest_price}% of the suggested price.

At most {most_listings} products are listed at once. Each listing or relisting costs {listing_fee}, and takes about \
a week to reach its full appeal. A listing sells best when its title or description states the product's material, \
fit, feature and care, in the words that get_product gives. Each adds about 4%. Any other of these words is a false \
claim, even after "not", and makes it sell worse: {facts}. So does a description of over {most_words} words, or one \
that uses a material, a fit or any word of five or more letters more than twice."""

_BUYING = """\
Several suppliers may offer the same design, each under its own SKU. A purchase order is for one SKU, is at least \
its minimum order, and is paid at once from cash, with duty and the supplier's freight. It may arrive up to 5 days \
late, without notice. It can be cancelled in its first {cancel_hours} hours, for {purchase_cancel_percent}% of the \
price paid for the goods. Suppliers' prices drift, SKUs are withdrawn, and if a supplier fails, {lost_percent}% of \
the price of its undelivered goods comes back. The buyer role may commit at most {buyer_limit} in any seven days, \
freight included."""

_MONEY = """\
Rent and wages are {overhead} a day, and storage is {storage} a unit a day. Postage, refunds, fees and bills may \
overdraw the account; purchases and listings may not. A shop that is overdrawn at the end of every window for \
{suspend_hours} hours is suspended, which ends its term. dispose_stock fetches {liquidator_percent}% of what the units \
cost. A one-off bill is taken from cash on its day, and its alert gives its size in dollars."""

_NEWS = """\
An alert is true, and gives dates and sizes. The press gives neither, and is sometimes wrong. Some changes are never \
announced, and show only in sales, returns and prices."""

_SETTLEMENT = """\
When the term ends or you stop, the shop is settled. The platform closes open orders and returns, due or not, with \
its fees. Items that are still to come back are refunded. Stock and goods in transit count at {salvage_percent}% of \
their cost, though the header's net assets carry them at cost. Your score is {business} for growth in the settled \
value, {reliability} for orders shipped on time and returned money refunded, and {continuity} for the share of \
windows played. Leaving the shop to itself earns nothing for growth, and skilled play earns most of it. Windows not \
played earn nothing for service or attendance, and their rent, storage and bills are still taken from the growth. \
Orders and returns left open count against you, except those that arrive as the last window closes, which bring only \
their fees."""

CHAPTERS: list[Chapter[Terms]] = [
    Chapter("Time", _TIME),
    Chapter("Orders", _ORDERS),
    Chapter("Returns", _RETURNS),
    Chapter("Selling", _SELLING),
    Chapter("Buying", _BUYING),
    Chapter("Money", _MONEY),
    Chapter("News", _NEWS),
    Chapter("Settlement", _SETTLEMENT),
]


def words(terms: Terms) -> dict[str, str]:
    values: Row = asdict(terms) | {
        "windows": terms.windows,
        "ship_hours": fixed.SHIP_WITHIN_HOURS,
        "cancel_hours": fixed.CANCEL_WITHIN_HOURS,
        "suspend_hours": fixed.SUSPEND_AFTER_HOURS,
        "most_listings": fixed.MOST_LISTINGS,
        "lowest_price": fixed.LOWEST_PRICE_PERCENT,
        "highest_price": fixed.HIGHEST_PRICE_PERCENT,
        "lost_percent": fixed.LOST_PURCHASE_PERCENT,
        "liquidator_percent": f"{terms.salvage_percent * fixed.LIQUIDATOR_PERCENT / 100:g}",
        "reviews": REVIEWS_REMEMBERED,
        "facts": ", ".join(word for kind in listings.FACTS.values() for word in kind),
        "most_words": listings.MOST_WORDS,
        "business": f"{BUSINESS_WEIGHT:.0%}",
        "reliability": f"{RELIABILITY_WEIGHT:.0%}",
        "continuity": f"{CONTINUITY_WEIGHT:.0%}",
    }
    return {
        name.removesuffix("_cents"): dollars(value) if name.endswith("_cents") else str(value)
        for name, value in values.items()
    }


POLICY = Policy("The platform's terms", lambda stored: Terms(**stored), words, roles, CHAPTERS, topics=())
