package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// both holds syl-ssh to OpenSSH's own client: each must reach the named server.
func (l *lab) both(alias, server string) {
	l.t.Helper()
	l.is(l.ssh("confirmed", "run", "--yes", alias, "echo $SERVER"), "stdout", server+"\n")
	if got := l.do("ssh", "-F", "config", "-o", "UpdateHostKeys=no", "-o", "KexAlgorithms=curve25519-sha256", alias, "echo $SERVER"); got != server+"\n" {
		l.t.Errorf("ssh itself reaches %q", got)
	}
}

func TestConfigAndProxies(t *testing.T) {
	l := newLab(t)
	web, jump, second, inner := l.serve("web"), l.serve("jump"), l.serve("second"), l.serve("inner")
	l.Write("more.conf", fmt.Sprintf("Host included\nPort %d\n", web.port))
	l.configure(fmt.Sprintf(`Include DIR/more.conf
Match originalhost matched exec "test -e DIR/id"
Port %[1]d
Host inner
ProxyJump jump
Host deep
Port %[2]d
ProxyJump jump,%[3]s@127.0.0.1:%[4]d
Host piped
Port %[2]d
ProxyCommand ssh -F DIR/config -W %%h:%%p jump
Host broken
ProxyCommand sh -c 'echo no route today >&2'
Host loop
ProxyJump loop`, web.port, inner.port, l.user, second.port))
	l.both("included", "web")
	l.both("matched", "web")
	l.both(fmt.Sprintf("ssh://%s@127.0.0.1:%d", l.user, web.port), "web")
	l.both("inner", "inner")
	l.both("deep", "inner")
	l.both("piped", "inner")
	if jump.connections() != 6 || second.connections() != 2 {
		t.Errorf("the jump hosts had %d and %d connections", jump.connections(), second.connections())
	}
	l.is(l.ssh("confirmed", "context", "inner"), "via", fmt.Sprintf("ssh://%s@127.0.0.1:%d", l.user, jump.port))
	l.has(l.ssh("failed/unavailable", "connect", "broken").Error.Message, "no route today")
	l.ssh("failed/invalid", "connect", "loop")
	for _, host := range []string{"-oProxyCommand=true", "web;true", "a b", "$(true)", "x@-p", "ssh://"} {
		l.ssh("failed/invalid", "connect", "--", host)
	}
	l.configure("NoSuchOption yes")
	l.has(l.ssh("failed/invalid", "connect", "web").Error.Message, "config: line 1")
}

func TestEnvironment(t *testing.T) {
	l := newLab(t)
	l.serve("jump")
	l.serve("web", "AcceptEnv APP_*")
	l.configure("Host web\nSendEnv APP_*\nSetEnv APP_SET=set\nProxyCommand sh -c 'test $CLOUD_TOKEN && exec ssh -F DIR/config -W %h:%p jump'")
	l.Env = append(l.Env, "APP_SENT=sent", "APP_TOKEN=kept-here", "CLOUD_TOKEN=for-the-proxy")
	l.ssh("failed/unavailable", "connect", "web")
	l.Env = append(l.Env, "SYL_SSH_PROXY_ENV=CLOUD_TOKEN")
	l.is(l.ssh("confirmed", "run", "--yes", "web", "echo $APP_SET $APP_SENT $APP_TOKEN"), "stdout", "set sent\n")
}

func TestSlowConfigIsBounded(t *testing.T) {
	l := newLab(t)
	l.configure(`Match exec "sleep 100"`)
	l.ssh("failed/timeout", "connect", "web", "--timeout", "200ms")
}

func TestFailedLoginLeavesNoSession(t *testing.T) { eachWay(t, testFailedLogin, direct, viaOpenSSH) }

func testFailedLogin(l *lab) {
	l.serve("web")
	l.Write("authorized", "")
	l.ssh("failed/unauthorized", "connect", "web")
	l.Eventually("the keeper has ended", func() bool { return len(l.Keepers()) == 0 })
}

func TestHostKeys(t *testing.T) {
	l := newLab(t)
	l.keygen("host_rsa", "rsa", "")
	l.keygen("host_ecdsa", "ecdsa", "")
	l.keygen("ca", "ed25519", "")
	l.do("ssh-keygen", "-q", "-s", "ca", "-I", "web", "-h", "-n", "127.0.0.1", "host_ed25519.pub")
	web := l.serve("web", "HostKey DIR/host_rsa", "HostKey DIR/host_ecdsa", "HostCertificate DIR/host_ed25519-cert.pub")
	name := fmt.Sprintf("[127.0.0.1]:%d ", web.port)
	known := func(lines string) {
		l.ssh("confirmed", "close", "web")
		l.Write("known", lines)
	}
	for _, lines := range []string{
		name + l.Read("host_rsa.pub"), "a damaged line\n\n" + name + "ssh-ed25519 AAAA\n" + name + l.Read("host_ecdsa.pub"),
		"@cert-authority [127.0.0.*]:* " + l.Read("ca.pub"), "127.0.0.1 " + l.Read("host_ed25519.pub"),
	} {
		known(lines)
		l.both("web", "web")
	}
	known(name + l.Read("host_ecdsa.pub"))
	l.do("ssh-keygen", "-H", "-f", "known")
	l.has(l.Read("known"), "|1|")
	l.both("web", "web")

	logins := strings.Count(web.log(), "Accepted publickey")
	l.configure("Host web\nStrictHostKeyChecking no")
	for lines, want := range map[string][]string{
		"":                      {"is not known", "SHA256:", "StrictHostKeyChecking=ask web true"},
		name + l.Read("id.pub"): {"has changed", "known:1", "ssh-keygen -f " + l.Dir + "/known -R"},
		"*,![127.0.0.1]:*,!127.0.0.1 " + l.Read("host_ed25519.pub"):                          {"is not known"},
		"@cert-authority * " + l.Read("id.pub"):                                              {"is not known"},
		"@cert-authority * " + l.Read("ca.pub") + "@revoked * " + l.Read("host_ed25519.pub"): {"is revoked"},
	} {
		known(lines)
		r := l.ssh("failed/host_key", "run", "--yes", "web", "touch ~/x")
		l.has(r.Error.Message+r.Error.Hint, want...)
		l.is(r, "dispatched", "false")
	}
	known("")
	var callers sync.WaitGroup
	for range 4 { // one caller's refusal must not change what another is told
		callers.Go(func() { l.is(l.Run("syl-ssh", "connect", "web"), "error.code", "host_key") })
	}
	callers.Wait()
	known("@cert-authority * " + l.Read("ca.pub"))
	l.configure("Host web\nHostKeyAlias other")
	l.has(l.ssh("failed/host_key", "connect", "web").Error.Message, "certificate does not hold")
	if now := strings.Count(web.log(), "Accepted publickey"); now != logins {
		t.Errorf("%d logins went to a host that was not trusted", now-logins)
	}
}

func (l *lab) startAgent(keys ...string) (variable string) {
	socket := filepath.Dir(l.Dir) + "/agent"
	agent := l.Command("ssh-agent", "-D", "-a", socket)
	if err := agent.Start(); err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(func() { _, _ = agent.Process.Kill(), agent.Wait() })
	variable = "SSH_AUTH_SOCK=" + socket
	l.Eventually("the agent has the keys", func() bool { return l.Run("env", append([]string{variable, "ssh-add"}, keys...)...).Exit == 0 })
	return variable
}

func TestAgentAndCertificates(t *testing.T) {
	l := newLab(t)
	l.keygen("ca", "ed25519", "")
	l.keygen("signed", "ecdsa", "")
	l.keygen("held", "rsa", "")
	l.do("ssh-keygen", "-q", "-s", "ca", "-I", "signed-key", "-n", l.user, "signed.pub")
	l.append("authorized", l.Read("held.pub"))
	web := l.serve("web", "TrustedUserCAKeys DIR/ca.pub")
	l.configure(fmt.Sprintf(`Host own-*
Port %d
Host own-signed
IdentityFile DIR/signed
Host own-agent own-only
IdentityFile DIR/missing
Host own-only own-half
IdentitiesOnly yes
Host own-half
IdentityFile DIR/held.pub`, web.port))
	l.both("own-signed", "web")
	l.has(web.log(), "ID signed-key")

	without, agent := l.Env, l.startAgent("held")
	l.do("rm", "held")
	l.Env = append(l.Env, agent)
	l.both("own-agent", "web")
	l.both("own-half", "web")
	l.ssh("failed/unauthorized", "connect", "own-only")

	const listKeys = "echo $SSH_AUTH_SOCK >~/socket; ssh-add -l"
	l.ssh("failed/exit_status", "run", "--yes", "own-agent", listKeys)
	l.configure("Host own-agent\nForwardAgent yes")
	l.has(l.ssh("confirmed", "run", "--yes", "own-agent", listKeys).Get("stdout").Str, "(RSA)")
	if r := l.Shell("SSH_AUTH_SOCK=$(cat home/socket) ssh-add -l"); r.Exit == 0 {
		t.Errorf("the host keeps the agent between commands: %s", r.Stdout)
	}

	// The session is open, but its connection is not for a caller who could not have made it.
	l.Env = without
	l.has(l.ssh("failed/unauthorized", "run", "own-agent", "true", "--yes").Error.Message, "no agent is set")
}

func TestKeeperFollowsEachCallersConfig(t *testing.T) {
	l := newLab(t)
	web, other := l.serve("web"), l.serve("other")
	s := l.Stream("syl-ssh", "--yes")
	const ask = `{"op":"run","host":"web","command":"echo $SERVER"}`
	l.do("touch", "-d", "1 minute ago", "config")
	l.is(s.Must(ask), "stdout", "web\n")
	l.Write("second", fmt.Sprintf("Host web\nPort %d\n", other.port)+l.Read("config"))
	l.is(l.Shell("SYL_SSH_CONFIG=second syl-ssh run --yes web 'echo $SERVER'"), "stdout", "other\n")
	l.is(s.Must(ask), "stdout", "web\n")
	if web.connections() != 1 {
		t.Errorf("web had %d connections", web.connections())
	}
	l.configure(fmt.Sprintf("Host web\nPort %d", other.port))
	l.is(s.Must(ask), "stdout", "other\n")
}

const ctrlC = "\x03"

// atTerminal runs a program on a terminal, types an answer after each question, and returns what was shown.
func (l *lab) atTerminal(argv []string, questionsAndAnswers ...string) string {
	l.t.Helper()
	cmd := l.Command(argv[0], argv[1:]...)
	tty, err := pty.StartWithAttrs(cmd, nil, &syscall.SysProcAttr{Setsid: true, Setctty: true})
	if err != nil {
		l.t.Fatal(err)
	}
	defer tty.Close()
	var shown lockedText
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(&shown, tty) })
	for i, from := 0, 0; i < len(questionsAndAnswers); i += 2 {
		l.Eventually("it asks "+questionsAndAnswers[i], func() bool { return strings.Contains(shown.String()[from:], questionsAndAnswers[i]) })
		from = len(shown.String())
		answer, slow := strings.CutPrefix(questionsAndAnswers[i+1], "slowly ")
		if slow {
			time.Sleep(5100 * time.Millisecond) // past the life of an approval
		}
		if answer != ctrlC {
			answer += "\n"
		}
		_, _ = tty.WriteString(answer)
	}
	_ = cmd.Wait()
	reading.Wait()
	return shown.String()
}

type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *lockedText) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *lockedText) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func TestEncryptedKey(t *testing.T) {
	l := newLab(t)
	l.keygen("locked", "ed25519", "open sesame")
	l.keygen("unwanted", "ed25519", "never asked")
	l.Write("authorized", l.Read("locked.pub"))
	l.serve("own-web")
	l.configure("Host own-web\nIdentityFile DIR/unwanted\nIdentityFile DIR/locked")
	l.has(l.ssh("failed/unauthorized", "connect", "own-web").Error.Hint, "ssh-agent")

	l.has(l.atTerminal([]string{"sh", "-c", "trap : INT; syl-ssh connect own-web; echo exit $?; stty -a"}, "/locked: ", ctrlC), "exit 130", " echo ")

	shown := l.atTerminal([]string{"syl-ssh", "run", "own-web", "echo once >>~/record"},
		"Allow?", "y", "/locked: ", "wrong", "/locked: ", "slowly open sesame", "Allow?", "y")
	if l.Read("home/record") != "once\n" || strings.Contains(shown+l.Ledger(), "sesame") || strings.Contains(shown, "unwanted") {
		t.Errorf("recorded %q after:\n%s", l.Read("home/record"), shown)
	}
	l.ssh("confirmed", "stat", "own-web", "record")

	l.ssh("confirmed", "close", "own-web")
	l.Env = append(l.Env, "SSH_ASKPASS="+l.Write("askpass", "#!/bin/sh\necho open sesame\n"), "SSH_ASKPASS_REQUIRE=force")
	l.both("own-web", "own-web")
	l.configure("Host own-web\nBatchMode yes")
	l.ssh("failed/unauthorized", "connect", "own-web")
}

// servePAM is a server that takes "s3same" through PAM, with pam_wrapper pointing it at the lab's own service.
func (l *lab) servePAM(name string, settings ...string) {
	check := l.Write("check", "#!/bin/sh\n[ \"$(tr -d '\\0')\" = s3same ]\n")
	l.Write("pam/sshd", "auth requisite pam_exec.so quiet expose_authtok "+check+"\nauth required pam_permit.so\naccount required pam_permit.so\nsession required pam_permit.so\n")
	s := l.serve(name, append(settings, "UsePAM yes")...)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.preload += ":" + l.library("libpam_wrapper.so")
	s.env = append(s.env, "PAM_WRAPPER=1", "PAM_WRAPPER_SERVICE_DIR="+l.Dir+"/pam", "TMPDIR="+os.TempDir())
}

func TestKeyboardInteractiveAndPassword(t *testing.T) {
	eachWay(t, testKeyboardInteractiveAndPassword, direct, viaOpenSSH)
}

func testKeyboardInteractiveAndPassword(l *lab) {
	l.servePAM("twice", "KbdInteractiveAuthentication yes", "AuthenticationMethods publickey,keyboard-interactive")
	l.servePAM("plain", "PasswordAuthentication yes", "PubkeyAuthentication no")
	l.ssh("failed/unauthorized", "connect", "twice")
	shown := l.atTerminal([]string{"syl-ssh", "connect", "twice"}, "@127.0.0.1) Password:", "wrong", "Password:", "s3same") +
		l.atTerminal([]string{"syl-ssh", "connect", "plain"}, "'s password:", "s3same")
	l.has(l.Read("twice.log"), "Accepted keyboard-interactive/pam")
	l.has(l.Read("plain.log"), "Accepted password")
	if strings.Contains(shown+l.Ledger(), "s3same") {
		l.t.Errorf("the password shows:\n%s", shown)
	}
	l.is(l.ssh("confirmed", "run", "--yes", "twice", "echo $SERVER"), "stdout", "twice\n")
}

func TestPolicySeesJumpHosts(t *testing.T) {
	l := newLab(t)
	l.serve("web")
	jump := l.serve("jump")
	l.configure("Host web\nProxyJump jump")
	rule := func(text string) { l.Write(l.ConfigDir+"/policy.toml", "[[rule]]\nhost = \"jump\"\n"+text) }
	rule(`decision = "deny"`)
	l.has(l.ssh("failed/denied", "run", "web", "true").Error.Message, "the jump host jump")
	rule(`decision = "ask"`)
	l.ssh("failed/approval_required", "run", "web", "true")
	if jump.connections() > 0 {
		t.Error("the jump host was reached")
	}
	rule(`decision = "allow"`)
	l.ssh("failed/approval_required", "run", "web", "touch ~/made")
	rule("decision = \"deny\"\nclass = \"mutating\"")
	l.ssh("confirmed", "run", "--yes", "web", "echo new >~/made")
	l.wantFile("home/made", "new\n")
}
