package keeper

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/sys/lock"
	"github.com/syl-tools/syl/lib/sys/proc"
	"github.com/syl-tools/syl/lib/wire"
)

// Stop ends, by a signal, a session whose keeper cannot be reached or whose record was deleted. It reports
// whether there was one.
func Stop(ctx context.Context, key Key) (found bool, err error) {
	var r Record
	// Without the lock, the record might still name the process that is opening the session.
	err = withName(ctx, key, func() (err error) {
		r, err = find(key)
		return err
	})
	if wire.HasCode(err, wire.CodeNotFound) {
		return StopAbandoned(key)
	} else if err != nil {
		return false, err
	}
	return r.Keeper.Alive(), r.stop()
}

// StopAbandoned is Stop for a session that has no record. Its keeper would notice that by itself, but
// until then its programs run on, and it keeps its device from a successor.
func StopAbandoned(key Key) (found bool, err error) {
	keepers, err := proc.Keepers("SYL_RUNTIME_DIR=" + dirs.Runtime())
	for id, described := range keepers {
		var r Record
		if json.Unmarshal([]byte(described), &r) == nil && r.Key == key && r.abandoned() {
			r.Keeper, found = id, true
			err = errors.Join(err, r.stop())
		}
	}
	return found, errors.Join(err, Sweep())
}

// mayHaveAbandoned reports whether the runtime folder is so new that a keeper from a deleted one could still
// be running. Only then is an open worth a search of all processes.
func mayHaveAbandoned() bool {
	f, err := lock.Open()
	if err != nil {
		return false
	}
	defer f.Close()
	info, err := f.Stat() // nothing is ever written to it
	return err == nil && time.Since(info.ModTime()) < checkEvery+closeWait
}

// stop gives the keeper time to end its session, and then kills it.
func (r Record) stop() error {
	if err := r.Keeper.Stop(closeWait); err != nil {
		return err
	}
	return r.kill()
}
