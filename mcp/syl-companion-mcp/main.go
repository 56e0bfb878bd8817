// Command syl-companion-mcp is syl-mcp with the ssh profile.
package main

import "github.com/syl-tools/syl/mcp/internal/serve"

func main() { serve.Main("syl-companion-mcp", "ssh") }
