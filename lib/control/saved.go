package control

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/syl-tools/syl/lib/sys/dirs"
)

// Files that apps left in a private desktop's home outlive it, in SESSION/START of this folder of the state folder.
const savedDir = "saved"

// SavedFolder is where the files will go that apps leave in the home of a desktop that starts now.
func SavedFolder(stateRoot, session string) string {
	return filepath.Join(stateRoot, savedDir, session, time.Now().Format("2006-01-02-150405.000"))
}

// SavedFolders lists those that hold the files of ended desktops with a name, or with any if that is empty.
func SavedFolders(session string) (folders []string) {
	top := filepath.Join(dirs.State(), savedDir)
	found, _ := fs.Glob(os.DirFS(top), "*/*")
	for _, folder := range found {
		if session == "" || filepath.Dir(folder) == session {
			folders = append(folders, filepath.Join(top, folder))
		}
	}
	return folders
}
