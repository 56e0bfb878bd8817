package replay

import (
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/agent/journal"
)

func TestFormatOneLosesNoField(t *testing.T) {
	tooltest.Fixture[struct {
		Head
		journal.Step
	}](t, "../../../syl-agent/testdata/v1/every-field.ndjson")
}
