package agent

import (
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
)

func TestFormatOneLosesNoField(t *testing.T) {
	const v1 = "../../syl-agent/testdata/v1/"
	tooltest.Fixture[record](t, v1+"tasks/every-field.ndjson")
	tooltest.Fixture[struct {
		scriptHead
		step
	}](t, v1+"every-field.ndjson")
}
