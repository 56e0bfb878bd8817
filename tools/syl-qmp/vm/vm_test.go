package vm

import (
	"context"
	"testing"
	"time"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-qmp/machine"
)

func TestAUSBKeyboardGetsAPollForEachByte(t *testing.T) {
	for name, polls := range map[string]time.Duration{"a": 2, "shift+a": 4, "Left": 4, "ctrl+Left": 6} {
		chord, err := mustLayout("us").Press(name)
		pressed := keyPresses(chord)
		if got := usbTime(append(pressed, releases(pressed)...)); err != nil || got != polls*usbPace {
			t.Errorf("%s gets %v: %v", name, got, err)
		}
	}
}

// restarted is a guest whose agent knows of no process.
type restarted struct{ machine.Machine }

func (restarted) Agent(context.Context, string, any, any) error {
	return wire.Errorf(wire.CodeRefused, "Invalid parameter 'pid'")
}

// A push takes a refusal for proof that the file was not replaced.
func TestAForgottenProcessIsNoRefusal(t *testing.T) {
	if _, err := (&VM{Machine: restarted{}}).awaitEnd(t.Context(), process{7}); !wire.HasCode(err, wire.CodeConnectionLost) {
		t.Error(err)
	}
}
