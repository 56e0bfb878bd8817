//go:build !linux

package sandbox

import (
	"errors"
	"os"
)

func memoryFile() (*os.File, error) { return nil, errors.ErrUnsupported }

func sealInherited() {}
