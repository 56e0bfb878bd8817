//go:build !linux

package prompt

import "os"

func claim(*os.File) error { return nil }
