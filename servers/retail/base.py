"""The server that the modules of this package add their tools to."""

from workfloor.policies.retail.policy import POLICY
from workfloor.servers.service.common import add_common_tools
from workfloor.servers.service.prompt import PROMPT
from workfloor.servers.tool import Server
from workfloor.shared_state.retail import tables as t

server = Server("retail", t.ALL, POLICY, people=t.board.staff, prompt=PROMPT)
add_common_tools(server, t.board)
