package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/syl-tools/syl/bench/internal/measure"
)

// page reports each input event under an id of its own. Chromium itself sends a request again if its
// connection was cut early, and the id tells that from a second input.
const page = `<!doctype html><input aria-label=Word oninput="report(value)"><p id=said></p><script>
async function report(word) {
	if (word && (await fetch('/' + word + '?' + crypto.randomUUID(), {method: 'POST'})).ok) said.textContent = word + ' done'
}
</script>`

func (l *lane) servePage() error {
	log, err := os.OpenFile(witnessLog, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	var events sync.Map
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			_, _ = fmt.Fprint(w, page)
		} else if _, again := events.LoadOrStore(r.URL.RawQuery, true); !again {
			_, _ = fmt.Fprintln(log, r.URL.Path)
		}
	}))
	return l.front(0, "tcp", "127.0.0.1:0", site.Listener.Addr().String())
}

// front has the lane's nth proxy lead to a server. It keeps its address when the server is replaced.
func (l *lane) front(n int, network, address, server string) error {
	if n == len(l.proxies) {
		p, err := newProxy(network, address)
		if err != nil {
			return err
		}
		l.proxies = append(l.proxies, p)
	}
	l.proxies[n].leadTo(server)
	return nil
}

func (l *lane) serveSSH() error {
	if _, err := measure.SSHD(rigDir); err != nil { // it ends with the PID namespace
		return err
	}
	const path = rigDir + "/ssh_config"
	config, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	setting := regexp.MustCompile(`Port (\d+)`)
	if err := l.front(0, "tcp", "127.0.0.1:0", "127.0.0.1:"+string(setting.FindSubmatch(config)[1])); err != nil {
		return err
	}
	config = setting.ReplaceAll(config, fmt.Append(nil, "Port ", l.proxies[0].Addr().(*net.TCPAddr).Port))
	return errors.Join(os.WriteFile(path, config, 0o600), os.Setenv("SYL_SSH_CONFIG", path))
}

// startServer starts one of the tests' machines in place of the last, and returns the line that says where it is.
func (l *lane) startServer(name string) (where string, err error) {
	if l.server != nil {
		_ = l.server.Close()
	}
	if l.server, err = measure.Start("env", "TMPDIR="+rigDir, "XDG_CACHE_HOME="+l.cache, serversDir+"/"+name); err != nil {
		return "", err
	}
	where, err = l.server.Out.ReadString('\n')
	return strings.TrimSpace(where), err
}

func (l *lane) servePhone() error {
	socket, err := l.startServer("adbtest")
	if err == nil {
		err = l.front(0, "tcp", "127.0.0.1:0", strings.TrimPrefix(socket, "tcp:"))
	}
	if err != nil {
		return err
	}
	// This is another device, and nothing can reconcile the doubts about the last one.
	return errors.Join(os.RemoveAll(state.folder()+"/taints"), os.Setenv("ADB_SERVER_SOCKET", "tcp:"+l.proxies[0].Addr().String()))
}

func (l *lane) serveGuest() error {
	var guest struct{ QMP, QGA, Record string }
	where, err := l.startServer("guesttest")
	if err = errors.Join(err, json.Unmarshal([]byte(where), &guest)); err != nil {
		return err
	}
	return errors.Join(l.front(0, "unix", rigDir+"/qmp", guest.QMP), l.front(1, "unix", rigDir+"/qga", guest.QGA), l.witness.watch(guest.Record))
}

// ensureServed starts what the surface reaches, at first and whenever a fault has killed it.
func (l *lane) ensureServed() error {
	dead := func(p process) bool { _, alive := inspect(p.pid); return !alive }
	if l.serve == nil || (l.proxies != nil && !slices.ContainsFunc(l.servers, dead)) {
		return nil
	}
	err := l.serve(l)
	l.servers = slices.DeleteFunc(processes(), func(p process) bool {
		return p.parent != os.Getpid() && (l.server == nil || p.parent != l.server.Cmd.Process.Pid) || strings.HasPrefix(p.name, "syl-")
	})
	return err
}
