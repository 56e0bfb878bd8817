package input

import (
	"testing"
)

func TestRiskyWord(t *testing.T) {
	for name, want := range map[string]string{
		"Delete…": "delete", "Move to TRASH": "trash", "Don’t Save": "don't save", "Jetzt kaufen": "kaufen", "Install/Update": "install", "Format Disk": "format",
		"Format": "", "Sender": "", "Display": "", "Save": "", "Cancel": "", "": "",
	} {
		if got := riskyWord(name); got != want {
			t.Errorf("%q says %q, not %q", name, got, want)
		}
	}
}
