package main

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed tasks
var taskFiles embed.FS

// task is a txtar file named SURFACE-NAME. Its comment is what the agent is told, with {{param:url}} for the
// address of its site and {{param:out}} for $OUT. Its files are the workspace, apart from these, which the agent never sees:
//
//	check      a shell script, run in the workspace, that succeeds if the task was done
//	reference  a replay script that does it
//	setup      a shell script that is run first
//	app        the shell script behind SYL_NESTED_APP
//	site/…     pages; each form that one posts adds a line to $OUT/posts
//
// The scripts have $OUT, a folder outside the workspace.
type task struct {
	name, surface string
	*txtar.Archive
}

func loadTasks() (tasks []task, err error) {
	names, err := fs.Glob(taskFiles, "tasks/*.txtar")
	for _, path := range names {
		data, _ := taskFiles.ReadFile(path)
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		surface, _, _ := strings.Cut(name, "-")
		tasks = append(tasks, task{name, surface, txtar.Parse(data)})
	}
	return tasks, err
}

// stage is a task that is ready to be tried.
type stage struct {
	task
	root string
	env  []string
	site *httptest.Server
}

func (t task) prepare(env []string) (s *stage, err error) {
	s = &stage{task: t}
	if s.root, err = os.MkdirTemp("", "syleval"); err != nil {
		return nil, err
	}
	s.site = httptest.NewServer(http.HandlerFunc(s.serve))
	s.env = append(slices.Clone(env), "OUT="+s.root+"/out", "SYL_PARAM_URL="+s.site.URL, "SYL_PARAM_OUT="+s.root+"/out",
		"SYL_WORKSPACE="+s.root+"/work",
		"SYL_SSH_CONFIG="+s.root+"/out/ssh_config", fmt.Sprintf("SYL_NESTED_APP=sh -c 'OUT=%s/out . %[1]s/app'", s.root))
	// Under root, a desktop's apps run as another user.
	err = errors.Join(os.Chmod(s.root, 0o755), os.Mkdir(s.root+"/work", 0o755), os.Mkdir(s.root+"/out", 0o777), os.Chmod(s.root+"/out", 0o777))
	sshd, _ := taskFiles.ReadFile("tasks/sshd.sh")
	for _, f := range append(t.Files, txtar.File{Name: "sshd", Data: sshd}) {
		path := filepath.Join(s.root, "work", f.Name)
		if top, _, _ := strings.Cut(f.Name, "/"); slices.Contains([]string{"check", "reference", "setup", "app", "site", "sshd"}, top) {
			path = filepath.Join(s.root, f.Name)
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, f.Data, 0o644))
	}
	if err == nil && t.surface == "ssh" {
		err = s.script("sshd")
	}
	if _, missing := os.Stat(s.root + "/setup"); err == nil && missing == nil {
		err = s.script("setup")
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *stage) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		http.FileServer(http.Dir(s.root+"/site")).ServeHTTP(w, r)
		return
	}
	body, _ := io.ReadAll(io.LimitReader(r.Body, 1<<20))
	posts, err := os.OpenFile(s.root+"/out/posts", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		_, err = fmt.Fprintf(posts, "%s %s\n", r.URL.Path, body)
		err = errors.Join(err, posts.Close())
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = io.WriteString(w, "<!doctype html><title>Received</title><h1>Received</h1>")
}

func (s *stage) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = s.root+"/work", s.env
	return cmd
}

func (s *stage) script(name string) error {
	if out, err := s.command("sh", "-e", s.root+"/"+name).CombinedOutput(); err != nil {
		return fmt.Errorf("%s of %s: %w: %s", name, s.name, err, out)
	}
	return nil
}

// flags put the agent on the task's surface.
func (s *stage) flags() []string {
	where := map[string][]string{"browser": {"--target", "browser"}, "desktop": {"--target", "nested"}, "ssh": {"--host", "server", "--write"}}[s.surface]
	if where == nil {
		where = []string{"--target", "terminal"}
	}
	return append([]string{"--json", "--yes"}, where...)
}

func (s *stage) words() string {
	return strings.NewReplacer("{{param:url}}", s.site.URL, "{{param:out}}", s.root+"/out").Replace(strings.TrimSpace(string(s.Comment)))
}

func (s *stage) close() error {
	s.site.Close()
	return os.RemoveAll(s.root)
}
