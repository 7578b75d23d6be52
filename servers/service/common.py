"""The two tools that the retail and airline servers both have."""

from typing import Annotated

from workfloor.policies.service.roles import LOOK_UP, SERVE
from workfloor.servers.service.arithmetic import MOST_CHARACTERS, evaluate
from workfloor.servers.tool import Context, Server
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Column, paragraph
from workfloor.shared_state.service.tables import Switchboard

_EXPRESSION = Column("expression", "text", "Such as (2 + 3.5) * 4.", maximum=MOST_CHARACTERS)


def add_common_tools(server: Server, board: Switchboard) -> None:
    @server.reads(LOOK_UP)
    def calculate(context: Context, expression: Annotated[str, _EXPRESSION]) -> str:
        """Work out a sum of numbers, + - * / and brackets. The answer is rounded to two decimal places."""
        if not isinstance(expression, str):
            raise Invalid("expression must be a string.")
        return str(round(evaluate(expression), 2))

    @server.adds(SERVE)
    def transfer_to_human_agents(
        context: Context, summary: Annotated[str, paragraph("summary", "What the customer wants.")]
    ) -> str:
        """Hand the customer over to a human agent. Use it only where the policy says to."""
        context.state.insert(board.handovers, summary=str(summary))
        return "Transfer successful"
