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
}

type observation struct {
	token string
	data  any
}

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
	if t.observations = append(t.observations, observation{token, data}); len(t.observations) > maxRemembered {
		t.observations = slices.Delete(t.observations, 0, 1)
	}
}

// use checks a token, if there is one, and returns its data. With spend, a request that passes
// spends every token so far.
func (t *Tokens) use(token string, spend bool) (data any, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if token != "" {
		digits, ours := strings.CutPrefix(token, t.prefix)
		n, bad := strconv.ParseUint(digits, 36, 64)
		const hint = "look again, and decide from what is there now"
		if !ours || bad != nil || n > t.last {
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
	}
	if spend {
		t.spent, t.observations = t.last, nil
	}
	return data, nil
}
