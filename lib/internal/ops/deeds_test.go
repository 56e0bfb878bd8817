package ops

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/internal/keeper"
)

// A run that outlives an upgrade must find the files that it wrote before.
func TestTheFilesOfDeedsKeepTheirNames(t *testing.T) {
	deeds := &NewCall(t.Context(), nil, keeper.Caller{StateDir: "/state", Run: "r"}).Deeds
	for key, plain := range map[string]bool{
		"send mail": true, "send": false, "send ": false, " mail": false, "send a mail": false, "Send mail": false,
		"send m/il": false, "send mail\n": false, "send " + strings.Repeat("a", 27): true, "send " + strings.Repeat("a", 28): false,
	} {
		want := fmt.Sprintf("/state/once/r %.16x", sha256.Sum256([]byte(key)))
		if plain {
			want = "/state/once/r " + key
		}
		if got := deeds.file(key); got != want {
			t.Errorf("%q is in %q, want %q", key, got, want)
		}
	}
}
