package remote

import (
	"context"
	"io"
	"regexp"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/wire"
)

// shellWait is how long a host that may serve only SFTP gets to start a shell.
const shellWait = 5 * time.Second

// Machine is what tells a host from others, by whichever name it is reached. Any field may be unknown.
type Machine struct {
	// Boot is a digest of the running kernel and container. It outlasts a change of host name or address.
	Boot string `json:"boot,omitempty"`
	// Install is a digest of the host name, machine ID, host keys and network cards. It outlasts a reboot,
	// and differs between clones of one image.
	Install string `json:"install,omitempty"`
	// Key is the fingerprint of the host key that it showed.
	Key string `json:"key,omitempty"`
}

// Is reports whether two descriptions are of one machine. The host key decides only where there is nothing else.
func (m Machine) Is(other Machine) bool {
	if m.Install == "" || other.Install == "" {
		return m.Key != "" && m.Key == other.Key
	}
	return m.Install == other.Install || (m.Boot != "" && m.Boot == other.Boot)
}

// DescribeMachine is a line of sh that prints what ParseMachine reads. Any login shell passes it on in single quotes.
const DescribeMachine = `(exec 2>/dev/null; digest() { { md5sum || cksum; } | cut -d" " -f1; }; id=/proc/sys/kernel/random/boot_id; ` +
	`boot=$(test -r $id && { cat $id; readlink /proc/self/ns/uts; readlink /proc/self/ns/pid; cut -d" " -f22 /proc/1/stat; } | digest); ` +
	`install=$({ uname -n; cat /etc/machine-id /etc/ssh/ssh_host_*_key.pub /sys/class/net/e*/address /sys/class/net/wl*/address; } | digest); ` +
	`echo "[machine:$boot:$install]")`

var machineLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[machine:([0-9a-f]*):([0-9a-f]*)\]`) })

// ParseMachine finds the output of DescribeMachine in a text.
func ParseMachine(text string) (m Machine, found bool) {
	words := machineLine().FindStringSubmatch(text)
	if words == nil {
		return m, false
	}
	return Machine{Boot: words[1], Install: words[2]}, true
}

// Machine returns what is known of the host so far.
func (c *Conn) Machine() Machine {
	m := Machine{}
	if described := c.machine.Load(); described != nil {
		m = *described
	}
	m.Key = c.client.HostKey
	return m
}

// Describe has the host say which machine it is, once for the connection.
func (c *Conn) Describe(ctx context.Context) error {
	if c.machine.Load() != nil {
		return nil
	}
	var out output
	if _, err := c.Run(ctx, Command{Line: DescribeMachine}, &out, io.Discard, func() error { return nil }); err != nil {
		return err
	}
	out.mu.Lock()
	defer out.mu.Unlock()
	m, _ := ParseMachine(out.data.String())
	c.machine.Store(&m)
	return nil
}

// DescribeIfAble is Describe, except that a host without a shell is no error, and is not asked again.
func (c *Conn) DescribeIfAble(ctx context.Context) error {
	briefly, cancel := context.WithTimeout(ctx, shellWait)
	defer cancel()
	err := c.Describe(briefly)
	if err == nil || ctx.Err() != nil || wire.HasCode(err, wire.CodeConnectionLost) {
		return err
	}
	c.machine.CompareAndSwap(nil, &Machine{})
	return nil
}
