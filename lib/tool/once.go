package tool

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/wire"
)

// Deed is what some input would do, such as pressing the button that pays. A run does a one-shot deed once,
// and again only if a person approves.
type Deed struct {
	// What names it for that person, such as: button "Pay now" on https://shop.example.
	What string
	// Keys identify it. Two deeds are the same if they share any key.
	Keys []string
	// OneShot says that it is known to send or pay. Any other deed is one-shot if its request has one_shot.
	OneShot bool
	// Twice says that the input itself repeats it, as a double click does.
	Twice bool
}

// deeds is one call's dealings with its run's record of one-shot deeds, which is a file for each key.
type deeds struct {
	// met are the files of the call's one-shot deeds, and created those of them that were not there before.
	met, created []string
	// repeat is what the call was refused for, before anything was sent.
	repeat string
	// resolved says that the driver has named the control that takes the input, and undone that it has
	// proven the deed not done.
	resolved, undone bool
}

// TracksDeeds reports whether [Call.Once] applies to the request: it does to a model's, and to any with
// one_shot. Otherwise a driver need not work out what its input would press.
func (c *Call) TracksDeeds() bool { return c.FromModel() || c.caller.OneShot }

// Once is called before input that would do a deed. Send nothing if it returns an error: the deed is then a
// repeat, and unless the call has dispatched, the skeleton asks a person and runs the request again.
// Otherwise a one-shot deed is on disk when Once returns, so that it counts across sessions and crashes. It
// is taken back if the call ends without a dispatch.
func (c *Call) Once(d Deed) error {
	if !c.TracksDeeds() {
		return nil
	}
	c.deeds.resolved, c.deeds.undone = true, false
	if err := c.Foresee(d); err != nil || (!d.OneShot && !c.caller.OneShot) {
		return err
	}
	return c.claim(d)
}

// Foresee is Once for a deed that comes later in the action. It records nothing, but lets a person be asked
// before the first input.
func (c *Call) Foresee(d Deed) error {
	if !c.TracksDeeds() {
		return nil
	}
	byThisCall := slices.ContainsFunc(d.Keys, func(key string) bool { return slices.Contains(c.deeds.met, c.deedFile(key)) })
	repeats := c.wasDone(d) || (d.Twice && (d.OneShot || c.caller.OneShot))
	if byThisCall || (repeats && !c.caller.Again) {
		return c.refuseRepeat(d)
	}
	return nil
}

// NotDone takes back the call's deeds so far. Call it only on proof that none was done, although input was sent.
func (c *Call) NotDone() {
	c.giveBack(c.deeds.created...)
	c.deeds.met, c.deeds.created = nil, nil
	c.deeds.undone = true
}

// AwaitsApproval reports whether the call was refused as a repeat. Its result is then not shown, so it must
// not pass for something that the caller has seen.
func (c *Call) AwaitsApproval() bool { return c.deeds.repeat != "" }

func (c *Call) refuseRepeat(d Deed) error {
	refusal := wire.Errorf(wire.CodeApprovalRequired, "%s", repeatReason(d.What))
	if c.Dispatched() {
		refusal.Message += ", so the input stopped before it"
		return Proven(refusal.WithHint("if the user wants it again, send that key or click by itself, and a person is asked"))
	}
	c.deeds.repeat = d.What
	return refusal
}

func repeatReason(what string) string { return "it would repeat a one-shot action: " + what }

// plainKey matches a key that can be a file's name as it is.
var plainKey = regexp.MustCompile(`^[a-z]+ [a-z]+$`)

func (c *Call) deedFile(key string) string {
	if !plainKey.MatchString(key) || len(key) > 32 {
		key = fmt.Sprintf("%.16x", sha256.Sum256([]byte(key)))
	}
	return filepath.Join(c.caller.StateDir, "once", c.caller.Run+" "+key)
}

// wasDone takes a record that cannot be read for one that is there.
func (c *Call) wasDone(d Deed) bool {
	return slices.ContainsFunc(d.Keys, func(key string) bool {
		_, err := os.Lstat(c.deedFile(key))
		return !errors.Is(err, fs.ErrNotExist)
	})
}

func (c *Call) claim(d Deed) error {
	if _, err := dirs.Private(c.caller.StateDir, "once"); err != nil {
		return unrecorded(err)
	}
	for _, key := range d.Keys {
		path := c.deedFile(key)
		c.deeds.met = append(c.deeds.met, path)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		switch exists := errors.Is(err, fs.ErrExist); {
		case exists && c.caller.Again:
			continue
		case exists: // another session has just got there first
			return c.refuseRepeat(d)
		case err != nil:
			return unrecorded(err)
		}
		c.deeds.created = append(c.deeds.created, path)
		_, err = file.WriteString(`{"v":1}` + "\n")
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return unrecorded(err)
		}
	}
	return nil
}

// settleDeeds takes back what the call claimed and did not do.
func (c *Call) settleDeeds() {
	if c.deeds.undone || !c.Dispatched() {
		c.giveBack(c.deeds.created...)
	}
}

func (c *Call) giveBack(files ...string) {
	for _, path := range files {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) && err != nil {
			c.Cleanup(err)
		}
	}
}
