package live

import (
	"testing"

	"github.com/syl-tools/syl/lib/wire"
)

func TestNoInputIsRelayedToThePersonsOwnDesktop(t *testing.T) {
	c := &Control{tools: &Tools{}, surface: "desktop", name: "real", handBack: func() error { return nil }}
	if err := c.Send(t.Context(), Input{Kind: "text", Text: "a"}); err == nil || wire.AsError(err).Code != wire.CodeDenied {
		t.Error(err)
	}
}
