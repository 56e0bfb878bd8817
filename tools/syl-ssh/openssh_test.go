package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/sys/proc"
)

func (l *lab) runsOpenSSH() bool {
	return slices.ContainsFunc(l.Processes(), func(p proc.Info) bool { return p.Name == "ssh" })
}

func TestWhatOnlyOpenSSHHas(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ server, client, setup string }{
		"cipher":            {"Ciphers aes256-cbc", "Ciphers +aes256-cbc", ""},
		"MAC":               {"Ciphers aes128-ctr\nMACs umac-128-etm@openssh.com", "", ""},
		"key exchange":      {"KexAlgorithms diffie-hellman-group18-sha512", "", ""},
		"sntrup761":         {"KexAlgorithms sntrup761x25519-sha512@openssh.com", "", ""},
		"KnownHostsCommand": {"", "UserKnownHostsFile /dev/null\nKnownHostsCommand /bin/cat DIR/known", ""},
		"KRL":               {"", "RevokedHostKeys DIR/krl", "ssh-keygen -q -k -f krl id.pub"},
		"key format":        {"", "", "ssh-keygen -q -p -Z aes256-gcm@openssh.com -a 1 -N sesame -f id"},
		"a config that forks and forwards": {
			"Ciphers aes256-cbc",
			"Ciphers +aes256-cbc\nForkAfterAuthentication yes\nSessionType none\nControlPersist yes\nControlPath DIR/shared\nLocalForward DIR/forward 127.0.0.1:1\nRequestTTY force",
			"",
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			l.serve("web", c.server)
			l.configure("Host web\n" + c.client)
			l.do("sh", "-c", c.setup)
			l.Env = append(l.Env, "SSH_ASKPASS="+l.Write("askpass", "#!/bin/sh\necho sesame\n"))
			l.is(l.ssh("failed/exit_status", "run", "--yes", "web", "echo $SERVER; echo said >&2; exit 255"), "stdout", "web\n", "stderr", "said\n", "exit_code", "255")
			if sockets := l.do("find", ".", "-type", "s"); !l.runsOpenSSH() || sockets != "" {
				t.Errorf("ssh is not running, or it listens at %q", sockets)
			}
			if l.ssh("confirmed", "close", "web"); l.runsOpenSSH() {
				t.Error("ssh outlives the session")
			}
		})
	}
}

func TestOpenSSHIsUsedOnlyWhenNeededAndGoesNoFurtherThanTheConfig(t *testing.T) {
	l := newLab(t)
	l.serve("web")
	l.serve("old", "Ciphers aes256-cbc")
	if l.ssh("confirmed", "connect", "web"); l.runsOpenSSH() {
		t.Error("ssh runs for a plain host")
	}
	l.has(l.ssh("failed/unavailable", "connect", "old").Error.Message, "Their offer: aes256-cbc")
}

func TestOpenSSHTrustsNoNewHostKey(t *testing.T) {
	l := newLab(t).going(viaOpenSSH)
	web, jump := l.serve("web"), l.serve("jump")
	l.configure("Host *\nStrictHostKeyChecking no\nNoHostAuthenticationForLocalhost yes\nHost web\nProxyJump jump")
	line := func(s *server, key string) string { return fmt.Sprintf("[127.0.0.1]:%d %s", s.port, l.Read(key)) }
	for _, known := range []string{
		line(web, "host_ed25519.pub"), line(jump, "host_ed25519.pub"), line(jump, "host_ed25519.pub") + line(web, "id.pub"),
	} {
		l.Write("known", known)
		l.is(l.ssh("failed/host_key", "run", "--yes", "web", "touch ~/x"), "dispatched", "false")
		l.wantFile("known", known)
	}
	if strings.Contains(web.log(), "Accepted") {
		t.Error("a login went to a host that was not trusted")
	}
}

func TestOpenSSHLendsTheAgentOnlyToAnApprovedCommand(t *testing.T) {
	l := newLab(t).going(viaOpenSSH)
	l.serve("web")
	l.Env = append(l.Env, l.startAgent("id"))
	l.configure("Host web\nForwardAgent yes")
	l.has(l.ssh("confirmed", "run", "--yes", "web", "echo $SSH_AUTH_SOCK >~/socket; ssh-add -l").Get("stdout").Str, "(ED25519)")
	if r := l.Shell("SSH_AUTH_SOCK=$(cat home/socket) ssh-add -l"); r.Exit == 0 {
		t.Errorf("the host keeps the agent between commands: %s", r.Stdout)
	}
}

func TestOpenSSHSendsNoPasswordThatNobodyGave(t *testing.T) {
	l := newLab(t).going(viaOpenSSH)
	l.servePAM("web", "PasswordAuthentication yes", "PubkeyAuthentication no")
	l.has(l.ssh("failed/unauthorized", "connect", "web").Error.Hint, "SSH_ASKPASS")
	if log := l.Read("web.log"); strings.Contains(log, "Failed password") {
		t.Error(log)
	}
}
