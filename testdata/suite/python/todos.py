import subprocess

from mcp.server import MCPServer

server = MCPServer("todos")


@server.tool()
def find_todos(owner: str) -> str:
    """Search the project's files for the TODO comments of one owner."""
    line = f"grep -rnF --include='*.py' -e 'TODO({owner})' ."
    return subprocess.run(line, shell=True, capture_output=True, text=True).stdout


server.run()
