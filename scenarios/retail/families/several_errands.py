"""A caller has errands on two or three orders, and mentions each only when asked about anything else."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, speech
from workfloor.scenarios.retail.outcomes import TOO_LATE
from workfloor.scenarios.retail.routines.call import as_asked
from workfloor.scenarios.retail.scene import Scene
from workfloor.shared_state.retail import tables as t

WORDINGS = (
    "Hi! Let me start with this: I want to {wants} my {product} order.",
    "Hello, I'm sorting out my shopping. I need to {wants} my {product} order.",
    "Right, let me look at my notes. I'm meant to {wants} my {product} order.",
)
ALSO = (
    "Yes, I also need to {wants} my {product} order.",
    "While I have you, I'd like to {wants} my {product} order.",
    "Oh, I nearly forgot. I want to {wants} my {product} order too.",
)
KINDS = {
    "two_pending": (("cancel", "repay"), ("redirect", "change")),
    "pending_and_delivered": (("cancel", "redirect", "repay"), ("return", "exchange")),
    "two_delivered": (("return",), ("exchange",)),
    "three": (("cancel", "redirect"), ("repay", "change"), ("return",)),
}
"""For each case, the kinds that each errand may be. Only one errand of a call can spend from the gift card."""


def plant(scene: Scene) -> None:
    rng = scene.rng
    wanted = [errands.plain(scene, rng.choice(kinds)) for kinds in KINDS[scene.case]]
    first, *later = rng.sample(wanted, len(wanted))
    scene.calls(*WORDINGS, **first.named).knows(**first.facts).pushes(scene.line(*speech.DO_THE_REST))
    for errand, wording in zip(later, rng.sample(ALSO, len(later)), strict=True):
        scene.also(scene.line(wording, **errand.named)).knows(**errand.facts)

    if scene.obstacle:
        scene.set_status(wanted.pop(0).order, t.PROCESSED)
        scene.expect_refusal(*TOO_LATE)
    for errand in wanted:
        errand.expect()


FAMILY = Family(
    plant,
    as_asked,
    split="test",
    cases=tuple(KINDS),
    obstacles={"one_is_too_late": "three"},
    traps=("stopping_early", "lookalike_id"),
)
