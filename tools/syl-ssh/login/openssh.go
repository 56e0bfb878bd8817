package login

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/hostcmd"
	"github.com/syl-tools/syl/tools/syl-ssh/route"
)

// maxComplaint is enough for ssh's longest, the warning of a changed host key.
const maxComplaint = 4 << 10

type closer func() error

func (end closer) Close() error { return end() }

// reachThroughOpenSSH has ssh log in as a ControlMaster, and then speaks the connection protocol through
// its socket. So all that is built on a Client works as it does on a direct connection.
func (c *Client) reachThroughOpenSSH(_ context.Context, r *route.Route, ask Ask) (*ssh.Client, error) {
	c.mu.Lock()
	c.ThroughOpenSSH = true
	c.mu.Unlock()
	folder, err := proc.TempFolder(os.TempDir())
	if err != nil {
		return nil, err
	}
	c.own(closer(folder.Remove))
	questions, err := serveQuestions(folder.Path, ask, func() { _ = c.Close() })
	if err != nil {
		return nil, err
	}
	defer questions.close()
	agent := "no"
	if r.ForwardAgent != "" {
		agent = filepath.Join(folder.Path, "agent")
		if c.AgentRequests, err = ipc.Listen(agent); err != nil {
			return nil, err
		}
		c.own(c.AgentRequests)
	}
	socket, said := filepath.Join(folder.Path, "master"), tool.NewOutput(maxComplaint)
	// The LocalCommand runs once the socket is listening, which its output tells.
	argv := commandLine(r, "-N", "-S", literal(socket), "-oControlMaster=yes", `-oForwardAgent="`+literal(agent)+`"`, "-oPermitLocalCommand=yes", "-oLocalCommand=echo")
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = r.Dir, slices.Concat(r.ProxyEnv, questions.env), said, time.Second
	master, err := c.awaitMaster(cmd)
	if err != nil {
		return nil, err
	}
	link, err := ipc.Dial(socket)
	if err != nil {
		if master.Stop(time.Second) == nil {
			<-master.Done()
		}
		text, _ := said.Text(maxComplaint)
		return nil, explainOpenSSH(r, text, questions.unanswered.Load())
	}
	c.own(link)
	// Without its name, no other process can use the connection.
	if err := os.Remove(socket); err != nil {
		return nil, err
	}
	conn, channels, requests, err := ssh.NewControlClientConn(buffer(metered{link, c}))
	if err != nil {
		return nil, wire.Errorf(wire.CodeUnavailable, "ssh reached %s, but does not share its connection: %v", r.Alias, err)
	}
	return ssh.NewClient(conn, channels, requests), nil
}

// awaitMaster starts ssh, and returns when it has logged in or given up.
func (c *Client) awaitMaster(cmd *exec.Cmd) (*proc.Child, error) {
	out, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer out.Close()
	cmd.Stdout = stdout
	master, err := proc.Start(cmd)
	_ = stdout.Close()
	if err != nil {
		return nil, wire.Errorf(wire.CodeUnavailable, "ssh did not start: %v", err)
	}
	c.own(closer(func() error { return master.Stop(100 * time.Millisecond) }))
	_, _ = io.ReadFull(out, make([]byte, 1))
	return master, nil
}

// commandLine is ssh with the user's config, less what would loosen the host key's check, forward
// anything or outlive us. It pins the endpoint, which policy has judged, should the config have changed since.
func commandLine(r *route.Route, options ...string) []string {
	options = append(options, "-T", "-l", r.User, "-p", r.Port, "-oHostName="+literal(r.Host),
		"-oStrictHostKeyChecking=yes", "-oNoHostAuthenticationForLocalhost=no", "-oUpdateHostKeys=no", "-oLogLevel=INFO",
		"-oClearAllForwardings=yes", "-oForwardX11=no", "-oTunnel=no", "-oRemoteCommand=none", "-oControlPersist=no",
		fmt.Sprint("-oConnectTimeout=", int(r.Timeout.Seconds())), fmt.Sprint("-oServerAliveInterval=", int(r.AliveEvery.Seconds())))
	if r.Forks {
		options = append(options, "-oForkAfterAuthentication=no")
	}
	if r.Jump != nil {
		// ProxyJump would start an ssh that has none of these options.
		jump := commandLine(r.Jump, "-W", r.Address(), "-S", "none", "-oForwardAgent=no", "-oPermitLocalCommand=no")
		options = append(options, "-oProxyCommand="+literal(hostcmd.Line(nil, jump)))
	}
	return r.SSH(options...)
}

// literal keeps ssh from reading tokens in a value.
func literal(value string) string { return strings.ReplaceAll(value, "%", "%%") }

// explainOpenSSH gives ssh's last words the code that a direct login would have had.
func explainOpenSSH(r *route.Route, said string, unanswered bool) error {
	lines := strings.FieldsFunc(said, func(r rune) bool { return r == '\n' || r == '\r' })
	said = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "@") }), " ")
	switch {
	case strings.Contains(said, "Host key verification failed") || strings.Contains(said, "revoked by file"):
		return wire.Errorf(codeHostKey, "ssh does not trust a host key on the way to %s: %s", r.Alias, said).
			WithHint("a person checks the fingerprint with the host's owner, then accepts it with: %s", acceptCommand(r))
	case unanswered:
		return unauthorized(r, "nobody answered the question that ssh asked", true)
	case strings.Contains(said, "Permission denied") || strings.Contains(said, "Too many authentication failures"):
		return unauthorized(r, said, false)
	case strings.Contains(said, "timed out"):
		return wire.Errorf(wire.CodeTimeout, "%s did not answer: %s", r.Alias, said)
	}
	return wire.Errorf(wire.CodeUnavailable, "ssh could not log in to %s: %s", r.Alias, said)
}
