package tool

import (
	"context"
	"os"

	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/wire"
)

var (
	errInterrupted  = &wire.Error{Code: wire.CodeCancelled, Message: "interrupted by a signal"}
	errStdoutClosed = &wire.Error{Code: wire.CodeCancelled, Message: "stdout is closed, so nobody would learn the result"}
)

// UntilSignal is the life of a command. It ends at a signal to stop, which under nohup a hang-up is not,
// so that all work under way still gets its true result. A broken pipe, which may be any child's or any
// connection's, is only an error of that write.
func UntilSignal() context.Context {
	ctx, stop := context.WithCancelCause(context.Background())
	proc.SurviveBrokenPipes()
	signals := proc.OnStop(true)
	go func() {
		<-signals
		stop(errInterrupted)
	}()
	return ctx
}

// WhileRead also ends once the reader of stdout has gone.
func WhileRead(life context.Context) context.Context {
	ctx, stop := context.WithCancelCause(life)
	go func() {
		if ipc.AwaitReaderGone(os.Stdout) == nil {
			stop(errStdoutClosed)
		}
	}()
	return ctx
}
