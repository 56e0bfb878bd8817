package kernel

import (
	"net/netip"
	"strings"
	"testing"
)

// These addresses are only classified.
func TestPrivate(t *testing.T) {
	for want, addresses := range map[bool]string{
		true:  "127.0.0.2 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.1.1 100.64.0.1 100.127.0.1 :: ::1 fd00::1 fe80::1",
		false: "192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if private(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
}
