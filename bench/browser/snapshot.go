package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
)

const (
	snapshotRounds = 5
	// tableRows of five elements each make the page for snapshots.
	tableRows = 4000
)

func tableRow(i int) string {
	return fmt.Sprintf(`<tr><td><a href="#%d">Order %[1]d</a><td><button>Cancel</button>`, i+1)
}

// repeated joins so many pieces, with another after three quarters of them.
func repeated(count int, piece func(int) string, deep string) string {
	var html strings.Builder
	for i := range count {
		if i == count*3/4 {
			html.WriteString(deep)
		}
		html.WriteString(piece(i))
	}
	return html.String()
}

// lateTable is a page that gets its table only when it is told to, and says when that is drawn. So the next snapshot
// is the first of that table, even for a contender that looks at each page as it opens it.
const lateTable = `<!doctype html><title>Table</title><body><script>
const told = new EventSource("/table/told");
told.onmessage = ({data}) => {
  told.close();
  document.body.innerHTML = data;
  requestAnimationFrame(() => requestAnimationFrame(() => navigator.sendBeacon("/table/drawn")));
};
</script>`

// serveTable serves lateTable, and returns the function that fills the one that is open.
func serveTable(site *http.ServeMux) (fill func() error) {
	told, drawn := make(chan string), make(chan struct{}, 1)
	serve(site, "/table", lateTable)
	site.HandleFunc("/table/told", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		select {
		case html := <-told:
			_, _ = io.WriteString(w, "data: "+html+"\n\n")
		case <-r.Context().Done():
		}
	})
	site.HandleFunc("/table/drawn", func(http.ResponseWriter, *http.Request) { drawn <- struct{}{} })
	return func() error {
		for tell, late := told, time.After(time.Minute); ; tell = nil {
			select {
			case tell <- "<table>" + repeated(tableRows, tableRow, "") + "</table>":
			case <-drawn:
				return nil
			case <-late:
				return errors.New("the table was not drawn")
			}
		}
	}
}

// viewer is a contender that opens a page and takes whole snapshots.
type viewer struct {
	name          string
	open          func(url string) (string, error)
	snapshot      func() (string, error)
	first, second measure.Samples
}

// round loads the table anew, and times two snapshots of it.
func (v *viewer) round(url string, fill func() error) error {
	if _, err := v.open(url); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	for _, samples := range []*measure.Samples{&v.first, &v.second} {
		began := time.Now()
		text, err := v.snapshot()
		*samples = sorted(append(*samples, time.Since(began)))
		if err != nil {
			return err
		}
		if strings.Count(text, `button "Cancel"`) != tableRows {
			return fmt.Errorf("the snapshot is not whole: %.300s", text)
		}
	}
	return nil
}

// largeSnapshot drives syl-browse as a stream, since syl-mcp gives a model no more than 64 KB at once.
func largeSnapshot(b *measure.Bench, playwright *running, site *http.ServeMux, base string) error {
	syl, err := measure.Start("syl-browse")
	if err != nil {
		return err
	}
	defer syl.Close()
	do := func(request string) (string, error) {
		result, err := syl.Do(request)
		return result.Text, err
	}
	ours := &viewer{
		name: "syl", open: func(url string) (string, error) { return do(fmt.Sprintf(`{"op":"open","url":%q}`, url)) },
		snapshot: func() (string, error) { return do(`{"op":"snapshot","full":true}`) },
	}
	theirs := &viewer{name: playwright.name, open: playwright.visit, snapshot: func() (string, error) { return playwright.Call(playwright.snapshot, "{}") }}
	fill := serveTable(site)
	for round := range snapshotRounds + 1 {
		for _, v := range []*viewer{ours, theirs} {
			if err := v.round(fmt.Sprint(base, "/table?", round), fill); err != nil {
				return fmt.Errorf("%s: %w", v.name, err)
			}
			if round == 0 { // it warms up
				v.first, v.second = nil, nil
			}
		}
	}
	b.Ratio("a first full snapshot of 20,000 elements, against "+theirs.name, 0.1, ours.first, theirs.first)
	b.Ratio("a repeated full snapshot of 20,000 elements, against "+theirs.name, 0.1, ours.second, theirs.second)
	return keeperMemory(b)
}
