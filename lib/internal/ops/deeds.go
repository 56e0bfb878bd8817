package ops

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/wire"
)

// Deed is what some input would do, such as pressing the button that pays.
type Deed struct {
	// What names it for the person who is asked, such as: button "Pay now" on https://shop.example.
	What string
	// Keys identify it. Two deeds are the same if they share any key.
	Keys []string
	// OneShot says that it is known to send or pay. Any other deed is one-shot if its request has one_shot.
	OneShot bool
	// Twice says that the input itself repeats it, as a double click does.
	Twice bool
}

// Deeds keeps a call from repeating a one-shot deed of its run. The run's record is a file for each key.
type Deeds struct {
	call *Call
	// seen are the files of the call's one-shot deeds, and created those of them that were not there before.
	seen, created []string
	// Repeat names the deed that the call was refused for, before anything was sent.
	Repeat string
	// Resolved is true once the driver has named the control that takes the input, and undone once it has
	// proven the deed not done.
	Resolved, undone bool
}

// Tracked reports whether the call's deeds are recorded: those of a model are, and those with one_shot.
func (ds *Deeds) Tracked() bool { return ds.call.Caller.IsModel() || ds.call.Caller.OneShot }

func (ds *Deeds) isOneShot(d Deed) bool { return d.OneShot || ds.call.Caller.OneShot }

// Begin is Check for the deed that is about to be done, and then Claim if that is one-shot.
func (ds *Deeds) Begin(d Deed) error {
	if !ds.Tracked() {
		return nil
	}
	ds.Resolved, ds.undone = true, false
	if err := ds.Check(d); err != nil || !ds.isOneShot(d) {
		return err
	}
	return ds.Claim(d)
}

// Check refuses a deed that this call has begun already, or that its run has done and nobody has approved again.
func (ds *Deeds) Check(d Deed) error {
	if !ds.Tracked() {
		return nil
	}
	byThisCall := slices.ContainsFunc(d.Keys, func(key string) bool { return slices.Contains(ds.seen, ds.file(key)) })
	repeats := ds.WasDone(d) || (d.Twice && ds.isOneShot(d))
	if byThisCall || (repeats && !ds.call.Caller.Again) {
		return ds.refuseRepeat(d)
	}
	return nil
}

// Undo removes the records of the call's deeds so far.
func (ds *Deeds) Undo() {
	ds.remove(ds.created...)
	ds.seen, ds.created = nil, nil
	ds.undone = true
}

func (ds *Deeds) refuseRepeat(d Deed) error {
	refusal := wire.Errorf(wire.CodeApprovalRequired, "%s", RepeatReason(d.What))
	if ds.call.Dispatched() {
		refusal.Message += ", so the input stopped before it"
		return Proven(refusal.WithHint("if the user wants it again, send that key or click by itself, and a person is asked"))
	}
	ds.Repeat = d.What
	return refusal
}

// RepeatReason tells a person why the repeat of a deed needs approval.
func RepeatReason(what string) string { return "it would repeat a one-shot action: " + what }

// isPlainKey reports whether a key is two short words in lower case, and so can be a file's name as it is.
func isPlainKey(key string) bool {
	isWord := func(s string) bool { return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz") == "" }
	first, second, _ := strings.Cut(key, " ")
	return len(key) <= 32 && isWord(first) && isWord(second)
}

func (ds *Deeds) file(key string) string {
	if !isPlainKey(key) {
		key = fmt.Sprintf("%.16x", sha256.Sum256([]byte(key)))
	}
	return filepath.Join(ds.call.Caller.StateDir, "once", ds.call.Caller.Run+" "+key)
}

// WasDone reports whether the run has done the deed. A record that cannot be read counts as present.
func (ds *Deeds) WasDone(d Deed) bool {
	return slices.ContainsFunc(d.Keys, func(key string) bool {
		_, err := os.Lstat(ds.file(key))
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// Claim records a deed on disk, and refuses it if it is there already and no repeat was approved.
func (ds *Deeds) Claim(d Deed) error {
	if _, err := dirs.Private(ds.call.Caller.StateDir, "once"); err != nil {
		return Unrecorded(err)
	}
	for _, key := range d.Keys {
		path := ds.file(key)
		ds.seen = append(ds.seen, path)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		switch exists := errors.Is(err, fs.ErrExist); {
		case exists && ds.call.Caller.Again:
			continue
		case exists: // another session has just got there first
			return ds.refuseRepeat(d)
		case err != nil:
			return Unrecorded(err)
		}
		ds.created = append(ds.created, path)
		_, err = file.WriteString(`{"v":1}` + "\n")
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return Unrecorded(err)
		}
	}
	return nil
}

// Forget removes the record of one key, if this call created it.
func (ds *Deeds) Forget(key string) {
	if file := ds.file(key); slices.Contains(ds.created, file) {
		ds.remove(file)
	}
}

// Settle removes the records of what the call claimed and did not do.
func (ds *Deeds) Settle() {
	if ds.undone || !ds.call.Dispatched() {
		ds.remove(ds.created...)
	}
}

func (ds *Deeds) remove(files ...string) {
	for _, path := range files {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			ds.call.Cleanup(err)
		}
	}
}
