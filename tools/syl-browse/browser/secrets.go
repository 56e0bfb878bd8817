package browser

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/outline"
)

const (
	// minSecret keeps a value such as "a" from masking half of every page.
	minSecret  = 4
	maxSecrets = 256
)

// secrets masks values wherever a page repeats them: passwords in all text, and whatever was filled in errors.
type secrets struct{ passwords, filled valueSet }

type valueSet struct {
	mu       sync.Mutex
	values   []string
	replacer *strings.Replacer
}

func (s *valueSet) add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(value) >= minSecret && !slices.Contains(s.values, value) {
		s.values, s.replacer = append(s.values[max(0, len(s.values)-maxSecrets+1):], value), nil
	}
}

// masker returns a function that masks the values as they are, and as URLs and JSON write them.
func (s *valueSet) masker() func(string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.values) == 0 {
		return func(text string) string { return text }
	}
	if s.replacer == nil {
		var forms, pairs []string
		for _, value := range s.values {
			query, quoted := url.QueryEscape(value), strconv.Quote(value)
			component := strings.ReplaceAll(query, "+", "%20")
			forms = append(forms, value, strings.Join(strings.Fields(value), " "), quoted[1:len(quoted)-1], query,
				asForms.Replace(query), component, asScripts.Replace(component), url.PathEscape(value))
		}
		slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
		for _, form := range slices.Compact(forms) {
			if len(form) >= minSecret {
				pairs = append(pairs, form, outline.Mask)
			}
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	return s.replacer.Replace
}

// Forms and encodeURIComponent each escape a few characters otherwise than Go does.
var (
	asForms   = strings.NewReplacer("%2A", "*", "~", "%7E")
	asScripts = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
)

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
