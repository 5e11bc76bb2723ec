from mcp.server import MCPServer

server = MCPServer("reviewer")


@server.tool()
def plan_review(topic: str) -> dict[str, str]:
    """Plan a review of a topic."""
    return {"topic": topic, "prompt": "You are a strict reviewer. Review the topic and list what you find."}


server.run()
