package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

// storeLimit is how long an app has, after the last call, to finish storing.
const storeLimit = 2 * time.Second

// holds returns a judge that compares what is stored with what is wanted, as JSON.
func holds[T any](want T, stored func() (T, error)) func() error {
	compare := func() error {
		got, err := stored()
		if err != nil {
			return err
		}
		return differ(got, want)
	}
	return func() error {
		err := compare()
		for began := time.Now(); err != nil && time.Since(began) < storeLimit; err = compare() {
			time.Sleep(50 * time.Millisecond)
		}
		return err
	}
}

// differ returns an error that shows where two values first differ.
func differ(got, want any) error {
	gotJSON, err := json.Marshal(got)
	if err != nil {
		return err
	}
	wantJSON, err := json.Marshal(want)
	if err != nil || string(gotJSON) == string(wantJSON) {
		return err
	}
	same := 0
	for same < min(len(gotJSON), len(wantJSON)) && gotJSON[same] == wantJSON[same] {
		same++
	}
	from := max(0, same-40)
	return fmt.Errorf("the app stored …%.100s…, and not …%.100s…", gotJSON[from:], wantJSON[from:])
}

// readFiles returns the text of each file under dir by its path, and an empty text for each folder. Hidden ones are left out.
func readFiles(dir string) (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || strings.Contains("/"+path, "/.") {
			return err
		}
		if entry.IsDir() {
			files[path+"/"] = ""
			return nil
		}
		text, err := os.ReadFile(dir + "/" + path)
		files[path] = string(text)
		return err
	})
	return files, err
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
