// Command syl-agent has a model do a task with syl's tools, and says whether it was done.
package main

import (
	"os"

	"github.com/syl-tools/syl/tools/internal/agent"
)

func main() { os.Exit(agent.Main("syl-agent", os.Args[1:])) }
