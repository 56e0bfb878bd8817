package peer

import (
	"net"
	"os"
	"testing"
	"time"
)

// connect returns both ends of a connection, and the user of the near one.
func connect(t *testing.T) (near *net.TCPConn, far net.Conn, uid int) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if near, err = net.DialTCP("tcp4", nil, listener.Addr().(*net.TCPAddr)); err != nil {
		t.Fatal(err)
	}
	if far, err = listener.Accept(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	// Only root can give its socket to another user.
	socket, _ := near.File()
	defer socket.Close()
	if uid = os.Geteuid(); socket.Chown(uid+1, -1) == nil {
		uid++
	}
	return near, far, uid
}

func TestASocketIsItsOwnUsersOrNobodys(t *testing.T) {
	for name, lookUp := range map[string]func(from, to *net.TCPAddr) (Socket, bool){"query": query, "tables": searchTables} {
		t.Run(name, func(t *testing.T) {
			near, far, uid := connect(t)
			check := func(state string, known bool) {
				s, found := lookUp(far.RemoteAddr().(*net.TCPAddr), far.LocalAddr().(*net.TCPAddr))
				if (found && s.Known()) != known || (known && s.UID != uid) {
					t.Errorf("%s: got %+v (found %t), want user %d (known %t)", state, s, found, uid, known)
				}
			}
			check("open", true)
			_ = near.CloseWrite()
			check("half closed", true)
			_, _ = far.Read(make([]byte, 1))
			_ = far.Close()
			_, _ = near.Read(make([]byte, 1))
			_ = near.Close()
			check("ended", false)

			near, far, uid = connect(t)
			_ = near.SetWriteDeadline(time.Now().Add(500 * time.Millisecond))
			_, _ = near.Write(make([]byte, 64<<20))
			_ = near.Close()
			check("closed with data unsent", keepsUserOfClosed())
		})
	}
}
