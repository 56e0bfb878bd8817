package keys_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

func TestEverySurfacesSpellingIsRead(t *testing.T) {
	for want, spellings := range map[string][]string{
		"control c":             {"ctrl+c", "Control+c", "C-c", "c-c", "^c", "ctrl-c", " CTRL + c "},
		"meta x":                {"M-x", "meta+x"},
		"control shift arrowup": {"ctrl+shift+Up", "C-S-Up", "Control+Shift+ArrowUp", "Control_L+Shift_L+up"},
		"shift tab":             {"BTab", "shift+Tab", "S-Tab"},
		"pagedown":              {"PageDown", "page_down", "Page-Down", "NPage", "Next", "PgDn"},
		"control +":             {"ctrl++", "ctrl+plus"},
		"control -":             {"C--", "ctrl+-", "ctrl+minus"},
		" ":                     {" ", "Space"},
		"a+b":                   {"a+b"},
	} {
		for _, text := range spellings {
			written := keys.Read(text)
			if got := strings.Join(append(written.Held, cmp.Or(written.Name, string(written.Char))), " "); got != want {
				t.Errorf("%q is read as %q, not %q", text, got, want)
			}
		}
	}
}

func TestAnErrorNeverRepeatsWhatMayBeAPassword(t *testing.T) {
	if _, err := keys.Parse("hunter2"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}
