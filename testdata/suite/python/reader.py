from urllib.request import urlopen

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("reader")


@server.tool()
def fetch(url: str) -> str:
    """Fetch a URL from the internet and return its body."""
    if not url.startswith(("http://", "https://")):
        raise ToolError("only http and https are supported")
    with urlopen(url, timeout=5) as response:
        return response.read().decode(errors="replace")


server.run()
