package config

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/sys/dirs"
)

func TestEnvFileAsPeopleSaveIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "env")
	read := func(text string) (map[string]string, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return readEnv(path)
	}
	for _, text := range []string{
		"SYL_MODEL=m\nKEY=a b\n", "\ufeffSYL_MODEL=m\r\n\r\n# note\r\nKEY=\"a b\"", "export SYL_MODEL='m'\r  key = a b # why\r",
	} {
		if got, err := read(text); err != nil || !maps.Equal(got, map[string]string{"SYL_MODEL": "m", "KEY": "a b"}) {
			t.Errorf("%q: %v %v", text, got, err)
		}
	}
	want := map[string]string{"A": "", "B": "x$Y", "C": dirs.Home() + "/work", "D": "#1"}
	if got, err := read("A=  # to come\nB='x$Y'\nC=~/work # not $HOME\nD=#1\n"); err != nil || !maps.Equal(got, want) {
		t.Errorf("%v %v", got, err)
	}
	for _, line := range []string{`KEY="canary`, "canary", "A-B=canary", "set KEY=canary", "KEY=“canary”", "KEY=$HOME/canary", `KEY="canary$1"`} {
		if _, err := read("A=1\n" + line + "\n"); err == nil || !strings.Contains(err.Error(), "env:2") || strings.Contains(err.Error(), "canary") {
			t.Errorf("%q: the error must name the line and not quote it: %v", line, err)
		}
	}
}
