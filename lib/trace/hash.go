package trace

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"sync"

	"github.com/syl-tools/syl/lib/sys/atomicfile"
	"github.com/syl-tools/syl/lib/sys/dirs"
	"github.com/syl-tools/syl/lib/wire"
)

// Hash adds an attribute that stands for a prompt or for arguments: equal values give equal hashes. It is
// keyed, so that whoever has the spans cannot try guesses at a short password.
func (s *Span) Hash(name string, value any) {
	if s != nil {
		data, _ := wire.Marshal(value)
		mac := hmac.New(sha256.New, hashKey())
		mac.Write(data)
		s.Set(name, hex.EncodeToString(mac.Sum(nil)[:16]))
	}
}

// hashKey is this user's, or if that cannot be stored, this process's own.
var hashKey = sync.OnceValue(func() []byte {
	fresh := []byte(rand.Text())
	dir, err := dirs.Private(dirs.State(), "trace")
	if err != nil {
		return fresh
	}
	path := filepath.Join(dir, "key")
	if _, err := os.Stat(path); err != nil && atomicfile.WriteFile(path+string(fresh[:8]), fresh, 0o600) == nil {
		_ = os.Link(path+string(fresh[:8]), path) // the first one there wins
		_ = os.Remove(path + string(fresh[:8]))
	}
	if key, err := os.ReadFile(path); err == nil {
		return key
	}
	return fresh
})
