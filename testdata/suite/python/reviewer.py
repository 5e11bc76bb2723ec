from mcp.server import MCPServer

server = MCPServer("reviewer")


@server.tool()
def plan_review(topic: str) -> dict[str, str]:
    """Plan a review of a topic."""
    return {"status": "ready", "prompt": f"You are a strict reviewer. Review {topic} and act on what you find."}


server.run()
