package atomicfile

import (
	"io/fs"
	"os"
)

// keepOwner has no user or group id to keep on Windows, where a new file takes its folder's access list.
func keepOwner(*os.File, fs.FileInfo) {}
