package adbtest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"sync"
)

const (
	protocolVersion = 0x01000001 // the first without checksums
	maxPayload      = 256 << 10
)

// transport is one connection from the server. Each of its messages has a header of six numbers.
type transport struct {
	net.Conn
	phone   *Phone
	writing sync.Mutex
}

func (t *transport) send(command string, arg0, arg1 uint32, data []byte) {
	message := []byte(command)
	for _, field := range []uint32{arg0, arg1, uint32(len(data)), 0, ^binary.LittleEndian.Uint32(message)} {
		message = binary.LittleEndian.AppendUint32(message, field)
	}
	t.writing.Lock()
	defer t.writing.Unlock()
	_, _ = t.Write(append(message, data...)) // the reader notices a lost connection
}

func (t *transport) serve(ctx context.Context) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = t.Close() })
	var streams sync.Map
	in, header := bufio.NewReader(t), make([]byte, 24)
	for last := uint32(0); ; {
		if _, err := io.ReadFull(in, header); err != nil {
			return
		}
		command, theirs, ours := string(header[:4]), binary.LittleEndian.Uint32(header[4:]), binary.LittleEndian.Uint32(header[8:])
		data := make([]byte, binary.LittleEndian.Uint32(header[12:]))
		if _, err := io.ReadFull(in, data); err != nil {
			return
		}
		known, _ := streams.Load(ours)
		switch s, _ := known.(*stream); {
		case command == "CNXN" || command == "AUTH":
			t.greet(command == "AUTH" && theirs == 3)
		case command == "OPEN":
			last++
			s = &stream{transport: t, ours: last, theirs: theirs, received: make(chan []byte, 1), acknowledged: make(chan struct{}, 1)}
			s.ctx, s.end = context.WithCancel(ctx)
			streams.Store(s.ours, s)
			t.phone.running.Go(func() {
				defer streams.Delete(s.ours)
				s.serve(string(bytes.TrimRight(data, "\x00")))
			})
		case s == nil:
		case command == "WRTE":
			s.received <- data // the server sends no more until this is acknowledged
		case command == "OKAY":
			s.acknowledged <- struct{}{}
		case command == "CLSE":
			s.end()
		}
	}
}

// greet answers the server's hello. An unauthorised phone takes no signature, and leaves the offer of a key unanswered.
func (t *transport) greet(keyOffered bool) {
	switch a := t.phone.State(); {
	case a.Offline || keyOffered:
	case a.Unauthorized:
		t.send("AUTH", 1, 0, make([]byte, 20))
	case a.SDK < 24:
		t.send("CNXN", protocolVersion, maxPayload, []byte("device::ro.product.name=old;"))
	default:
		t.send("CNXN", protocolVersion, maxPayload, []byte("device::ro.product.name=test;features=shell_v2,cmd"))
	}
}

// Stage is a point in the life of one command or transfer.
type Stage string

// The stages, in order.
const (
	Asked    Stage = "asked"    // the phone has the request, and has not accepted it
	Accepted Stage = "accepted" // it has, and has done nothing yet
	Midway   Stage = "midway"   // half of its first answer is sent
	Finished Stage = "finished" // all is done, and only the word that it is remains to be sent
)

// stream is one service's bytes, both ways.
type stream struct {
	*transport
	ours, theirs uint32
	service      string
	ctx          context.Context
	end          func()
	received     chan []byte
	acknowledged chan struct{}
	unread       []byte
	turn         sync.Mutex
	answered     bool
}

// cut reports whether the test has broken the stream off at this stage.
func (s *stream) cut(stage Stage) bool {
	if hook := s.phone.State().Cut; hook != nil && s.ctx.Err() == nil && hook(s.service, stage) {
		s.end()
	}
	return s.ctx.Err() != nil
}

func (s *stream) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		select {
		case s.unread = <-s.received:
			s.send("OKAY", s.ours, s.theirs, nil)
		case <-s.ctx.Done():
			return 0, io.ErrUnexpectedEOF
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// write sends data, which no other write comes in between.
func (s *stream) write(data []byte) {
	s.turn.Lock()
	defer s.turn.Unlock()
	if !s.answered && s.phone.State().Cut != nil {
		s.answered = true
		s.flow(data[:len(data)/2])
		data = data[len(data)/2:]
		s.cut(Midway)
	}
	s.flow(data)
}

func (s *stream) flow(data []byte) {
	for part := range slices.Chunk(data, maxPayload) {
		if s.ctx.Err() != nil {
			return
		}
		s.send("WRTE", s.ours, s.theirs, part)
		select {
		case <-s.acknowledged:
		case <-s.ctx.Done():
		}
	}
}
