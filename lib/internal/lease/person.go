package lease

import (
	"context"
	"os"
	"time"

	"github.com/syl-tools/syl/lib/sys/lock"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/wire"
)

// PersonPrefix goes before a session's name to make that of the lease which a person holds over it. The
// holder that it pre-empts keeps its own lock, and so has the session again the moment the person lets go.
const PersonPrefix = "person:"

// TakeOver gives a session to the processes that carry token, whoever holds it. No other action starts
// from now on; one that is under way is waited for, since cutting it off would leave it in doubt.
func TakeOver(ctx context.Context, name, what, token string) (release func(), err error) {
	if release, err = Hold(ctx, PersonPrefix+name, what, token, false); err != nil {
		return nil, err
	}
	f, err := lock.Open()
	if err == nil {
		_, act := slots(name)
		err = lock.Wait(ctx, f, act)
		_ = f.Close()
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// TakenOver reports whether a person has the session, and whether this process acts for that person.
func TakenOver(name string) (taken, ours bool, err error) {
	f, err := lock.Open()
	if err != nil {
		return false, false, err
	}
	defer f.Close()
	return takenOver(f, name)
}

func takenOver(f *os.File, name string) (taken, ours bool, err error) {
	person, _ := slots(PersonPrefix + name)
	taken, err = lock.Held(f, person)
	return taken, taken && read(PersonPrefix+name).inherited(), err
}

func errTaken(name string) error {
	return wire.Errorf(wire.CodeBusy, "a person has taken over %s", name).WithHint("wait until it is handed back, then look again")
}

// CheckNotTaken returns the refusal for a session that a person has, or nil.
func CheckNotTaken(name string) error {
	if taken, _, _ := TakenOver(name); taken { // without a lock file nobody can have it
		return errTaken(name)
	}
	return nil
}

// admit refuses an action on a session that someone else has. A person comes before any holder.
func admit(f *os.File, name string) error {
	switch taken, ours, err := takenOver(f, name); {
	case err != nil || ours:
		return err
	case taken:
		return errTaken(name)
	}
	hold, _ := slots(name)
	held, err := lock.Held(f, hold)
	if held && err == nil && !read(name).inherited() {
		return busy(name)
	}
	return err
}

// AwaitHandBack returns once no person has the session, or ctx has ended. It polls, since waiting on the
// lock would take it for an instant, and so refuse a person who asked for it just then.
func AwaitHandBack(ctx context.Context, name string) {
	for ctx.Err() == nil {
		if taken, _, _ := TakenOver(name); !taken { // the action that follows reports a broken lock file
			return
		}
		time.Sleep(haltPoll)
	}
}

// Interrupt does to the holder of a lease what Ctrl-C would.
func Interrupt(name string) error {
	rec := read(name)
	holder := proc.ID{PID: rec.PID, Start: rec.Start}
	if !holder.Alive() {
		return wire.Errorf(wire.CodeNotFound, "nobody holds %.140s", name)
	}
	return holder.Interrupt()
}
