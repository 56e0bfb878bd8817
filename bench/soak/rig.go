package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/bench/internal/measure"
)

// rig has a session on every surface.
type rig struct {
	*measure.Bench
	surfaces []*surface
	closers  []func()
}

func (r *rig) open() error {
	for _, open := range []func() error{r.command, r.terminal, r.browser, r.desktop, r.ssh, r.android, r.vm} {
		if err := open(); err != nil {
			return err
		}
	}
	return nil
}

func (r *rig) close() {
	for _, end := range slices.Backward(r.closers) {
		end()
	}
}

// start starts a program until the rig is closed, and sends it requests.
func (r *rig) start(argv []string, requests ...string) (*measure.Stream, error) {
	stream, err := measure.Start(argv[0], argv[1:]...)
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, func() { _ = stream.Close() })
	return stream, do(stream, requests...)()
}

func do(stream *measure.Stream, requests ...string) func() error {
	return func() (err error) {
		for i := 0; i < len(requests) && err == nil; i++ {
			_, err = stream.Do(requests[i])
		}
		return err
	}
}

// numbered makes actions from a request with N for their number. The result must show =N=.
func numbered(stream *measure.Stream, request string) func(int) error {
	return func(n int) error {
		result, err := stream.Do(strings.ReplaceAll(request, "=N=", fmt.Sprintf("=%d=", n)))
		if shown := result.Text + string(result.Fields); err == nil && !strings.Contains(shown, fmt.Sprintf("=%d=", n)) {
			return fmt.Errorf("the result lacks its number: %s", shown)
		}
		return err
	}
}

// add keeps a surface whose stream has started.
func (r *rig) add(name string, stream *measure.Stream, act func(int) error, endless string, recovery ...string) {
	r.surfaces = append(r.surfaces, &surface{name, stream, act, endless, do(stream, recovery...)})
}

func (r *rig) command() error {
	s, err := r.start([]string{"syl-run"})
	r.add("command", s, numbered(s, `{"argv":["echo","=N="]}`), `{"argv":["sleep","20"]}`)
	return err
}

func (r *rig) terminal() error {
	s, err := r.start([]string{"syl-tmux"}, `{"op":"open","argv":["cat"]}`)
	r.add("terminal", s, numbered(s, `{"op":"send","text":"=N=\n","until":"=N="}`), `{"op":"send","text":"\n","until":"never"}`, `{"op":"capture"}`)
	return err
}

func (r *rig) browser() error {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!doctype html><input aria-label=Word oninput="said.innerHTML = '<button>' + value + '</button>'"><p id=said>`)
	}))
	r.closers = append(r.closers, site.Close)
	s, err := r.start([]string{"syl-browse"}, `{"op":"open","url":"`+site.URL+`"}`)
	if err != nil {
		return err
	}
	found, err := s.Do(`{"op":"find","role":"textbox"}`)
	ref := gjson.GetBytes(found.Fields, "ref").Raw
	r.add("browser", s, numbered(s, `{"op":"fill","ref":`+ref+`,"value":"=N=","until":"=N="}`), `{"op":"click","ref":`+ref+`,"until":"never"}`, `{"op":"snapshot"}`)
	return err
}

func (r *rig) desktop() error {
	if _, err := r.start([]string{"syl-desktop"}, `{"op":"start","size":"800x500"}`, `{"op":"launch","argv":["zenity","--entry"]}`); err != nil {
		return err
	}
	ground, err := r.start([]string{"syl-ground"})
	if err != nil {
		return err
	}
	found, err := ground.Do(`{"op":"find","role":"text"}`)
	if err != nil {
		return err
	}
	s, err := r.start([]string{"syl-input"})
	look := do(ground, `{"op":"see"}`)
	r.surfaces = append(r.surfaces, &surface{"desktop", s, func(n int) error {
		if _, err := s.Do(`{"op":"key","keys":["ctrl+a"],"settle":"0s"}`); err != nil {
			return err
		}
		if _, err := s.Do(fmt.Sprintf(`{"op":"type","text":"=%d=","until":"=%[1]d="}`, n)); err != nil {
			return err
		}
		return numbered(ground, `{"op":"read","ref":`+gjson.GetBytes(found.Fields, "ref").Raw+`}`)(n)
	}, `{"op":"hold","keys":"Right","duration":"20s"}`, look})
	return err
}

func (r *rig) ssh() error {
	stop, err := measure.SSHD(r.Dir)
	if err != nil {
		return err
	}
	r.closers = append(r.closers, stop)
	if err := os.Setenv("SYL_SSH_CONFIG", r.Dir+"/ssh_config"); err != nil {
		return err
	}
	s, err := r.start([]string{"syl-ssh", "--yes"})
	r.add("ssh", s, numbered(s, `{"op":"run","host":"bench","command":"echo =N= | tee ~/last"}`),
		`{"op":"run","host":"bench","command":"touch ~/last; sleep 3"}`, `{"op":"reconcile","host":"bench"}`)
	return err
}

// serve builds and starts one of the tests' rigs, and returns the line that says where it is.
func (r *rig) serve(name string) (string, error) {
	if _, err := measure.Run("go", "build", "-trimpath", "-o", r.Dir+"/"+name, "./tools/internal/"+name+"/serve"); err != nil {
		return "", err
	}
	server, err := r.start([]string{r.Dir + "/" + name})
	if err != nil {
		return "", err
	}
	line, err := server.Out.ReadString('\n')
	return strings.TrimSpace(line), errors.Join(err, os.Setenv("SYL_ALLOW_VM", "1"), os.Setenv("SYL_ALLOW_GUEST_EXEC", "1"))
}

func (r *rig) android() error {
	socket, err := r.serve("adbtest")
	if err = errors.Join(err, os.Setenv("ADB_SERVER_SOCKET", socket), os.Unsetenv("ANDROID_SERIAL")); err != nil {
		return err
	}
	s, err := r.start([]string{"syl-adb", "--yes"}, `{"op":"connect"}`)
	r.add("android", s, numbered(s, `{"op":"shell","command":"echo =N="}`), `{"op":"shell","command":"sleep 3; sync"}`, `{"op":"reconcile"}`)
	return err
}

func (r *rig) vm() error {
	var guest struct{ QMP, QGA string }
	where, err := r.serve("guesttest")
	if err = errors.Join(err, json.Unmarshal([]byte(where), &guest)); err != nil {
		return err
	}
	s, err := r.start([]string{"syl-qmp", "--yes"}, fmt.Sprintf(`{"op":"attach","qmp":%q,"qga":%q}`, guest.QMP, guest.QGA))
	r.add("vm", s, numbered(s, `{"op":"exec","command":"echo =N="}`), `{"op":"exec","command":"sleep 3; sync"}`, `{"op":"reconcile"}`)
	return err
}
