// Command syl-model sends one request to a model. It is the only binary with provider SDKs and keys.
package main

import (
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

func main() {
	tool.Main(tool.Tool{
		Name: "model", Summary: "one request to a model, of any provider", Default: "chat", Unguarded: true,
		Ops: []tool.Op{
			tool.Local(tool.Spec{
				Name: "chat", Kind: wire.Read, Timeout: 15 * time.Minute,
				Summary: "Send a prompt or a conversation to the model, and return its whole reply with tokens and cost.",
				Example: "syl-model 'Name three primes'\nsyl-model --image screen.png 'What does the dialog say?'",
			}, converse),
			tool.Local(tool.Spec{
				Name: "providers", Kind: wire.Read,
				Summary: "Show the provider and model in use and why, without secrets. Sends nothing to a model.",
				Example: "syl-model providers",
			}, providers),
		},
	})
}
