package keeper

import (
	"os"
	"testing"
	"time"

	"github.com/syl-tools/syl/lib/wire"
)

func TestAStalledOpenerHoldsUpOthersOnlyUntilTheirTimeout(t *testing.T) {
	dir, err := os.MkdirTemp("", "syl") // t.TempDir is too long a path for sockets
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	t.Setenv("SYL_RUNTIME_DIR", dir)
	key := Key{"terminal", "default"}
	err = withName(t.Context(), key, func() error {
		ctx, cancel := WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		began := time.Now()
		_, err := Open(ctx, key)
		if took := time.Since(began); took > 4*time.Second {
			t.Errorf("it took %s", took)
		}
		return err
	})
	if !wire.HasCode(err, wire.CodeBusy) {
		t.Errorf("the error is %v", err)
	}
}
