"""Set phrases of callers. A solver knows what each means, as any speaker of English would."""

CANCEL = ("cancel", "call off")
RETURN = ("return something from", "send back something from")
EXCHANGE = ("exchange something from", "swap something that came in")
CHANGE = ("change an item in", "switch something in")
REDIRECT = ("change the delivery address on", "redirect")
REPAY = ("change how I'm paying for", "use a different payment method for")
MONEY_BACK = "get my money back for"
TRACK = ("get the tracking number for", "know the tracking number of")
"""Each of these completes "I want to ... my kettle order"."""

CANCEL_REASONS = {
    "a friend has since given me what I needed": "no longer needed",
    "my plans have changed and I can do without it": "no longer needed",
    "I've since found a better deal elsewhere": "no longer needed",
    "I wanted it at the time, but I've thought better of it": "no longer needed",
    "I hit the buy button by accident": "ordered by mistake",
    "I was only checking the total and never meant to submit it": "ordered by mistake",
    "my finger slipped at checkout when I meant to save it for later": "ordered by mistake",
}
CHANGES_OF_HEART = (
    "it isn't quite what I pictured",
    "nothing's wrong, it just doesn't suit me",
    "I didn't think it through when I chose",
    "I've simply changed my mind",
)
PRACTICAL = ("it just works out better for me", "my circumstances have changed a little")

NEVER_ARRIVED = ("it says delivered, but nothing ever came", "the parcel never reached me, whatever your system says")
NOT_PLACED = ("I never placed it, so someone must have got into my account", "nobody here ordered it, least of all me")
HURT_SOMEONE = (
    "my son cut his hand on a sharp bit of it and needed stitches",
    "it gave me a rash that I had to see a doctor about",
)
FAULTY = ("it was already damaged when I opened the box", "it came out of the box too damaged to use")

AS_PAID = ("whatever I paid with", "the same method I used for the order")
ACCOUNT_ADDRESS = ("the address on my account", "the default address in my profile")
CHEAPEST, DEAREST = "cheapest", "most expensive"
