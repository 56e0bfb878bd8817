// Package secret keeps passwords and other filled values out of what a browser session returns.
package secret

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/mask"
	"github.com/syl-tools/syl/tools/internal/ui"
)

// maxValues is how many values of one kind are remembered, apart from those of the vault.
const maxValues = 256

// Set masks values wherever a page repeats them: passwords in all text, and whatever was filled in errors.
// Its zero value is ready, and it is safe for concurrent use.
type Set struct {
	passwords, filled valueSet
	// unsealed are the passwords that came from the vault, and hidden those of them that went into password fields.
	unsealed, hidden valueSet
	// scripted says that a model has run script, which may be waiting for a secret.
	scripted atomic.Bool
}

// AddPassword masks a value in all text from now on.
func (s *Set) AddPassword(value string) { s.passwords.add(value) }

// AddFilled masks a value in errors from now on.
func (s *Set) AddFilled(value string) { s.filled.add(value) }

// Masker returns Mask as it is now, for many texts.
func (s *Set) Masker() func(string) string { return s.passwords.masker() }

// MaskVersion goes up whenever Masker may give another result than before.
func (s *Set) MaskVersion() int {
	s.passwords.mu.Lock()
	defer s.passwords.mu.Unlock()
	return s.passwords.changes
}

// Mask masks the passwords in a text. Apply it also to text that is looked for in a view, which then
// matches where a password is a common word.
func (s *Set) Mask(text string) string { return s.Masker()(text) }

// MaskMessage masks the passwords and the filled values in the words of an error.
func (s *Set) MaskMessage(text string) string { return s.filled.masker()(s.Mask(text)) }

// MaskError applies MaskMessage to an error, and keeps its code, hint and proof.
func (s *Set) MaskError(err error) error {
	if err == nil {
		return nil
	}
	// A plain timeout has fixed words, which quote no value.
	if e, ok := errors.AsType[*wire.Error](err); ok && e.Code == wire.CodeTimeout && e.Message == err.Error() {
		return err
	}
	if message := s.MaskMessage(err.Error()); message != err.Error() {
		return maskedError{message, err}
	}
	return err
}

type maskedError struct {
	message  string
	original error
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.original }

type valueSet struct {
	mu sync.Mutex
	// values are the latest, and pinned are never forgotten.
	values, pinned []string
	mask           *mask.Mask
	changes        int
}

func (s *valueSet) add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(value) >= mask.MinLength && !slices.Contains(s.values, value) {
		s.values = append(s.values[max(0, len(s.values)-maxValues+1):], value)
		s.mask = nil
		s.changes++
	}
}

func (s *valueSet) pin(values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pinned = append(s.pinned, values...)
	slices.Sort(s.pinned)
	s.pinned = slices.Compact(s.pinned)
	s.mask = nil
	s.changes++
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
