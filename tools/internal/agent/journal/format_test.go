package journal

import (
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
)

func TestFormatOneLosesNoField(t *testing.T) {
	tooltest.Fixture[Record](t, "../../../syl-agent/testdata/v1/tasks/every-field.ndjson")
}
