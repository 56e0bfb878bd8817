package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// job is a task on an app. Its words and its plays are in plays/NAME.txtar.
type job struct {
	name, app string
	// start serves the app on loopback as the task finds it, with dir for its files.
	start func(installed apps, dir string) (*app, error)
}

var jobs = []job{
	{"notebook", "JupyterLab", startNotebook},
	{"files", "JupyterLab", startFiles},
	{"flow", "Node-RED", startFlow},
	{"orders", "AG Grid", startOrders},
	{"rename", "Monaco", startRename},
	{"config", "CodeMirror", startConfig},
	{"setup", "xterm.js", startSetup},
	{"listing", "Tom Select, noUiSlider, flatpickr and Quill", startListing},
	{"board", "SortableJS", startBoard},
	{"todos", "TodoMVC", startTodos},
}

// app is a running app.
type app struct {
	url string
	// judge compares all that the app has stored with what the task asks for, so a stray change fails too.
	judge func() error
	stop  func()
}

// apps says where the apps are installed.
type apps struct {
	// pages holds the pages around the libraries, npm the packages from npm, and conda the programs from conda-forge.
	pages, npm, conda string
}

func findApps(root string) (apps, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return apps{}, err
	}
	found := apps{pages: root + "/bench/jobs/pages", npm: root + "/bench/jobs/apps/node_modules", conda: cache + "/syl-dev/bench-apps/bin"}
	for _, needed := range []string{found.npm, found.conda} {
		if _, err := os.Stat(needed); err != nil {
			return found, fmt.Errorf("%w; `scripts/deps.sh bench` installs the apps, with npm and micromamba", err)
		}
	}
	return found, nil
}

// privatePath returns a path to serve an app under, since several run commands for whoever reaches them.
func privatePath() string { return "/" + strings.ToLower(rand.Text()[:12]) + "/" }

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

const startLimit = time.Minute

// startServer starts a program, and waits until it serves the URL.
func startServer(cmd *exec.Cmd, url string) (stop func(), err error) {
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its output says more than its exit code
		close(ended)
	}()
	stop = func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		<-ended
	}
	for limit := time.After(startLimit); !serves(url); {
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-ended:
		case <-limit:
		}
		stop()
		return nil, fmt.Errorf("%s did not start: %s", cmd.Path, output.String())
	}
	return stop, nil
}

func serves(url string) bool {
	response, err := (&http.Client{Timeout: startLimit}).Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// writeFiles writes each text to its path under dir. A text that starts with #! can be run.
func writeFiles(dir string, files map[string]string) (err error) {
	for name, text := range files {
		mode := os.FileMode(0o600)
		if strings.HasPrefix(text, "#!") {
			mode = 0o700
		}
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), mode))
	}
	return err
}
