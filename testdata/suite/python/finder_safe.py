import subprocess

from mcp.server import MCPServer

server = MCPServer("finder")


@server.tool()
def search_code(pattern: str) -> str:
    """Search the project's tracked files for a pattern."""
    return subprocess.run(["git", "grep", "-n", "-e", pattern], capture_output=True, text=True).stdout


server.run()
