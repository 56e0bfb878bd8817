// Command load makes execs and connects for the probe's tests: load PROGRAM EXECS CONNECTS [ADDRESS].
//
// It writes PROGRAM itself, as the smallest that there is, since a test emulates every instruction. It connects
// only to a listener of its own, and reports on stderr that address and how many connects arrived there.
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"
	"syscall"
)

// exitAtOnce is an ELF file for amd64: its header, one segment, and the system call exit(0).
func exitAtOnce() []byte {
	const base, code = 0x400000, 64 + 56
	file := []byte("\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00")
	for _, part := range []any{
		[]uint16{2, 62, 1, 0}, []uint64{base + code, 64, 0}, []uint16{0, 0, 64, 56, 1, 0, 0, 0},
		[]uint32{1, 5}, []uint64{0, base, base, code + 9, code + 9, 0x1000}, []byte("\xb8\x3c\x00\x00\x00\x31\xff\x0f\x05"),
	} {
		file = must(binary.Append(file, binary.LittleEndian, part))
	}
	return file
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	args := append(os.Args[1:], "127.0.0.1:0")
	must(0, os.WriteFile(args[0], exitAtOnce(), 0o755))
	for range must(strconv.Atoi(args[1])) {
		var status syscall.WaitStatus
		if must(syscall.Wait4(must(syscall.ForkExec(args[0], args[:1], nil)), &status, 0, nil)); status != 0 {
			log.Fatalf("%s ended with %#x", args[0], status)
		}
	}
	listener, accepted := must(net.Listen("tcp", args[3])), 0
	for range must(strconv.Atoi(args[2])) {
		conn := must(net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr)))
		_, _ = must(listener.Accept()).Close(), conn.Close()
		accepted++
	}
	fmt.Fprintln(os.Stderr, listener.Addr(), accepted)
}
