package sys_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestOtherSystemsFailClosed builds testdata/other with each NAME_other.go in place of the Linux files.
func TestOtherSystemsFailClosed(t *testing.T) {
	dir, replace := t.TempDir(), map[string]string{}
	linux, _ := filepath.Glob("*/*_linux.go")
	for _, path := range linux {
		replace[path] = ""
	}
	others, _ := filepath.Glob("*/*_other.go")
	for _, path := range others {
		source, err := os.ReadFile(path)
		replace[path] = filepath.Join(dir, filepath.Base(path))
		source = bytes.TrimPrefix(source, []byte("//go:build !linux\n"))
		if err := errors.Join(err, os.WriteFile(replace[path], source, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	overlay, _ := json.Marshal(struct{ Replace map[string]string }{replace})
	if err := os.WriteFile(dir+"/overlay.json", overlay, 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "run", "-trimpath", "-overlay", dir+"/overlay.json", "./testdata/other")
	cmd.Env = append(os.Environ(), "SYL_RUNTIME_DIR="+dir+"/run")
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "ok\n" {
		t.Errorf("%v\n%s", err, out)
	}
}
