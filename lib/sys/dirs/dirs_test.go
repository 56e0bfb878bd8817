package dirs

import (
	"os"
	"strings"
	"testing"
)

func TestRuntimeDirIgnoresXDG(t *testing.T) {
	t.Setenv("SYL_RUNTIME_DIR", "")
	t.Setenv("XDG_RUNTIME_DIR", "/elsewhere")
	if dir := Runtime(); !strings.HasPrefix(dir, "/run/user/") && !strings.HasPrefix(dir, "/tmp/syl-") {
		t.Error(dir)
	}
}

func TestAnotherUsersFolderIsRefused(t *testing.T) {
	dir := "/usr"
	if os.Getuid() == 0 {
		dir = t.TempDir()
		if err := os.Chown(dir, 65534, 65534); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Private(dir, "s"); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Error(err)
	}
}
