package kernel

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/tools/internal/facts"
)

// The places in a record. After the header an exec has names, each ended by a NUL: the file as it was asked
// for, and then the path of the binary and perhaps of the working folder. A path is its parts from the last
// to the first, and then wholePath or clippedPath.
const (
	atTime     = 0
	atKind     = 8
	atUID      = 12
	atLineage  = 16
	maxLineage = 16
	atBody     = atLineage + 4*maxLineage

	atAddress   = atBody
	atPort      = atAddress + 16
	atProtocol  = atPort + 4
	connectSize = atProtocol + 4

	atLength = atBody
	atNames  = atLength + 8
)

const (
	kindExec = iota
	kindConnect4
	kindConnect6
)

// These end a path. No part of one is "/" alone, and none is empty.
const wholePath, clippedPath = "/", ""

// decode reads a record. Boot is when the kernel's clock was zero.
func decode(record []byte, boot time.Time) (kind string, f facts.Fact) {
	word := func(at int) int { return int(binary.NativeEndian.Uint32(record[at:])) }
	f.Time, f.PID, f.UID = boot.Add(time.Duration(binary.NativeEndian.Uint64(record[atTime:]))), word(atLineage), new(word(atUID))
	for at := atLineage + 4; at < atBody && word(at) > 1; at += 4 {
		f.Parents = append(f.Parents, word(at))
	}
	if word(atKind) == kindExec {
		f.What = decodeExec(strings.Split(string(record[atNames:]), "\x00"))
		return facts.Exec, f
	}
	address := netip.AddrFrom16([16]byte(record[atAddress:])).Unmap()
	if word(atKind) == kindConnect4 {
		address = netip.AddrFrom4([4]byte(record[atAddress:]))
	}
	f.Address, f.Private = netip.AddrPortFrom(address, binary.BigEndian.Uint16(record[atPort:])).String(), new(private(address))
	f.Protocol = strconv.Itoa(word(atProtocol))
	switch word(atProtocol) {
	case unix.IPPROTO_TCP:
		f.Protocol = "tcp"
	case unix.IPPROTO_UDP:
		f.Protocol = "udp"
	}
	return facts.Connect, f
}

func decodeExec(names []string) (w facts.What) {
	w.Path, names = names[0], names[1:]
	nextPath := func() (path string) {
		end := slices.IndexFunc(names, func(name string) bool { return name == wholePath || name == clippedPath })
		if end < 0 {
			w.Truncated = true
			return "…"
		}
		for _, name := range names[:end] {
			path = "/" + name + path
		}
		if names[end] == clippedPath {
			path, w.Truncated = "…"+path, true
		}
		names = names[end+1:]
		return path
	}
	w.Binary = nextPath()
	if !strings.HasPrefix(w.Path, "/") {
		w.Path = nextPath() + "/" + w.Path
	}
	// ".." stays: after a link it does not undo the part before it.
	parts := strings.Split(w.Path, "/")
	w.Path = parts[0] + "/" + strings.Join(slices.DeleteFunc(parts[1:], func(part string) bool { return part == "" || part == "." }), "/")
	if w.Binary == w.Path {
		w.Binary = ""
	}
	return w
}

// shared is the space of carrier-grade NAT, which VPNs and some clouds' own services use too.
var shared = netip.MustParsePrefix("100.64.0.0/10")

// private reports whether an address is of this machine or of a network that the internet cannot reach.
func private(a netip.Addr) bool {
	return a.IsPrivate() || a.IsLoopback() || a.IsLinkLocalUnicast() || a.IsLinkLocalMulticast() || a.IsUnspecified() || shared.Contains(a)
}
