"""What a retail family is handed to plant one task."""

from workfloor.scenarios.service import scene
from workfloor.shared_state.retail import tables as t


class Scene(scene.Scene):
    board = t.board
