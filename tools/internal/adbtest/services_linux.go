package adbtest

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func (s *stream) serve(service string) {
	defer s.end()
	s.service = service
	options, command, _ := strings.Cut(service, ":")
	shell := strings.HasPrefix(options, "shell,v2")
	if (!shell && options != "sync") || s.cut(Asked) {
		s.send("CLSE", 0, s.theirs, nil)
		return
	}
	s.send("OKAY", s.ours, s.theirs, nil)
	defer s.send("CLSE", s.ours, s.theirs, nil)
	switch {
	case s.cut(Accepted):
	case shell:
		s.shell(command)
	default:
		s.files()
	}
}

// channel is one kind of packet of the shell protocol: 1 is stdout, 2 stderr and 3 the exit code.
type channel struct {
	*stream
	kind byte
}

func (c channel) Write(p []byte) (int, error) {
	c.write(append(binary.LittleEndian.AppendUint32([]byte{c.kind}, uint32(len(p))), p...))
	return len(p), nil
}

func (s *stream) shell(command string) {
	cmd := exec.CommandContext(s.ctx, s.phone.bin+"/sh", "-c", command)
	cmd.Dir, cmd.Env = s.phone.Dir, []string{"PATH=" + s.phone.bin, "TMPDIR=" + s.phone.Dir, "HOME=" + s.phone.Dir, phoneVar + "=" + s.phone.socket}
	cmd.Stdout, cmd.Stderr = channel{s, 1}, channel{s, 2}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	ended := make(chan struct{})
	defer close(ended)
	cmd.Cancel = func() error {
		go hangUp(cmd.Process.Pid, ended)
		return nil
	}
	stdin, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return
	}
	go func() {
		defer stdin.Close()
		for header := make([]byte, 5); ; {
			if _, err := io.ReadFull(s, header); err != nil || header[0] != 0 {
				return
			}
			if _, err := io.CopyN(stdin, s, int64(binary.LittleEndian.Uint32(header[1:]))); err != nil {
				return
			}
		}
	}()
	_ = cmd.Wait() // the state says it all
	code := cmd.ProcessState.ExitCode()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		code = 128 + int(status.Signal())
	}
	if !s.cut(Finished) {
		_, _ = channel{s, 3}.Write([]byte{byte(code)})
	}
}

// hangUp signals a process group until it has ended: a shell that catches the signal between two commands
// still starts the second.
func hangUp(group int, ended <-chan struct{}) {
	for {
		_ = syscall.Kill(-group, syscall.SIGHUP)
		select {
		case <-ended:
			return
		case <-time.After(time.Second):
		}
	}
}

func (s *stream) record(kind string, data []byte) {
	s.write(append(binary.LittleEndian.AppendUint32([]byte(kind), uint32(len(data))), data...))
}

func (s *stream) nextRecord() (kind string, data []byte, err error) {
	header := make([]byte, 8)
	if _, err = io.ReadFull(s, header); err != nil || string(header[:4]) == "DONE" { // whose number is a time
		return string(header[:4]), nil, err
	}
	size := binary.LittleEndian.Uint32(header[4:])
	if size > 64<<10 {
		return "", nil, errors.New("oversize data message")
	}
	data = make([]byte, size)
	_, err = io.ReadFull(s, data)
	return string(header[:4]), data, err
}

// files serves one transfer of the sync service.
func (s *stream) files() {
	kind, name, err := s.nextRecord()
	last := "OKAY"
	switch {
	case err != nil:
	case !strings.HasPrefix(filepath.Clean(string(name)), s.phone.Dir+"/"):
		err = errors.New("couldn't create file: Read-only file system")
	case kind == "SEND":
		err = s.receive(string(name))
	case kind == "RECV":
		var content []byte
		content, err = os.ReadFile(string(name))
		for part := range slices.Chunk(content, 64<<10) {
			s.record("DATA", part)
		}
		last = "DONE"
	default:
		err = errors.New("unknown command")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok { // as strerror spells it
		err = errors.New("open failed: " + strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:])
	}
	if err != nil {
		s.record("FAIL", []byte(err.Error()))
	} else if !s.cut(Finished) {
		s.record(last, nil)
	}
}

// receive deletes what was at the path first, and what it wrote if it fails, as adbd does.
func (s *stream) receive(target string) (err error) {
	comma := strings.LastIndexByte(target, ',')
	mode, bad := strconv.ParseUint(target[comma+1:], 0, 32)
	if comma < 0 || bad != nil {
		return errors.New("bad mode")
	}
	path := target[:comma]
	_ = os.Remove(path)
	var content []byte
	for kind := ""; kind != "DONE"; {
		var data []byte
		if kind, data, err = s.nextRecord(); err != nil {
			return err
		}
		content = append(content, data...)
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, os.FileMode(mode).Perm()))
}
