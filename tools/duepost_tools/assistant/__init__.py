"""`duepost mcp`: the MCP server through which an assistant uses a stack."""
