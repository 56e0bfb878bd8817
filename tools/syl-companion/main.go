// Command syl-companion is syl-agent on one SSH host: syl-companion HOST "task".
package main

import (
	"os"

	"github.com/syl-tools/syl/tools/internal/agent"
)

func main() { os.Exit(agent.Main(agent.Companion, os.Args[1:])) }
