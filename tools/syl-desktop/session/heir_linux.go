package session

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/login"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/notice"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/wlroots"
	"github.com/syl-tools/syl/tools/internal/desktop/linux/x11"
)

// HeirFlag makes syl-desktop the heir of the real desktop's keeper: it waits for that to die, however it
// does, and then clears away what the desktop would keep.
const HeirFlag = "--heir"

// will is what the heir is to do. The last one counts.
type will struct {
	// Release is for what may be held down. Mutter and the kernel let go by themselves; wlroots does so only
	// for keys, and an X server not at all.
	Release bool
	// Notification is the notice, if it is one.
	Notification uint32
}

type heir struct {
	mu   sync.Mutex
	pipe *os.File
	will will
}

// heirWait bounds the wait for the heir of an earlier keeper.
const heirWait = 5 * time.Second

// leaveHeir lets an earlier heir finish first, by a lock on a folder that each holds for life. GNOME queues a new
// notice behind the dead keeper's, and may never show it once that is withdrawn.
func leaveHeir(ctx context.Context, s login.Session, folder string) (*heir, error) {
	turn, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	for began := time.Now(); errors.Is(unix.Flock(int(turn.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) && time.Since(began) < heirWait; {
		if err := tool.Pause(ctx, recheck); err != nil {
			return nil, err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := exec.Command(self, HeirFlag)
	cmd.Dir, cmd.Env, cmd.Stdin = "/", append([]string{}, s.Env()...), theirs
	cmd.ExtraFiles = []*os.File{turn}
	if _, err := proc.Detach(cmd); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &heir{pipe: ours}, nil
}

func (h *heir) tell(change func(*will)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.will)
	_ = json.NewEncoder(h.pipe).Encode(h.will) // the session is of use without its heir too
}

// Inherit is the life of an heir. Nobody is left whom it could tell of an error.
func Inherit() {
	var last will
	for wills, err := json.NewDecoder(os.Stdin), error(nil); err == nil; {
		err = wills.Decode(&last)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	s := login.Of(os.Environ())
	if last.Release && s.Wayland() != "" {
		_ = wlroots.Release(ctx, s.Wayland())
	} else if last.Release {
		_ = x11.Release(ctx, s)
	}
	if last.Notification == 0 {
		return
	}
	// The server may take a moment to see that the sender has gone, and until then lets nobody else close it.
	for bus, err := s.Bus(); err == nil && notice.Withdraw(ctx, bus, last.Notification) != nil; {
		err = tool.Pause(ctx, recheck)
	}
}
