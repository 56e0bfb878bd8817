package proc

import (
	"errors"
	"os"
	"testing"
)

func TestAFolderIsRemovedAndItsFilesSparedWithoutItsRecord(t *testing.T) {
	runtime, saved := t.TempDir(), t.TempDir()
	t.Setenv("SYL_RUNTIME_DIR", runtime)
	f, err := TempFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(f.Spare("home", saved, nil), os.Mkdir(f.Path+"/home", 0o700), os.WriteFile(f.Path+"/home/draft", []byte("text"), 0o600),
		os.RemoveAll(runtime), f.Remove())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(f.Path); err == nil {
		t.Error("the folder is still there")
	}
	if text, err := os.ReadFile(saved + "/draft"); string(text) != "text" {
		t.Errorf("the saved file holds %q: %v", text, err)
	}
}
