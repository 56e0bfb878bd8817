package cli

import (
	"context"
	"io"
	"os"

	"github.com/syl-tools/syl/lib/sys/ipc"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/wire"
)

var (
	errInterrupted  = &wire.Error{Code: wire.CodeCancelled, Message: "interrupted by a signal"}
	errStdoutClosed = &wire.Error{Code: wire.CodeCancelled, Message: "stdout is closed, so nobody would learn the result"}
)

// UntilSignal returns a context that ends at a signal to stop. It also keeps a broken pipe from ending the process.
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

// WhileRead returns a context that also ends once the reader of stdout has gone. Where that cannot be watched,
// the next write finds it out.
func WhileRead(life context.Context, stdout io.Writer) context.Context {
	file, ok := stdout.(*os.File)
	if !ok {
		return life
	}
	ctx, stop := context.WithCancelCause(life)
	go func() {
		if ipc.AwaitReaderGone(file) == nil {
			stop(errStdoutClosed)
		}
	}()
	return ctx
}
