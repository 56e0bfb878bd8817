package machine

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
)

// oneStream is a connection to libvirt that ends with its first stream, and gives that after the reply which
// opens it. On a busy host the daemon may send data first. The library would take that for the reply and the
// reply for the end, and then deadlock on the next packet, beyond the reach of any close.
type oneStream struct {
	net.Conn
	// ready is to be read, and early waits for a reply.
	ready, early bytes.Buffer
	replied      int64
	ended        bool
}

func (s *oneStream) Read(p []byte) (int, error) {
	for s.ready.Len() == 0 {
		if s.ended && s.early.Len() == 0 {
			return 0, io.EOF
		}
		if err := s.next(); err != nil {
			return 0, err
		}
	}
	return s.ready.Read(p)
}

func (s *oneStream) next() error {
	const headerSize, reply, stream, ok, goesOn = 28, 1, 3, 0, 2
	var header struct{ Size, Program, Version, Procedure, Type, Serial, Status uint32 }
	if err := binary.Read(s.Conn, binary.BigEndian, &header); err != nil {
		return err
	}
	var to io.Writer = &s.ready
	if header.Type == stream {
		if s.ended {
			to = io.Discard
		} else if int64(header.Serial) != s.replied {
			to = &s.early
		}
		s.ended = s.ended || header.Size == headerSize || header.Status != goesOn
	}
	_ = binary.Write(to, binary.BigEndian, header) // each takes everything
	_, err := io.CopyN(to, s.Conn, int64(header.Size)-headerSize)
	if header.Type == reply {
		s.replied = int64(header.Serial)
		if header.Status == ok {
			_, _ = s.early.WriteTo(&s.ready)
		}
		s.early.Reset()
	}
	return err
}
