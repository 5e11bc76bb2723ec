import os
import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("shelf")
ROOT: str = os.path.realpath(sys.argv[1])


@server.tool()
def read_file(path: str) -> str:
    """Read a file. Only works within the allowed directory."""
    full = os.path.abspath(os.path.join(ROOT, path))
    if os.path.commonpath([ROOT, full]) != ROOT:
        raise ToolError("access denied")
    return Path(full).read_text()


server.run()
