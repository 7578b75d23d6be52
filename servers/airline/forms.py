"""The arguments that the airline tools share, and how a tool makes sense of them where they may be any JSON."""

from typing import Annotated, Any, Literal, TypedDict

from pydantic_core import CoreSchema, SchemaValidator, ValidationError, core_schema

from workfloor.servers.arguments import reads
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import day

UserId = Annotated[str, reads(t.customers, "The customer's user id.")]
ReservationId = Annotated[str, reads(t.reservations, "The reservation's id.")]
FlightNumber = Annotated[str, "The flight's number, as a search or a reservation gives it."]
Date = Annotated[str, day("date", "The day on which the flight leaves.")]
Origin = Annotated[str, "The three-letter code of the airport to leave from."]
Cabin = Literal["basic_economy", "economy", "business"]
TotalBags = Annotated[int, "All the checked bags of all the passengers, free or paid for."]
PaidBags = Annotated[int, "How many of those bags are paid for."]
PaymentId = Annotated[str, "The id of a credit card or gift card in the customer's profile."]


class Flight(TypedDict):
    flight_number: FlightNumber
    date: Date


class Passenger(TypedDict):
    first_name: str
    last_name: str
    dob: Annotated[str, "Date of birth, as YYYY-MM-DD."]


class Payment(TypedDict):
    payment_id: Annotated[str, "The id of a credit card, gift card or certificate in the customer's profile."]
    amount: Annotated[int, "What this method pays, in whole dollars."]


def _objects(**fields: CoreSchema) -> SchemaValidator:
    typed = {name: core_schema.typed_dict_field(schema) for name, schema in fields.items()}
    return SchemaValidator(core_schema.list_schema(core_schema.typed_dict_schema(typed, extra_behavior="ignore")))


_TEXT, _WHOLE = core_schema.str_schema(), core_schema.int_schema()
_FORMS = {
    "flights": _objects(flight_number=_TEXT, date=_TEXT),
    "passengers": _objects(first_name=_TEXT, last_name=_TEXT, dob=_TEXT),
    "payment_methods": _objects(payment_id=_TEXT, amount=_WHOLE),
    "origin": SchemaValidator(_TEXT),
    "destination": SchemaValidator(_TEXT),
    "flight_type": SchemaValidator(core_schema.literal_schema(list(t.TRIPS))),
    "cabin": SchemaValidator(core_schema.literal_schema(list(t.CABINS))),
    "insurance": SchemaValidator(core_schema.literal_schema(["yes", "no"])),
    "total_baggages": SchemaValidator(_WHOLE),
    "nonfree_baggages": SchemaValidator(_WHOLE),
    "amount": SchemaValidator(core_schema.float_schema(allow_inf_nan=False)),
}


def coerce(name: str, value: object) -> Any:
    """An argument in its declared form: 12.0 and "12" become 12, and an object loses the keys that nobody reads.

    Raises:
        Invalid: It cannot be given that form.
    """
    try:
        return _FORMS[name].validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
        raise Invalid(f"{name}{place}: {problem['msg']}.") from None
