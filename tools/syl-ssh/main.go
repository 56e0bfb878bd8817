// Command syl-ssh runs commands, moves files and opens tunnels on SSH hosts.
package main

import (
	"slices"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-ssh/held"
	"github.com/syl-tools/syl/tools/syl-ssh/login"
	"github.com/syl-tools/syl/tools/syl-ssh/route"
)

const transferTimeout = time.Hour

func main() {
	login.Askpass()
	tool.Main(tool.Tool{
		Name: "ssh", Summary: "commands, files and tunnels on SSH hosts", Surface: "ssh",
		Prefix: "ssh_", Profiles: []string{"ssh"}, Check: route.Available, Driver: held.New,
		Advice: "ssh_run runs what is proven read-only at once, and asks a person about the rest, so keep reads plain and apart from changes. " +
			"Never repeat an indeterminate write: check with reads, then ssh_reconcile.",
		Ops: slices.Concat([]tool.Op{
			tool.Local(tool.Spec{
				Name: "run", Kind: wire.Action, Core: true, Opens: true,
				Summary: "Run a command on an SSH host. Anything not proven read-only needs approval.",
				Example: "syl-ssh run web01 'df -h | sort -k5'\nsyl-ssh run --yes web01 'systemctl restart app'",
			}, run),
			tool.Local(tool.Spec{
				Name: "run_many", Kind: wire.Action, Opens: true, Timeout: tool.NoTimeout,
				Summary: "Run one command on several hosts, with a result for each.", Example: "syl-ssh run-many web01,web02,db01 uptime",
			}, runMany),
			tool.Local(tool.Spec{Name: "context", Kind: wire.Read, Opens: true, Summary: "Describe a host: system, account, load, programs, and writes in doubt."}, describeHost),
			tool.Local(tool.Spec{
				Name: "tail", Kind: wire.Read, Opens: true, Timeout: 2 * time.Minute,
				Summary: "Return the end of a file, and what is added to it for a while.", Example: "syl-ssh tail web01 /var/log/app.log --follow 10s",
			}, tail),
			tool.Local(tool.Spec{Name: "list", Kind: wire.Read, Opens: true, Summary: "List a folder on a host."}, list),
			tool.Local(tool.Spec{Name: "stat", Kind: wire.Read, Opens: true, Summary: "Give a remote file's type, size, mode, owner and time."}, stat),
			tool.Local(tool.Spec{Name: "read", Kind: wire.Read, Opens: true, Summary: "Return a page of a remote text file, with its secrets masked."}, read),
			tool.Local(tool.Spec{
				Name: "get", Kind: wire.Action, Harmless: true, Opens: true, Timeout: transferTimeout,
				Summary: "Copy a file from a host.", Example: "syl-ssh get web01 /etc/nginx/nginx.conf .",
			}, get),
			tool.Local(tool.Spec{
				Name: "put", Kind: wire.Action, Opens: true, Timeout: transferTimeout,
				Summary: "Copy a file to a host, atomically. Needs approval.", Example: "syl-ssh put web01 nginx.conf /etc/nginx/",
			}, put),
			tool.Local(tool.Spec{Name: "rename", Kind: wire.Action, Opens: true, Summary: "Rename a remote file. Needs approval."}, rename),
			tool.Local(tool.Spec{Name: "mkdir", Kind: wire.Action, Opens: true, Summary: "Make a remote folder and its parents. Needs approval."}, mkdir),
			tool.Local(tool.Spec{Name: "remove", Kind: wire.Action, Opens: true, Summary: "Remove a remote file or empty folder. Needs approval."}, remove),
			tool.Local(tool.Spec{
				Name: "tunnel", Kind: wire.Action, Opens: true,
				Summary: "Forward a local port to a service that the host can reach. Needs approval.", Example: "syl-ssh tunnel db01 5432 --port 15432 --owner $$",
			}, tunnel),
			tool.Local(tool.Spec{Name: "close_tunnel", Kind: wire.Control, Summary: "Close a tunnel."}, closeTunnel),
			tool.Local(tool.Spec{Name: "shell_open", Kind: wire.Action, Opens: true, Summary: "Open a shell on a host in a terminal that a person can watch and share."}, shellOpen),
			tool.Local(tool.Spec{Name: "shell_run", Kind: wire.Action, Summary: "Like run, but in the visible shell, which keeps its folder and variables."}, shellRun),
			tool.Local(tool.Spec{Name: "shell_read", Kind: wire.Read, Summary: "Return the visible shell's screen."}, shellRead),
			tool.Local(tool.Spec{Name: "shell_close", Kind: wire.Control, Summary: "End the visible shell."}, shellClose),
		}, structuredOps(), []tool.Op{
			tool.Local(tool.Spec{
				Name: "reconcile", Kind: wire.Control, Opens: true, Reconciles: true,
				Summary: "On a fresh connection, show the host's writes in doubt and allow writes again.",
			}, reconcile),
			tool.Local(tool.Spec{Name: "connect", Kind: wire.Read, Opens: true, Timeout: 5 * time.Minute, Summary: "Log in now, and hold the connection."}, connect),
			tool.Local(tool.Spec{Name: "sessions", Kind: wire.Read, Sessionless: true, Summary: "List the held connections, tunnels and shells."}, sessions),
			tool.Local(tool.Spec{Name: "hosts", Kind: wire.Read, Sessionless: true, Operator: true, Summary: "List the hosts that the ssh config names."}, hosts),
			tool.Local(tool.Spec{Name: "close", Kind: wire.Control, Summary: "End a host's connection, tunnels and visible shell."}, tool.Close[closing]),
			tool.Local(jumpSpec, jump),
		}, held.Ops()),
	})
}
