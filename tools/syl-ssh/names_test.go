package main

import (
	"fmt"
	"testing"
)

// doubt leaves a write in doubt on a server, after it has happened.
func (l *lab) doubt(s *server, fields string) {
	l.t.Helper()
	stream := l.Stream("syl-ssh", "--yes")
	stream.Send(fmt.Sprintf(`{"op":"run","host":%q,"command":"echo once >>~/record; cat ~/hold"%s}`, s.name, fields))
	l.Eventually("the write has happened", func() bool { return l.Read("home/record") != "" })
	s.cut()
	l.is(stream.Result(), "state", "indeterminate")
	l.Write("released", "")
	l.do("sh", "-c", "cat released >home/hold")
}

func TestATaintHoldsUnderEveryNameOfItsMachine(t *testing.T) {
	eachWay(t, testNames, direct, viaOpenSSH, viaBusyBox)
}

func testNames(l *lab) {
	web := l.serve("web")
	l.configure(fmt.Sprintf("Host named\nHostName localhost\nPort %d", web.port))
	l.append("known", fmt.Sprintf("[localhost]:%d %s", web.port, l.Read("host_ed25519.pub")))
	l.serve("port")
	l.serveClone("clone")
	l.do("mkfifo", "home/hold")
	l.doubt(web, "")

	l.ssh("confirmed", "shell-open", "named")
	for _, write := range [][]string{
		{"shell-run", "named", "echo again >>~/record"}, {"run", "named", "echo again >>~/record"}, {"run", "named", "--raw", "echo again >>~/record"},
		{"put", "port", "id.pub", "record"}, {"remove", "port", "record"}, {"rename", "port", "record", "moved"}, {"mkdir", "port", "made"},
	} {
		l.has(l.ssh("failed/tainted", append(write, "--yes")...).Error.Message, "the same machine as")
	}
	l.wantFile("home/record", "once\n")
	l.is(l.ssh("confirmed", "context", "named"), "in_doubt.#", "1")

	l.ssh("confirmed", "run", "--yes", "clone", "uname -n >~/cloned")
	l.wantFile("home/cloned", "clone\n")
	l.is(l.ssh("confirmed", "reconcile", "clone"), "cleared.#", "0")

	l.has(l.ssh("confirmed", "reconcile", "named").Text, "echo once")
	l.ssh("confirmed", "run", "--yes", "web", "echo again >>~/record")
	l.wantFile("home/record", "once\nagain\n")
}

func TestAHostWithoutAShellIsKnownByItsKey(t *testing.T) {
	l := newLab(t)
	const forced = "ForceCommand echo once >>~/record; cat ~/hold"
	web := l.serve("web", forced)
	l.serve("port", forced)
	l.do("mkfifo", "home/hold")
	l.doubt(web, `,"raw":true`)
	l.ssh("failed/tainted", "run", "--yes", "--raw", "port", "deploy")
	l.wantFile("home/record", "once\n")
}
