"""Kept copies of worlds. One is borrowed inside a transaction and reset by rolling it back."""

import atexit
from collections import defaultdict

from workfloor.scenarios.worlds import world_image
from workfloor.shared_state.state import State
from workfloor.shared_state.storage import in_memory

KEPT_COPIES = 4

# A list's append and pop are atomic, so threads need no lock here.
_idle: defaultdict[str, list[State]] = defaultdict(list)


def borrow(firm: str) -> State:
    try:
        state = _idle[firm].pop()
    except IndexError:
        state = in_memory(world_image(firm))
    state.connection.execute("BEGIN")
    return state


def give_back(firm: str, state: State) -> None:
    if state.connection.in_transaction and len(_idle[firm]) < KEPT_COPIES:
        state.connection.execute("ROLLBACK")
        _idle[firm].append(state)
    else:
        state.connection.close()


@atexit.register
def _close_idle() -> None:
    for states in _idle.values():
        while states:
            states.pop().connection.close()
