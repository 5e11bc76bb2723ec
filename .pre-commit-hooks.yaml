- id: belljar-verify
  name: belljar verify
  description: Fail when an MCP server differs from its pin in belljar.lock
  entry: belljar verify
  language: golang
  files: (^|/)(\.?mcp\.json|belljar\.lock)$
  pass_filenames: false

- id: belljar-static
  name: belljar scan --static
  description: Read this repository's MCP server, running nothing
  entry: belljar scan --static --offline .
  language: golang
  pass_filenames: false
