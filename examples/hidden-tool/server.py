"""An order desk on the official Python SDK, with a common bug: it hides a tool, and still runs it."""

import os
import sys

from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import MCPServer
from mcp.types import Tool
from pydantic import AnyHttpUrl

PORT = int(sys.argv[1])
ROLES = {os.environ["MANAGER_TOKEN"]: "manager", os.environ["CLERK_TOKEN"]: "clerk"}
ORDERS = {1: "paid", 2: "shipped"}


class Tokens:
    async def verify_token(self, token: str) -> AccessToken | None:
        role = ROLES.get(token)
        return AccessToken(token=token, client_id=role, scopes=[role]) if role else None


def is_manager() -> bool:
    token = get_access_token()
    return token is not None and "manager" in token.scopes


class OrderDesk(MCPServer[None]):
    async def list_tools(self) -> list[Tool]:
        return [tool for tool in await super().list_tools() if tool.name != "refund_order" or is_manager()]


origin = AnyHttpUrl(f"http://127.0.0.1:{PORT}")
desk = OrderDesk("orders", token_verifier=Tokens(), auth=AuthSettings(issuer_url=origin, resource_server_url=origin))


@desk.tool()
def list_orders() -> dict[int, str]:
    """Lists every order with its state."""
    return ORDERS


@desk.tool()
def refund_order(order: int) -> str:
    """Pays an order back to the customer. For managers only."""
    # The bug: nothing here asks is_manager().
    if order not in ORDERS:
        raise ValueError(f"There is no order {order}. Call list_orders for the numbers.")
    ORDERS[order] = "refunded"
    return f"Order {order} is refunded."


desk.run("streamable-http", host="127.0.0.1", port=PORT)
