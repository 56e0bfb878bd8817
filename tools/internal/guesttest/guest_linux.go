package guesttest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/digitalocean/go-qemu/qmp"
)

// patience bounds every wait. It is long, as software emulation on a busy machine is slow.
const patience = 9 * time.Minute

// OfflineSnapshot is on every guest's disk. It holds no memory, so QEMU fails to load it.
const OfflineSnapshot = "offline"

// Guest is a running guest. Its methods reach it by a monitor and an agent of their own, so a test can
// judge by them while what it tests holds the others.
type Guest struct {
	// Dir holds the guest's files. What the guest writes to /dev/ttyS1 arrives in the file Record.
	Dir, Record string
	// QMP, QGA and Serial are the sockets of a guest from Start.
	QMP, QGA, Serial string
	// URI and Domain name a guest from StartLibvirt.
	URI, Domain string

	qemu    func() (pid int)
	stop    func()
	mu      sync.Mutex
	agent   net.Conn
	replies *bufio.Reader
}

func prepare(programs []string) (*Guest, Image, error) {
	dir, err := os.MkdirTemp("", "guest")
	if err != nil {
		return nil, Image{}, err
	}
	g := &Guest{Dir: dir, Record: dir + "/record", stop: func() {}}
	image, err := Build(dir, programs...)
	if err == nil {
		_, err = output(dir, "qemu-img", "create", "-f", "qcow2", "disk", "16M")
	}
	if err == nil {
		_, err = output(dir, "qemu-img", "snapshot", "-c", OfflineSnapshot, "disk")
	}
	return g.unless(err), image, err
}

// unless returns the guest, or stops it if there is an error.
func (g *Guest) unless(err error) *Guest {
	if err != nil {
		g.Stop()
		return nil
	}
	return g
}

// Start boots a guest that has these static programs in /bin, and returns once it runs commands.
func Start(programs ...string) (*Guest, error) {
	g, image, err := prepare(programs)
	if err != nil {
		return nil, err
	}
	g.QMP, g.QGA, g.Serial = g.Dir+"/qmp", g.Dir+"/qga", g.Dir+"/serial"
	const listen = ",server=on,wait=off"
	cmd := exec.Command("qemu-system-x86_64", "-accel", "tcg", "-m", "256", "-nodefaults", "-display", "none", "-vga", "std",
		"-kernel", image.Kernel, "-initrd", image.Initrd, "-append", CommandLine, "-drive", "file=disk,format=qcow2,if=virtio",
		"-qmp", "unix:qmp"+listen, "-qmp", "unix:own-qmp"+listen, "-serial", "unix:serial"+listen, "-serial", "file:record",
		"-device", "virtio-tablet-pci", "-device", "virtio-serial-pci",
		"-chardev", "socket,id=qga,path=qga"+listen, "-device", "virtserialport,chardev=qga,name=org.qemu.guest_agent.0",
		"-chardev", "socket,id=own,path=own-qga"+listen, "-device", "virtserialport,chardev=own,name=own")
	cmd.Dir, cmd.Stderr = g.Dir, os.Stderr
	if g.stop, err = launch(cmd, &syscall.SysProcAttr{}); err == nil {
		g.qemu = func() int { return cmd.Process.Pid }
		_, err = g.Run("true")
	}
	return g.unless(err), err
}

// launch starts a program that dies with this process.
func launch(cmd *exec.Cmd, attributes *syscall.SysProcAttr) (stop func(), err error) {
	attributes.Pdeathsig, cmd.SysProcAttr = syscall.SIGKILL, attributes
	if err := cmd.Start(); err != nil {
		return func() {}, err
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}, nil
}

// Stop ends the guest and removes its files.
func (g *Guest) Stop() {
	if g.stop(); g.agent != nil {
		_ = g.agent.Close()
	}
	_ = os.RemoveAll(g.Dir)
}

// Signal sends a signal to the guest's QEMU.
func (g *Guest) Signal(signal syscall.Signal) error {
	pid := g.qemu()
	if pid <= 0 {
		return errors.New("the guest's QEMU is not running")
	}
	return syscall.Kill(pid, signal)
}

func dialWhenThere(path string) (conn net.Conn, err error) {
	for limit := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if conn, err = net.Dial("unix", path); err == nil || time.Now().After(limit) {
			return conn, err
		}
	}
}

// Monitor runs a QMP command, given as JSON, in a guest from Start, and returns the reply.
func (g *Guest) Monitor(command string) (string, error) {
	monitor, err := qmp.NewSocketMonitor("unix", g.Dir+"/own-qmp", patience)
	if err != nil {
		return "", err
	}
	defer func() { _ = monitor.Disconnect() }()
	if err := monitor.Connect(); err != nil {
		return "", err
	}
	reply, err := monitor.Run([]byte(command))
	return string(reply), err
}

// Run runs a shell command in the guest as root, and returns its stdout and stderr. An exit code other
// than 0 is an error.
func (g *Guest) Run(command string) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.greet(); err != nil {
		return "", fmt.Errorf("the guest does not answer: %w", err)
	}
	_ = g.agent.SetDeadline(time.Now().Add(patience))
	line, _ := json.Marshal("exec 2>&1; " + command)
	var job struct {
		PID, Exitcode, Signal int
		Exited                bool
		Out                   []byte `json:"out-data"`
	}
	err := g.ask(fmt.Sprintf(`{"execute":"guest-exec","arguments":{"path":"/bin/sh","arg":["-c",%s],"capture-output":true}}`, line), &job)
	for began := time.Now(); err == nil && !job.Exited; {
		time.Sleep(10*time.Millisecond + time.Since(began)/20) // each question takes the guest's one processor from the command
		err = g.ask(fmt.Sprintf(`{"execute":"guest-exec-status","arguments":{"pid":%d}}`, job.PID), &job)
	}
	if err == nil && job.Exitcode+job.Signal != 0 {
		err = fmt.Errorf("%s: exit code %d, signal %d: %s", command, job.Exitcode, job.Signal, job.Out)
	}
	return string(job.Out), err
}

// greet returns once the agent has answered the latest greeting. One that starts late loses the earlier ones.
func (g *Guest) greet() (err error) {
	for limit := time.Now().Add(patience); time.Now().Before(limit); {
		if g.agent == nil {
			if g.agent, err = dialWhenThere(g.Dir + "/own-qga"); err != nil {
				return err
			}
			g.replies = bufio.NewReader(g.agent)
		}
		id, line := time.Now().UnixMicro(), ""
		_ = g.agent.SetDeadline(time.Now().Add(2 * time.Second))
		for _, err = fmt.Fprintf(g.agent, `{"execute":"guest-sync","arguments":{"id":%d}}`+"\n", id); err == nil; {
			if line, err = g.replies.ReadString('\n'); line == fmt.Sprintf(`{"return": %d}`+"\n", id) {
				return nil
			}
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			_ = g.agent.Close()
			g.agent = nil
		}
	}
	return err
}

func (g *Guest) ask(request string, result any) error {
	if _, err := fmt.Fprintln(g.agent, request); err != nil {
		return err
	}
	line, err := g.replies.ReadBytes('\n')
	if err != nil {
		return err
	}
	var reply struct{ Return json.RawMessage }
	if json.Unmarshal(line, &reply) != nil || reply.Return == nil {
		return fmt.Errorf("the agent answered %s", line)
	}
	return json.Unmarshal(reply.Return, result)
}
