// Package adbtest gives tests a private, real adb server, and phones that stand in for Android devices.
//
// A phone speaks adb's transport protocol, and runs commands in Android's own shell and utilities: mksh
// and toybox. Only Android's Java programs, such as input and uiautomator, are imitations. Files are the
// host's, so a test keeps to the phone's Dir.
package adbtest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// patience bounds every wait. It is long, as only a failing test uses it up.
const patience = time.Minute

// Server is an adb server that knows no devices but those added to it.
type Server struct {
	// Socket is the value of ADB_SERVER_SOCKET that reaches it.
	Socket string

	dir    string
	cmd    *exec.Cmd
	phones []*Phone
}

// Start starts a server on a loopback port, as users have theirs.
func Start() (*Server, error) {
	dir, err := os.MkdirTemp("", "adb")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir}
	if err := s.start(); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start() error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return err
	}
	defer socket.Close()
	s.Socket = "tcp:" + listener.Addr().String()
	// Handed its socket, it cannot lose the port to another process. It looks for no USB device, emulator or mDNS name.
	cmd := exec.Command("adb", "-L", "acceptfd:3", "server", "nodaemon")
	cmd.Env = []string{"HOME=" + s.dir, "TMPDIR=" + s.dir, "ADB_USB=0", "ADB_EMU=0", "ADB_MDNS=0"}
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{socket}, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.cmd = cmd
	return nil
}

// Stop ends the server and its phones.
func (s *Server) Stop() {
	if s.cmd != nil {
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
	}
	for _, p := range s.phones {
		p.stop()
	}
	_ = os.RemoveAll(s.dir)
}

// ask sends the server one request, and returns all of its answer.
func (s *Server) ask(service string) (string, error) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.Socket, "tcp:"))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	if _, err := fmt.Fprintf(conn, "%04x%s", len(service), service); err != nil {
		return "", err
	}
	answer, err := io.ReadAll(conn)
	return string(answer), err
}

// NewPhone returns a phone on the network, which the server does not know yet. Its serial is its address.
func (s *Server) NewPhone(setup func(*Android)) (*Phone, error) {
	p, err := newPhone(fmt.Sprint(s.dir, "/", len(s.phones)), setup)
	if p != nil {
		s.phones = append(s.phones, p)
	}
	return p, err
}

// NewEmulator returns a phone that the server lists as an emulator, once it is in a state such as "device".
func (s *Server) NewEmulator(state string, setup func(*Android)) (*Phone, error) {
	p, err := s.NewPhone(setup)
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(p.Serial)
	p.Serial = "emulator-" + port
	if _, err := s.ask("host:connect:emu:" + port + "," + port); err != nil {
		return nil, err
	}
	for limit := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		listing, err := s.ask("host:devices")
		if strings.Contains(listing, p.Serial+"\t"+state+"\n") {
			return p, nil
		} else if err != nil || time.Now().After(limit) {
			return nil, errors.Join(err, fmt.Errorf("%s is not %s: %s", p.Serial, state, listing))
		}
	}
}
