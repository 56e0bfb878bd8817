//go:build !linux

package prompt

import (
	"errors"
	"os"
)

func claim(*os.File) error { return nil }

func hide(*os.File) (restore func(), err error) { return nil, errors.ErrUnsupported }
