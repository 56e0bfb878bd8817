package timeline

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the template and its style
	"encoding/base64"
	"fmt"
	"html/template"
	"mime"
	"net/url"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
)

// maxEmbedded bounds the pictures of a report, which a browser must load as one file.
const maxEmbedded = 64 << 20

// CSS is the colours, and the style of the parts.
//
//go:embed timeline.css
var CSS string

//go:embed timeline.html
var source string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"dollars": dollars, "lasted": lasted, "count": count}).Parse(source))
})

func dollars(amount float64) string {
	if amount < 1 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

func lasted(ms float64) string {
	if ms < 1000 {
		return fmt.Sprintf("%.0f ms", max(ms, 1))
	}
	return time.Duration(ms * float64(time.Millisecond)).Round(100 * time.Millisecond).String()
}

func count(n int) string {
	if n < 10000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%.1fk", float64(n)/1000)
}

// Part is a piece of a timeline's HTML. Its ID stays the same while its content changes.
type Part struct {
	ID   string        `json:"id"`
	HTML template.HTML `json:"html,omitempty"`
}

type summary struct {
	Name                                 string
	Task                                 *Task
	Taints                               []control.Taint
	Tasks, Actions, Unconfirmed          int
	Turns, Tokens, Earlier, Damaged, Cut int
	CostUSD                              float64
	CostUnknown                          bool
}

type shownStep struct {
	Step
	BeforeURL, AfterURL template.URL
}

// Parts returns the summary and then each step. Their pictures are at evidence/RUN/NAME, for [OpenPicture].
func (r *Run) Parts() ([]Part, error) {
	return r.parts(func(name string) (string, bool) {
		return "evidence/" + url.PathEscape(r.Name) + "/" + url.PathEscape(name), true
	})
}

func (r *Run) parts(locate func(picture string) (string, bool)) ([]Part, error) {
	steps, earlier := r.steps()
	head := summary{Name: r.Name, Taints: r.taints, Tasks: len(r.tasks), Actions: r.actions, Unconfirmed: r.unsettled, Earlier: earlier}
	if r.ledger != nil {
		head.Damaged = r.ledger.Damaged
	}
	for _, t := range r.tasks {
		head.Turns += t.spent.Turns
		head.Tokens += tokens(t.spent)
		head.CostUSD += t.spent.CostUSD
		head.CostUnknown = head.CostUnknown || t.spent.CostUnknown
		if len(r.tasks) == 1 {
			head.Task = t
		}
	}
	address := func(name string) template.URL {
		if name == "" {
			return ""
		}
		at, ok := locate(name)
		if !ok {
			head.Cut++
		}
		return template.URL(at)
	}
	parts := make([]Part, len(steps)+1)
	for i := len(steps); i > 0; i-- { // backwards, so that it is the oldest pictures that do not fit
		step := steps[i-1]
		html, err := render("step", shownStep{step, address(step.Before), address(step.After)})
		if err != nil {
			return nil, err
		}
		parts[i] = Part{step.ID, html}
	}
	html, err := render("summary", head)
	parts[0] = Part{"summary", html}
	return parts, err
}

func render(name string, data any) (template.HTML, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

// OpenPicture opens one of a run's pictures, and nothing else, whatever the names are.
func OpenPicture(run, name string) (file *os.File, mediaType string, err error) {
	dir, err := tool.StateDir("evidence")
	if err != nil {
		return nil, "", err
	}
	mediaType = mime.TypeByExtension(path.Ext(name))
	if mediaType != "image/png" && mediaType != "image/jpeg" {
		return nil, "", os.ErrNotExist
	}
	file, err = os.OpenInRoot(dir, path.Join(run, name))
	return file, mediaType, err
}

// Report is the timeline as a page with its pictures inside it, and no script. It also counts the steps.
func (r *Run) Report() (page []byte, steps int, err error) {
	room := maxEmbedded
	parts, err := r.parts(func(name string) (string, bool) {
		file, mediaType, err := OpenPicture(r.Name, name)
		if err != nil {
			return "", false
		}
		defer file.Close()
		var data bytes.Buffer
		if _, err := data.ReadFrom(file); err != nil || data.Len() > room {
			return "", false
		}
		room -= data.Len()
		return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data.Bytes()), true
	})
	if err != nil {
		return nil, 0, err
	}
	sum := sha256.Sum256([]byte(CSS))
	html, err := render("report", struct {
		Name, StyleHash string
		Style           template.CSS
		Parts           []Part
	}{r.Name, base64.StdEncoding.EncodeToString(sum[:]), template.CSS(CSS), parts})
	return []byte(html), len(parts) - 1, err
}
