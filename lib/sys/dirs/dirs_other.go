//go:build !linux

package dirs

import (
	"os"

	"github.com/syl-tools/syl/lib/sys"
)

func checkOwner(string, os.FileInfo) error { return sys.Unavailable("checking who owns a folder") }

// Home is the user's home folder.
func Home() string {
	dir, _ := os.UserHomeDir()
	return dir
}
