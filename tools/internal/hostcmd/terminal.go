package hostcmd

import (
	"context"
	"errors"
	"net"
	"os"

	"github.com/syl-tools/syl/lib/sandbox"
	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/sys/pty"
	"github.com/syl-tools/syl/lib/wire"
)

// TerminalFlag makes syl-sandbox the program of a terminal window, which it lends to whoever listens at the
// socket that follows.
const TerminalFlag = "--terminal"

// LendTerminal hands this process's terminal to [ServeTerminals], and returns when the command on it has ended.
func LendTerminal(socket string) error {
	conn, err := ipc.Dial(socket)
	if err != nil {
		return err
	}
	if err := pty.GiveUp(); err != nil {
		return err
	}
	_, err = (&sandbox.Conn{Conn: conn}).Call(struct{}{}, os.Stdin)
	return err
}

// ServeTerminals runs one command in its sandbox on each terminal that is lent, until the listener is closed.
// A lender need not be able to reach the sandbox, and can choose nothing else.
func ServeTerminals(listener net.Listener, launch sandbox.Launch) {
	launch.Command.Terminal, launch.Command.Lasting = true, true
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		go func(lender *sandbox.Conn) {
			defer lender.Close()
			var reply sandbox.Reply
			if err := runOnTerminal(lender, launch); err != nil {
				reply.Error = wire.AsError(err)
			}
			_ = lender.Send(reply) // its window may have been closed
		}(&sandbox.Conn{Conn: conn})
	}
}

func runOnTerminal(lender *sandbox.Conn, launch sandbox.Launch) error {
	files, err := lender.Receive(&struct{}{})
	if err != nil || len(files) != 1 || !pty.IsTerminal(files[0]) {
		return errors.New("no terminal was lent")
	}
	job, err := launch.Box.Start(context.Background(), launch.Command, files[0], files[0], files[0])
	if _ = files[0].Close(); err != nil {
		return err
	}
	defer job.Close()
	_, err = job.Wait(context.Background())
	return err
}
