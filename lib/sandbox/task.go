package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/sys/lock"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// endWait is how long a sandbox may take to end.
	endWait = 5 * time.Second
	// checkEvery is how often a holder makes sure that the runtime folder is still there.
	checkEvery = time.Second
)

// Task is one process's hold on a task's sandboxes. They end when the last hold does, even by a crash.
type Task struct {
	name string

	mu    sync.Mutex
	locks *os.File
}

// Hold keeps the sandboxes of the named task, including any that start later.
func Hold(name string) (*Task, error) { return hold(context.Background(), name) }

func hold(ctx context.Context, name string) (*Task, error) {
	locks, err := lock.Open()
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(2 * endWait); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		held, err := lock.TryShared(locks, taskSlot(name))
		if err != nil {
			return nil, errors.Join(err, locks.Close())
		}
		if held {
			return &Task{name: name, locks: locks}, nil
		}
		if ctx.Err() != nil {
			return nil, errors.Join(context.Cause(ctx), locks.Close())
		}
	}
	return nil, errors.Join(wire.Errorf(wire.CodeBusy, "the task's last sandbox is still ending"), locks.Close())
}

// renew takes the hold again if it went with a deleted runtime folder. A new sandbox would otherwise end at once.
func (t *Task) renew(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !lock.Deleted(t.locks) {
		return nil
	}
	again, err := hold(ctx, t.name)
	if err != nil {
		return err
	}
	_ = t.locks.Close()
	t.locks = again.locks
	return nil
}

func taskSlot(name string) lock.Slot { return lock.Named("sandboxes of " + name) }

// Environ returns the variables that make a tool part of the task.
func (t *Task) Environ() []string {
	return []string{taskVar + "=" + t.name, proc.PassProxy()}
}

// Release gives up the hold. If it was the last, it returns once everything in the sandboxes has ended.
func (t *Task) Release() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.locks.Close()
	if lock.Deleted(t.locks) { // the sandboxes that it held end by themselves, and any later ones are not its to end
		return nil
	}
	last, err := lock.Try(t.locks, taskSlot(t.name))
	if !last {
		return err
	}
	for _, socket := range sockets(t.name) {
		err = errors.Join(err, end(socket))
	}
	return err
}

// AwaitRelease is for a sandbox's holder. It returns once nobody holds the task, and from then on nobody
// can until this process ends. It also returns if the runtime folder is deleted, as nobody could then reach the sandbox.
func AwaitRelease(ctx context.Context, task string) (keep *os.File, err error) {
	if keep, err = lock.Open(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for check := time.Tick(checkEvery); ctx.Err() == nil && !lock.Deleted(keep); {
			<-check
		}
		cancel()
	}()
	return keep, lock.Wait(ctx, keep, taskSlot(task))
}

// socketsDir is in the runtime folder. A socket's name there has 16 bytes: ten for the task, six for the spec.
const socketsDir = "b"

func digest(text string, length int) string {
	sum := sha256.Sum256([]byte(text))
	return base32.HexEncoding.EncodeToString(sum[:])[:length]
}

func sockets(task string) (found []string) {
	dir := filepath.Join(dirs.Runtime(), socketsDir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), digest(task, 10)) {
			found = append(found, filepath.Join(dir, entry.Name()))
		}
	}
	return found
}

// own is the task that this process is part of: its front end's, or else one of its own.
var own struct {
	sync.Mutex
	task *Task
}

var ownName = sync.OnceValue(func() string {
	if name := os.Getenv(taskVar); name != "" {
		return name
	}
	return rand.Text()
})

func ownTask(ctx context.Context) (task *Task, err error) {
	own.Lock()
	defer own.Unlock()
	if own.task == nil {
		own.task, err = hold(ctx, ownName())
	}
	return own.task, err
}

// Leave releases the hold that [Open] took for this process.
func Leave() error {
	own.Lock()
	defer own.Unlock()
	if own.task == nil {
		return nil
	}
	task := own.task
	own.task = nil
	return task.Release()
}

// InTask reports whether a front end has made this process part of its task.
func InTask() bool { return os.Getenv(taskVar) != "" }

// TaskName names the task that this process is part of.
func TaskName() string { return ownName() }
