package policy

import (
	"os"
	"path/filepath"
	"testing"
)

func TestARuleMayNameTheBinary(t *testing.T) {
	for op, want := range map[string]Decision{
		"syl-tmux": Deny, "Syl-tmux.wait-for": Deny, "!syl-run": Deny, "!syl-tmux": None, "syl-tmux.send": None,
	} {
		p, err := parse("policy.toml", "[[rule]]\ndecision = 'deny'\nop = '"+op+"'")
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Decide(Query{Ops: []string{"tmux.wait_for", "wait_for", "tui_wait_for"}}).Decision; got != want {
			t.Errorf("%s: %v, want %v", op, got, want)
		}
	}
}

func TestABrokenLinkIsNotAnEmptyPolicy(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("moved", filepath.Join(dir, "policy.toml")); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir); err == nil {
		t.Error("every rule was dropped without a word")
	}
}
