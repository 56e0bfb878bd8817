package machine

import (
	"encoding/binary"
	"io"
	"net"
	"testing"
)

func TestAStreamComesAfterItsReplyAndEndsOnce(t *testing.T) {
	packet := func(kind, status uint32, payload string) string {
		header, _ := binary.Append(nil, binary.BigEndian, []uint32{28 + uint32(len(payload)), 0, 1, 211, kind, 1, status})
		return string(header) + payload
	}
	reply, first, second, end := packet(1, 0, "mime"), packet(3, 2, "P6"), packet(3, 2, "pixels"), packet(3, 2, "")
	for _, sent := range []string{reply + first + second + end + end, first + reply + second + end, first + second + end + end + reply} {
		ours, daemon := net.Pipe()
		go func() { _, _ = io.WriteString(daemon, sent) }()
		if got, err := io.ReadAll(&oneStream{Conn: ours}); string(got) != reply+first+second+end || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
		_ = ours.Close()
	}
}
