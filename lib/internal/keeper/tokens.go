package keeper

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/syl-tools/syl/lib/wire"
)

// maxRemembered bounds how many observations keep their data between two actions.
const maxRemembered = 32

// Tokens mints a session's observation tokens. They count up, so one number says which are spent.
type Tokens struct {
	mu           sync.Mutex
	prefix       string
	last, spent  uint64
	observations []observation
	// dropped is the newest token whose data had to make room.
	dropped uint64
}

type observation struct {
	token string
	data  any
}

func (r Record) tokenPrefix() string { return "o" + r.Nonce[:5] }

// Minted reports whether a token is of this session, be it spent or not.
func (r Record) Minted(token string) bool { return strings.HasPrefix(token, r.tokenPrefix()) }

// Mint returns a new token.
func (t *Tokens) Mint() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last++
	return t.prefix + strconv.FormatUint(t.last, 36)
}

// Remember keeps what a driver saw, for the request that comes back with the token.
func (t *Tokens) Remember(token string, data any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.observations = append(t.observations, observation{token, data})
	if len(t.observations) > maxRemembered {
		oldest, _ := t.number(t.observations[0].token)
		t.dropped = max(t.dropped, oldest)
		t.observations = slices.Delete(t.observations, 0, 1)
	}
}

// forgot reports whether a token is too old for its data to have been kept.
func (t *Tokens) forgot(token string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	n, ours := t.number(token)
	return ours && n <= t.dropped
}

// check returns the data of a token, or a stale error if the token is spent or foreign. No token passes.
func (t *Tokens) check(token string) (data any, err error) {
	if token == "" {
		return nil, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	n, ours := t.number(token)
	const hint = "look again, and decide from what is there now"
	if !ours {
		return nil, wire.Errorf(wire.CodeStale, "obs %.40q is not of this session", token).WithHint(hint)
	}
	if n <= t.spent {
		return nil, wire.Errorf(wire.CodeStale, "obs %s was spent by a later action", token).WithHint(hint)
	}
	for _, o := range t.observations {
		if o.token == token {
			data = o.data
		}
	}
	return data, nil
}

func (t *Tokens) number(token string) (n uint64, ours bool) {
	digits, ours := strings.CutPrefix(token, t.prefix)
	n, err := strconv.ParseUint(digits, 36, 64)
	return n, ours && err == nil && n <= t.last
}

// latest is the number of the newest token.
func (t *Tokens) latest() uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last
}

// spend makes the tokens up to a number stale, and drops their data.
func (t *Tokens) spend(upTo uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spent = upTo
	t.observations = slices.DeleteFunc(t.observations, func(o observation) bool {
		n, _ := t.number(o.token)
		return n <= upTo
	})
}
