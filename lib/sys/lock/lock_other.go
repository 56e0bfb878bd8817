//go:build !linux

package lock

import (
	"io"
	"os"

	"github.com/syl-tools/syl/lib/sys"
)

// OpenFile opens a private regular file.
func OpenFile(path string, flag int) (*os.File, error) { return os.OpenFile(path, flag, 0o600) }

func unavailable() error { return sys.Unavailable("locking") }

func block(*os.File, Slot) error { return unavailable() }

// Try is unavailable on this system.
func Try(*os.File, Slot) (bool, error) { return false, unavailable() }

// TryShared is unavailable on this system.
func TryShared(*os.File, Slot) (bool, error) { return false, unavailable() }

// Release is unavailable on this system.
func Release(*os.File, Slot) error { return unavailable() }

// Held is unavailable on this system.
func Held(*os.File, Slot) (bool, error) { return false, unavailable() }

// TryFile is unavailable on this system.
func TryFile(*os.File) (bool, error) { return false, unavailable() }

// Machine is unavailable on this system.
func Machine(string) (io.Closer, error) { return nil, unavailable() }
