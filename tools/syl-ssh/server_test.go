package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
)

const sshd = "/usr/sbin/sshd"

// lab is a Box with its own keys, ssh config and known_hosts.
type lab struct {
	*tooltest.Box
	t    *testing.T
	user string
	way  way
}

// way is what the lab's servers have, and so how syl-ssh must reach them.
type way string

const (
	direct way = "direct"
	// viaOpenSSH servers take only a cipher that x/crypto lacks.
	viaOpenSSH way = "OpenSSH"
	// viaShell servers have no SFTP, and viaBusyBox ones no programs but BusyBox's either.
	viaShell   way = "shell"
	viaBusyBox way = "BusyBox"
)

// eachWay runs a test in a lab of its own for each way.
func eachWay(t *testing.T, test func(*lab), ways ...way) {
	t.Parallel()
	for _, way := range ways {
		t.Run(string(way), func(t *testing.T) { test(newLab(t).going(way)) })
	}
}

func (l *lab) going(way way) *lab {
	switch l.way = way; way {
	case viaOpenSSH:
		l.configure("Host *\nCiphers +aes256-cbc")
	case viaBusyBox:
		l.Write("busybox/.keep", "")
		l.do("busybox", "--install", "-s", "busybox")
		l.do("rm", "busybox/stat")
		l.do("sed", "-i", "s|/bin/bash|"+l.Dir+"/busybox/sh|", "passwd")
	}
	return l
}

func newLab(t *testing.T) *lab {
	t.Parallel()
	return labIn(t, tooltest.New(t))
}

func labIn(t *testing.T, b *tooltest.Box) *lab {
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	l := &lab{b, t, me.Username, direct}
	l.keygen("id", "ed25519", "")
	l.keygen("host_ed25519", "ed25519", "")
	l.Write("authorized", l.Read("id.pub"))
	l.Write("home/.keep", "")
	// Whoever runs the tests gets bash, and a terminal without being in the group tty.
	l.Write("passwd", fmt.Sprintf("%s:*:%s:%s::%s/home:/bin/bash\nsshd:*:65533:65533::/run/sshd:/bin/false\n", me.Username, me.Uid, me.Gid, l.Dir))
	l.Write("group", fmt.Sprintf("%s:x:%s:\n", me.Username, me.Gid))
	l.configure("")
	l.Env = append(l.Env, "SYL_SSH_CONFIG="+l.Dir+"/config")
	return l
}

func (l *lab) library(name string) string {
	found, _ := filepath.Glob("/usr/lib/*/" + name)
	if len(found) == 0 {
		l.t.Fatalf("%s is not installed", name)
	}
	return found[0]
}

// do runs a program that sets the test up.
func (l *lab) do(name string, args ...string) string {
	l.t.Helper()
	r := l.Run(name, args...)
	if r.Exit != 0 {
		l.t.Fatalf("%s %q: %s%s", name, args, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

func (l *lab) keygen(name, kind, passphrase string) {
	l.do("ssh-keygen", "-q", "-a", "1", "-t", kind, "-N", passphrase, "-C", "", "-f", name)
}

func (l *lab) append(name, text string) {
	l.t.Helper()
	if err := os.WriteFile(l.Dir+"/"+name, []byte(l.Read(name)+text), 0o600); err != nil {
		l.t.Fatal(err)
	}
}

// configure puts settings ahead of the config, where they win. DIR is the lab's folder.
func (l *lab) configure(text string) {
	l.t.Helper()
	old := l.Read("config")
	if old == "" {
		old = "Host *\nHostName 127.0.0.1\nUserKnownHostsFile DIR/known\nGlobalKnownHostsFile /dev/null\nHost * !own-*\nIdentityFile DIR/id\n"
	}
	if err := os.WriteFile(l.Dir+"/config", []byte(strings.ReplaceAll(text+"\n"+old, "DIR", l.Dir)), 0o600); err != nil {
		l.t.Fatal(err)
	}
}

func (l *lab) ssh(outcome string, args ...string) tooltest.Reply {
	l.t.Helper()
	return l.Want(outcome, "syl-ssh", args...)
}

// is fails unless the fields of a result, given as path and value, are as stated.
func (l *lab) is(r tooltest.Reply, pathsAndValues ...string) {
	l.t.Helper()
	for i := 0; i < len(pathsAndValues); i += 2 {
		if got := r.Get(pathsAndValues[i]).String(); got != pathsAndValues[i+1] {
			l.t.Errorf("%s is %q, not %q, in %.2000s", pathsAndValues[i], got, pathsAndValues[i+1], r.Line)
		}
	}
}

func (l *lab) has(text string, parts ...string) {
	l.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			l.t.Errorf("%q is not in %.3000s", part, text)
		}
	}
}

// server is OpenSSH's sshd, started for each connection to a loopback port, as by inetd. Its home is the lab's.
type server struct {
	lab  *lab
	name string
	port int
	env  []string
	// preload is the libraries that give sshd accounts and PAM services of the lab's own.
	preload string

	mu       sync.Mutex
	accepted int
	running  sync.WaitGroup
	sockets  []net.Conn
}

// serve starts a server that the config and known_hosts know as name.
func (l *lab) serve(name string, settings ...string) *server {
	if os.Geteuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755)
	}
	switch l.way {
	case viaOpenSSH:
		settings = append(settings, "Ciphers aes256-cbc", "KexAlgorithms curve25519-sha256")
		fallthrough
	case direct:
		settings = append(settings, "Subsystem sftp internal-sftp -d DIR/home")
	case viaBusyBox:
		settings = append(settings, "SetEnv PATH=DIR/busybox")
	}
	l.Write(name+".conf", strings.ReplaceAll(strings.Join(append(settings,
		"HostKey DIR/host_ed25519", "AuthorizedKeysFile DIR/authorized", "StrictModes no", "UsePAM no", "PasswordAuthentication no",
		"KbdInteractiveAuthentication no", "PermitRootLogin yes", "PermitUserRC no", "PrintMotd no", "PrintLastLog no", "LogLevel VERBOSE",
		"SetEnv PATH=DIR/bin:/usr/bin:/bin SERVER="+name+"\n"), "\n"), "DIR", l.Dir))
	s := &server{lab: l, name: name, preload: l.library("libnss_wrapper.so")}
	s.env = []string{"PATH=/usr/bin:/bin", "NSS_WRAPPER_PASSWD=" + l.Dir + "/passwd", "NSS_WRAPPER_GROUP=" + l.Dir + "/group"}
	s.port = l.listen(s.start, func() {
		s.cut()
		s.running.Wait()
	})
	l.know(name, s.port)
	return s
}

// serveClone is serve for another machine with the same host key: a container with a host name of its own.
func (l *lab) serveClone(name string) *server {
	return l.serve(name, "ForceCommand /usr/bin/bwrap --dev-bind / / --unshare-user --unshare-uts --hostname "+name+` /bin/sh -c "$SSH_ORIGINAL_COMMAND"`)
}

// viaJump puts a second server in front of a host.
func (l *lab) viaJump(host string) {
	jump := l.serve("jump")
	l.configure("Host " + host + "\nProxyJump jump")
	l.t.Cleanup(func() {
		if jump.connections() == 0 {
			l.t.Error("nothing went through the jump host")
		}
	})
}

func (l *lab) know(name string, port int) {
	l.configure(fmt.Sprintf("Host %s\nPort %d", name, port))
	l.append("known", fmt.Sprintf("[127.0.0.1]:%d %s", port, l.Read("host_ed25519.pub")))
}

func (l *lab) listen(accept func(*net.TCPConn), end func()) (port int) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		l.t.Fatal(err)
	}
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for conn, err := listener.AcceptTCP(); err == nil; conn, err = listener.AcceptTCP() {
			accept(conn)
		}
	})
	l.t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		end()
	})
	return listener.Addr().(*net.TCPAddr).Port
}

func (s *server) start(conn *net.TCPConn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.accepted++
	s.sockets = append(s.sockets, conn)
	socket, err := conn.File()
	if err == nil {
		defer socket.Close()
		cmd := exec.Command(sshd, "-i", "-f", s.lab.Dir+"/"+s.name+".conf", "-E", s.lab.Dir+"/"+s.name+".log")
		cmd.Stdin, cmd.Stdout, cmd.Env = socket, socket, append([]string{"LD_PRELOAD=" + s.preload}, s.env...)
		if err = cmd.Start(); err == nil {
			s.running.Go(func() {
				_ = cmd.Wait()
				_ = conn.CloseWrite()
			})
		}
	}
	if err != nil {
		s.lab.t.Error(err)
	}
}

// cut breaks every connection.
func (s *server) cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.sockets {
		_, _, _ = conn.(*net.TCPConn).CloseRead(), conn.(*net.TCPConn).CloseWrite(), conn.Close()
	}
	s.sockets = nil
}

func (s *server) connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.accepted
}

func (s *server) log() string { return s.lab.Read(s.name + ".log") }
