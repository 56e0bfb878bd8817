//go:build !linux

package tooltest

import (
	"os"
	"os/exec"
)

func withoutTerminal(*exec.Cmd) {}

func writeExecutable(path, content string) error { return os.WriteFile(path, []byte(content), 0o700) }
