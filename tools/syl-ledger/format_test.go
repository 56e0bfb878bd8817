package main

import (
	"os"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/facts"
)

// The files in testdata/v1 are of format 1, which every later version must open.
func TestFormatOneOpens(t *testing.T) {
	tooltest.Fixture[control.Entry](t, "testdata/v1/ledger/signup.ndjson")
	tooltest.Fixture[facts.Event](t, "testdata/v1/kernel/signup.ndjson")
	tooltest.Fixture[control.Taint](t, "testdata/v1/taints/214eb7fe5fcfd566.W6YB2MPC5FJ3LQ7D")
	b := tooltest.New(t)
	if err := os.CopyFS(b.StateDir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	if r := b.Must("syl-ledger", "show", "signup"); r.Get("entries.0.[command,state,kernel.#]").Raw != `["./signup","failed",2]` || r.Get("damaged").Exists() {
		t.Error(r.Line)
	}
	// A taint is found by the name of its file.
	b.Env = append(b.Env, "SYL_SSH_CONFIG="+b.Write("ssh", "User deploy\nProxyCommand false\n"))
	b.Want("failed/tainted", "syl-ssh", "run", "--yes", "web01", "touch x")
}

func TestALaterFormatIsRefusedAndKept(t *testing.T) {
	b := tooltest.New(t)
	const later = `{"v":2,"time":1,"ends_with":"/nonexistent/session"}` + "\n"
	b.Write(b.StateDir+"/ledger/probed.ndjson", "")
	for file, command := range map[string]string{"ledger/later.ndjson": "show later", "kernel/probed.ndjson": "show probed", "taints/0.A": "taints"} {
		b.Write(b.StateDir+"/"+file, later)
		if r := b.Run("syl-ledger", strings.Fields(command)...); !strings.Contains(r.Line, file+" is of format 2") {
			t.Errorf("%s: %s", command, r.Line)
		}
	}
	b.Must("syl-ledger", "prune", "--older-than", "0s")
	if b.Read(b.StateDir+"/ledger/later.ndjson")+b.Read(b.StateDir+"/taints/0.A") != later+later {
		t.Error("a file of a later format is gone")
	}
}
