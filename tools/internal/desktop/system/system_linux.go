package system

import (
	"github.com/syl-tools/syl/tools/internal/desktop/backend"
	"github.com/syl-tools/syl/tools/internal/desktop/linux"
)

// Native is the desktops of this machine.
var Native backend.System = linux.System{}

// RunHelper runs this process as a helper of a backend, if its arguments say so, and reports whether it did.
func RunHelper(args []string) bool { return linux.RunCrashCleaner(args) }
