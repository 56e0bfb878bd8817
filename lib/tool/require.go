package tool

import (
	"os/exec"

	"github.com/syl-tools/syl/lib/wire"
)

// Require returns an error with the hint unless a program is on the PATH.
func Require(program, hint string) error {
	if _, err := exec.LookPath(program); err != nil {
		return wire.Errorf(wire.CodeUnavailable, "%s is not installed", program).WithHint("%s", hint)
	}
	return nil
}
