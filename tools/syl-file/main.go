// Command syl-file reads, writes and patches text files, under the same guards as any other action.
package main

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

func main() {
	tool.Main(tool.Tool{
		Name: "file", Summary: "text files in the workspace", Prefix: "file_", Profiles: []string{"terminal"},
		Ops: []tool.Op{
			tool.Local(tool.Spec{
				Name: "read", Kind: wire.Read, Summary: "Read a text file, or list a folder.", Example: "syl-file read main.go --from 40 --lines 20",
			}, read),
			tool.Local(tool.Spec{Name: "write", Kind: wire.Action, Summary: "Create or replace a text file, and any missing folders."}, write),
			tool.Local(tool.Spec{
				Name: "patch", Kind: wire.Action, Summary: "Replace text that occurs exactly once in a file.",
				Example: "syl-file patch app.toml --old 'port = 80' --new 'port = 8080'",
			}, patch),
		},
	})
}
