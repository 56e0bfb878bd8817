package main_test

import (
	"os"
	"strings"
	"testing"
)

func TestTheAgentsEditorCannotOpenSylsFilesUnasked(t *testing.T) {
	t.Parallel()
	d := start(t)
	agent, secret := d.Stream("syl-desktop", "--caller", "agent"), d.Write(d.ConfigDir+"/env", "NOTE=canary\n")
	if os.Geteuid() != 0 {
		if asked := deny(t, agent, `{"op":"launch","app":"editor"}`); !strings.Contains(asked, "outside the sandbox") {
			t.Errorf("asked %s", asked)
		}
		return
	}
	agent.Must(`{"op":"launch","app":"editor"}`)
	says(t, d.sh("failed/exit_status", "syl-desktop launch -- cat %s", secret), "Permission denied")
}
