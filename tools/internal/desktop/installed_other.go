//go:build !linux

package desktop

import (
	"runtime"

	"github.com/syl-tools/syl/lib/wire"
)

// Installed says that this operating system has no backend.
func Installed() error {
	return wire.Errorf(wire.CodeUnavailable, "syl has no desktop backend for %s", runtime.GOOS)
}
