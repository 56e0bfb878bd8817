package client

import (
	"context"
	"encoding/json"
	"testing"

	"go.uber.org/goleak"

	"github.com/syl-tools/syl/lib/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAToolThatMisbehavesIsNeverBelieved(t *testing.T) {
	t.Setenv("SYL_RUNTIME_DIR", t.TempDir())
	for script, want := range map[string][2]wire.State{
		`read -r _; echo noise; echo '{"id":"9","state":"failed"}'; echo '{"id":"1","state":"confirmed"}'`: {wire.Confirmed, wire.Confirmed},
		`read -r _; echo '{"id":"1","state":"fine"}'; cat`:                                                 {wire.Failed, wire.Indeterminate},
		`read -r _; printf '{"id":"1","state":"confirmed"'`:                                                {wire.Failed, wire.Indeterminate},
		`read -r _`: {wire.Failed, wire.Indeterminate},
	} {
		for i, kind := range []wire.Kind{wire.Read, wire.Action} {
			p, err := Start("/bin/sh", []string{"-c", script}, nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := p.Do(context.Background(), kind, json.RawMessage(`{"op":"x"}`), nil); got.State != want[i] {
				t.Errorf("%s of %s: %s", kind, script, got.State)
			}
			if err := p.Close(); err != nil {
				t.Error(err)
			}
		}
	}
}
