package tool

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/syl-tools/syl/lib/internal/config"
	"github.com/syl-tools/syl/lib/wire"
)

// OncePerRun claims something that the caller's run may do only once, such as "send mail". The claim is
// on disk before it returns, so it holds across sessions and crashes. Call giveBack only on proof that
// the thing was not done.
func (c *Call) OncePerRun(what string) (giveBack func() error, err error) {
	dir, err := config.Private(c.caller.StateDir, "once")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, c.caller.Run+" "+what)
	claim, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, wire.Errorf(wire.CodeDenied, "run %s has already tried to %s, which a run may do once", c.caller.Run, what).
			WithHint("the operator starts another run by setting SYL_RUN")
	}
	if err != nil {
		return nil, err
	}
	_, err = claim.WriteString(`{"v":1}` + "\n")
	return func() error { return os.Remove(path) }, errors.Join(err, claim.Sync(), claim.Close())
}
