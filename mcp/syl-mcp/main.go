// Command syl-mcp offers syl's tools to an MCP client, on stdin and stdout.
package main

import "github.com/syl-tools/syl/mcp/internal/serve"

func main() { serve.Main("syl-mcp", "") }
