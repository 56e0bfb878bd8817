package product_test

import (
	"strings"
	"testing"
)

func TestSystemdAcceptsTheMachinesFiles(t *testing.T) {
	b := installed(t)
	b.Env = append(b.Env, "machine="+prefix()+"/share/syl/machine")
	if r := b.Shell("systemd-analyze verify --man=no --recursive-errors=no $machine/*.service $machine/*.mount"); r.Exit != 0 || strings.Contains(r.Stderr, "syl") {
		t.Errorf("%s%s", r.Stdout, r.Stderr)
	}
	// With --help, a command line is checked but not run.
	if r := b.Shell(`sed -n 's/^ExecStart=\(.*\)/\1 --help/p' $machine/*.service | sh -e`); r.Exit != 0 || !strings.Contains(r.Stdout, "--port") {
		t.Errorf("%s%s", r.Stdout, r.Stderr)
	}
	r := b.Shell("mkdir -p root/etc && systemd-sysusers --dry-run --root root $machine/sysusers.conf")
	if r.Exit != 0 || !strings.Contains(r.Stderr, "Creating user 'syl-work'") {
		t.Errorf("%s%s", r.Stdout, r.Stderr)
	}
}

func TestTheMachinesPolicyRunsNothingOfAModelsAsTheServiceUser(t *testing.T) {
	b := installed(t)
	b.Write(b.ConfigDir+"/policy.toml", read(t, prefix()+"/share/syl/machine/policy.toml"))
	for _, line := range []string{"syl-run -- true", "syl-tmux open -- sh", "syl-file read notes", "syl-desktop start"} {
		words := strings.Fields(line)
		b.Want("failed/denied", words[0], append([]string{"--caller", "agent", "--yes"}, words[1:]...)...)
	}
	if r := b.Must("syl-doctor", "--caller", "agent"); r.Get(`findings.#(name=="guards").verdict`).Str != "ready" {
		t.Error(r.Text)
	}
}
