import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("shelf")
ROOT: Path = Path(sys.argv[1]).resolve()


@server.tool()
def read_file(path: str) -> str:
    """Read a file. Only works within the allowed directory."""
    real = (ROOT / path).resolve()
    if not real.is_relative_to(ROOT):
        raise ToolError(f"access denied: {path}")
    return real.read_text()


server.run()
