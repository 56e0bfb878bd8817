package tab

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

// Notes says what went on out of sight, and returns the status of the first request that failed. Requests
// that went well are listed only with allRequests. A file chooser is noted once.
func (w *Watch) Notes(allRequests bool) (notes []string, status int) {
	const maxNotes = 5
	s := w.set
	mask := s.options.Secrets.Mask
	s.mu.Lock()
	defer s.mu.Unlock()
	notes = w.loginNotes()
	requests, status := w.requestNotes(allRequests)
	notes = append(notes, requests...)
	for _, refusal := range s.options.Bounds.RefusalsSince(w.Began) {
		notes = append(notes, "blocked: "+withHint(refusal.Err))
	}
	for _, m := range s.console {
		if m.thrown.After(w.Began) && m.tab == s.current {
			first, _, _ := strings.Cut(tool.Redact(mask(m.text)), "\n")
			notes = append(notes, "script error "+strconv.QuoteToGraphic(wire.Shorten(first, 200)))
		}
	}
	if len(notes) > maxNotes {
		notes = append(notes[:maxNotes], fmt.Sprintf("and %d more: see logs", len(notes)-maxNotes))
	}
	if d := s.downloadSince(w.Began); d != nil && !d.saved {
		notes = append(notes, fmt.Sprintf("downloading %q: save it with download", d.Name))
	}
	if t := w.shownFile(); t != nil && !network.IsText(t.file) {
		notes = append(notes, t.fileNote())
	}
	if s.chooser != nil {
		notes = append(notes, s.chooser.note())
		s.chooser = nil
	}
	if w.navigating() || (s.current != nil && w.requests().AwaitsScript(s.current.ID)) {
		notes = append(notes, "the page is still loading")
	}
	return notes, status
}

// requestNotes lists the requests of the page's scripts. Several reads that are pending share one line.
func (w *Watch) requestNotes(all bool) (notes []string, status int) {
	var origin string
	if t := w.set.current; t != nil {
		origin = t.origin
	}
	var reads []string
	for _, r := range w.requests() {
		if !r.ByScript() {
			continue
		}
		if r.Status >= 400 {
			status = cmp.Or(status, r.Status)
		}
		if !all && !r.Failed() && r.Answered() {
			continue
		}
		note := "request " + r.LineFrom(origin, w.set.options.Secrets.Mask)
		if r.Method == http.MethodGet && !r.Failed() && !r.Answered() {
			reads = append(reads, note)
		} else {
			notes = append(notes, note)
		}
	}
	if len(reads) > 1 {
		reads = []string{fmt.Sprint(len(reads), " requests pending")}
	}
	return append(notes, reads...), status
}

// withHint writes an error as a note.
func withHint(err error) string {
	if hint := wire.AsError(err).Hint; hint != "" {
		return err.Error() + ": " + hint
	}
	return err.Error()
}
