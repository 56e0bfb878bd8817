package ipc

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFailedDialGivesNoConnection(t *testing.T) {
	var conn net.Conn
	conn, err := Dial(t.TempDir() + "/s")
	if conn != nil || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v, %v", conn, err)
	}
}

func TestFilesPassAndAHangUpShows(t *testing.T) {
	ours, file, err := Pair()
	check(t, err)
	defer ours.Close()
	theirs, err := FileConn(file)
	check(t, err)
	reader, writer, err := os.Pipe()
	check(t, err)
	defer writer.Close()
	check(t, WriteWithFiles(theirs, []byte("pipe"), []*os.File{reader}))
	check(t, reader.Close())
	if pid, err := Peer(ours); pid != os.Getpid() || HungUp(ours) {
		t.Errorf("the peer is %d (%v), or has hung up", pid, err)
	}
	check(t, theirs.Close())
	if !HungUp(ours) {
		t.Error("a hang-up behind unread data does not show")
	}
	data := make([]byte, 4)
	files, err := ReadWithFiles(ours, data)
	if err != nil || string(data) != "pipe" || len(files) != 1 {
		t.Fatalf("%q, %d files, %v", data, len(files), err)
	}
	if gone, err := ReaderGone(writer); gone || err != nil {
		t.Errorf("the reader that was passed is gone: %v", err)
	}
	check(t, files[0].Close())
	check(t, AwaitReaderGone(writer))
}
