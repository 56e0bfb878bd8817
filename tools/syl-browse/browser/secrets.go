package browser

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/mask"
	"github.com/syl-tools/syl/tools/internal/ui"
)

const maxSecrets = 256

// secrets masks values wherever a page repeats them: passwords in all text, and whatever was filled in errors.
type secrets struct {
	passwords, filled valueSet
	// unsealed are the passwords that came from the vault, and unseen those of them that went into password fields.
	unsealed, unseen valueSet
	// scripted says that a model has run script, which may be waiting for a secret.
	scripted atomic.Bool
}

type valueSet struct {
	mu sync.Mutex
	// values are the latest, and pinned are never forgotten.
	values, pinned []string
	mask           *mask.Mask
}

func (s *valueSet) add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(value) >= mask.MinLength && !slices.Contains(s.values, value) {
		s.values, s.mask = append(s.values[max(0, len(s.values)-maxSecrets+1):], value), nil
	}
}

func (s *valueSet) pin(values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pinned, s.mask = slices.Compact(slices.Sorted(slices.Values(append(s.pinned, values...)))), nil
}

func (s *valueSet) hasPinned() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pinned) > 0
}

func (s *valueSet) occursIn(text string) bool { return s.hasPinned() && s.masker()(text) != text }

// masker returns a function that masks the values, however a page has encoded them.
func (s *valueSet) masker() func(string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mask == nil {
		s.mask = new(mask.Mask)
		for _, value := range slices.Concat(s.pinned, s.values) {
			s.mask.Add(value)
		}
	}
	m := s.mask
	return func(text string) string { return m.Apply(text, ui.Mask) }
}

// mask is also for the text that is looked for in a view, which then matches where a password is a common word.
func (s *secrets) mask(text string) string { return s.passwords.masker()(text) }

// scrubbedError is an error with other words. Its code, hint and proof are those of the original.
type scrubbedError struct {
	message  string
	original error
}

func (e scrubbedError) Error() string { return e.message }
func (e scrubbedError) Unwrap() error { return e.original }

func (s *secrets) scrubError(err error) error {
	if err == nil {
		return nil
	}
	message := s.filled.masker()(s.mask(err.Error()))
	if fixed, ok := errors.AsType[*wire.Error](err); message == err.Error() || (ok && fixed.Code == wire.CodeTimeout && fixed.Message == err.Error()) {
		return err
	}
	return scrubbedError{message, err}
}
