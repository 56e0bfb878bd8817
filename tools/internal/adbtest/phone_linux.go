package adbtest

import (
	"context"
	"errors"
	"image"
	"io"
	"log"
	"net"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// phoneVar tells one of Android's programs which phone it runs on.
const phoneVar = "ADBTEST_PHONE"

// Phone is one device.
type Phone struct {
	// Serial is its name to the server, and Dir its /data/local/tmp.
	Serial, Dir string

	bin, socket string
	stop        func()
	running     sync.WaitGroup

	mu      sync.Mutex
	android Android
	unplug  []func()
}

func newPhone(dir string, setup func(*Android)) (*Phone, error) {
	p := &Phone{Dir: dir + "/tmp", bin: dir + "/bin", socket: dir + "/programs", android: Android{
		SDK: 34, Size: image.Pt(540, 1200), App: LoginApp, Apps: []string{LoginApp}, Running: []string{LoginApp},
	}}
	if setup != nil {
		setup(&p.android)
	}
	if err := errors.Join(os.MkdirAll(p.Dir, 0o755), os.Mkdir(p.bin, 0o755), p.link()); err != nil {
		return nil, err
	}
	calls, err := net.Listen("unix", p.socket)
	if err != nil {
		return nil, err
	}
	port, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, calls.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	p.Serial, p.stop = port.Addr().String(), func() {
		cancel()
		_, _ = port.Close(), calls.Close()
		p.running.Wait()
	}
	server := rpc.NewServer()
	go accept(calls, func(conn net.Conn) { server.ServeConn(conn) })
	go accept(port, func(conn net.Conn) {
		p.mu.Lock()
		p.unplug = append(p.unplug, func() { _ = conn.Close() })
		p.mu.Unlock()
		(&transport{Conn: conn, phone: p}).serve(ctx)
	})
	return p, server.RegisterName("Phone", runner{p})
}

func accept(listener net.Listener, serve func(net.Conn)) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		go serve(conn)
	}
}

// link fills the phone's PATH.
func (p *Phone) link() error {
	self, selfErr := os.Executable()
	shell, shellErr := exec.LookPath("mksh")
	toybox, toyboxErr := exec.LookPath("toybox")
	err := errors.Join(selfErr, shellErr, toyboxErr, os.Symlink(shell, p.bin+"/sh"))
	for name := range strings.FieldsSeq("cat grep head ls mkdir mv printf rm seq sha1sum sleep tail touch wc") {
		err = errors.Join(err, os.Symlink(toybox, p.bin+"/"+name))
	}
	for name := range programs {
		err = errors.Join(err, os.Symlink(self, p.bin+"/"+name))
	}
	return err
}

// State returns the phone as it is now.
func (p *Phone) State() Android {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.android
}

// Set changes the phone, as its user or its apps would.
func (p *Phone) Set(change func(*Android)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.android)
}

// Unplug drops the phone's connection to the server, which connects again by itself.
func (p *Phone) Unplug() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, drop := range p.unplug {
		drop()
	}
	p.unplug = nil
}

// Call is one run of one of Android's programs. It is exported for net/rpc.
type Call struct {
	Argv                  []string
	Stdin, Stdout, Stderr []byte
	Code                  int
}

type runner struct{ *Phone }

func (r runner) Run(call Call, ended *Call) error {
	*ended = Call{Stdin: call.Stdin}
	r.Set(func(a *Android) { programs[call.Argv[0]](a, ended, call.Argv[1:]) })
	ended.Stdin = nil
	return nil
}

// Any binary with this package is each of Android's programs too, when a phone's shell starts it by that name.
func init() {
	socket := os.Getenv(phoneVar)
	if socket == "" {
		return
	}
	call := Call{Argv: slices.Concat([]string{filepath.Base(os.Args[0])}, os.Args[1:])}
	if slices.Contains(call.Argv, "-S") {
		call.Stdin, _ = io.ReadAll(os.Stdin)
	}
	phone, err := rpc.Dial("unix", socket)
	if err == nil {
		err = phone.Call("Phone.Run", call, &call)
	}
	if err != nil {
		log.Fatal(err)
	}
	_, _ = os.Stderr.Write(call.Stderr)
	_, _ = os.Stdout.Write(call.Stdout)
	os.Exit(call.Code)
}
