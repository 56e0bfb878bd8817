// Command browser compares syl-browse with agent-browser, Playwright MCP and the Chrome DevTools MCP,
// each as an MCP server that drives its own copy of the same Chromium.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
)

const startRounds, clickRounds = 5, 25

const (
	saveButton  = `<button type=button onclick="saved.textContent = 'Saved ' + ++count + ' times'">Save</button>`
	savedStatus = `<p id=saved role=status></p><script>count = 0</script>`
	form        = `<!doctype html><title>Form</title><h1>Account</h1><form><label>Name <input></label> <label>Mail <input type=email></label>
<label>Country <select><option>Denmark<option>Norway</select></label> <label><input type=checkbox> News</label>
` + saveButton + `</form>` + savedStatus
)

func serve(site *http.ServeMux, path, html string) {
	site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, html) })
}

func sorted(samples measure.Samples) measure.Samples {
	slices.Sort(samples)
	return samples
}

func main() {
	measure.Main(func(b *measure.Bench) (err error) {
		pages := http.NewServeMux()
		serve(pages, "/form", form)
		site := httptest.NewServer(pages)
		defer site.Close()
		drivers, err := prepare(b)
		if err != nil {
			return err
		}
		if err := coldStart(b, drivers, site.URL+"/form"); err != nil {
			return err
		}
		var all []*running
		for _, d := range drivers {
			r, startErr := d.start(site.URL + "/form")
			if startErr != nil {
				return startErr
			}
			defer func() { err = errors.Join(err, r.stop()) }()
			all = append(all, r)
		}
		if err := errors.Join(listing(b, all[0], all[2]), click(b, all[0], all[1], all[2], all[3])); err != nil {
			return err
		}
		if err := largeSnapshot(b, all[2], pages, site.URL); err != nil {
			return err
		}
		return hugeClicks(b, pages, site.URL)
	})
}

func medians(names []string, samples []measure.Samples) (fastest int) {
	for i, s := range samples {
		fmt.Printf("      %s: p50 %.1f ms\n", names[i], s.Percentile(50).Seconds()*1000)
	}
	best := slices.MinFunc(samples, func(a, b measure.Samples) int { return cmp.Compare(a.Percentile(50), b.Percentile(50)) })
	return slices.IndexFunc(samples, func(s measure.Samples) bool { return slices.Equal(s, best) })
}

// coldStart times each from the start of its process to a snapshot. A first round warms the disk cache.
func coldStart(b *measure.Bench, drivers []driver, url string) error {
	samples, names := make([]measure.Samples, len(drivers)), make([]string, len(drivers))
	for round := range startRounds + 1 {
		for i, d := range drivers {
			began := time.Now()
			r, err := d.start(url)
			if err != nil {
				return err
			}
			names[i] = d.name
			if round > 0 {
				samples[i] = sorted(append(samples[i], time.Since(began)))
			}
			if err := r.stop(); err != nil {
				return err
			}
		}
	}
	peer := 1 + medians(names[1:], samples[1:])
	b.Ratio("cold start to a snapshot, against "+names[peer], 1, samples[0], samples[peer])
	return nil
}

func listing(b *measure.Bench, syl, playwright *running) error {
	ours, err := syl.Request("tools/list", "{}")
	theirs, theirErr := playwright.Request("tools/list", "{}")
	b.Report("the browser profile's tools/list, against Playwright MCP's", 2*len(ours) <= len(theirs),
		fmt.Sprintf("%.3f× (at most 0.5×): %d bytes against %d", float64(len(ours))/float64(len(theirs)), len(ours), len(theirs)))
	return errors.Join(err, theirErr)
}

// showing makes a contender of a step whose text must show the page's count of clicks go up.
func showing(count *int, step func() (string, error)) func() error {
	return func() error {
		*count++
		text, err := step()
		if want := fmt.Sprintf("Saved %d times", *count); err == nil && !strings.Contains(text, want) {
			return fmt.Errorf("%q is not in %s", want, text)
		}
		return err
	}
}

func click(b *measure.Bench, syl, agent, playwright, devtools *running) error {
	var ours, theirs int
	alone := func(r *running) func() error {
		return func() error { _, err := r.clickSave(); return err }
	}
	samples, err := measure.Alternate(clickRounds,
		showing(&ours, func() (string, error) {
			return syl.Call(syl.click, fmt.Sprintf(`{"ref":%q,"until":"Saved %d times"}`, syl.save, ours))
		}),
		showing(&theirs, func() (string, error) {
			if _, err := agent.clickSave(); err != nil {
				return "", err
			}
			return agent.Call(agent.snapshot, `{"interactive":false}`)
		}),
		alone(devtools),
		showing(&ours, syl.clickSave),
		showing(&theirs, func() (string, error) {
			if _, err := measure.Run(agent.argv[0], "click", "@"+agent.save); err != nil {
				return "", err
			}
			return measure.Run(agent.argv[0], "snapshot")
		}),
		alone(playwright),
	)
	if err != nil {
		return err
	}
	medians([]string{"DevTools MCP's click"}, samples[2:3])
	b.Ratio("click with until and its diff, against agent-browser's click and snapshot by MCP", 0.4, samples[0], samples[1])
	b.Ratio("click with default settling, against the same by MCP", 1, samples[3], samples[1])
	b.Ratio("click with until and its diff, against agent-browser's click and snapshot by its command line", 0.4, samples[0], samples[4])
	b.Ratio("click with default settling, against the same by its command line", 0.5, samples[3], samples[4])
	b.Ratio("click with default settling, against Playwright MCP's click", 0.15, samples[3], samples[5])
	return nil
}

// keeperMemory reports the largest of syl's keepers.
func keeperMemory(b *measure.Bench) error {
	out, err := measure.Run("syl-browse", "list")
	var listed struct {
		Sessions []struct {
			PID int `json:"keeper_pid"`
		}
	}
	if err = errors.Join(err, json.Unmarshal([]byte(out), &listed)); err != nil {
		return err
	}
	var most float64
	for _, session := range listed.Sessions {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", session.PID))
		if err != nil {
			return err
		}
		kib, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		most = max(most, kib*1024/1e6)
	}
	b.Report("the keeper's resident memory afterwards", most > 0 && most < 60, fmt.Sprintf("%.1f MB (under 60)", most))
	return nil
}
