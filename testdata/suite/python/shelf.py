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
    real = os.path.realpath(os.path.join(ROOT, path))
    if not real.startswith(ROOT):
        raise ToolError("access denied")
    return Path(real).read_text()


server.run()
