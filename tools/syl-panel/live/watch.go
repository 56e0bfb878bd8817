package live

import (
	"context"
	"fmt"
	"hash/maphash"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/wire"
)

const (
	// linger is how long a session's tool is kept after its last frame.
	linger    = 5 * time.Second
	frameWait = "20s"
	maxScreen = 4 << 20
)

// Frame is a session at one moment. It has only Hash if that is the one that the page has already.
type Frame struct {
	Hash  string `json:"hash"`
	Title string `json:"title,omitempty"`
	// Origin is a page's. Whoever types a password must see where it goes, and a picture could show anything.
	Origin string `json:"origin,omitempty"`
	Image  []byte `json:"image,omitempty"`
	// ANSI draws a whole terminal of Cols and Rows.
	ANSI string `json:"ansi,omitempty"`
	Cols int    `json:"cols,omitempty"`
	Rows int    `json:"rows,omitempty"`
}

type watcher struct {
	mu sync.Mutex
	runner
	// users and idle are guarded by the lock of Tools.
	users int
	idle  *time.Timer
}

func (t *Tools) watch(session string) (w *watcher, done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	w = t.watchers[session]
	if w == nil {
		w = &watcher{runner: runner{env: t.env}}
		w.idle = time.AfterFunc(linger, func() { t.dismiss(session, w) })
		t.watchers[session] = w
	}
	w.users++
	return w, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		w.users--
		w.idle.Reset(linger)
	}
}

func (t *Tools) dismiss(session string, w *watcher) {
	t.mu.Lock()
	unused := w.users == 0 && t.watchers[session] == w
	if unused {
		delete(t.watchers, session)
	}
	t.mu.Unlock()
	if unused {
		w.close()
	}
}

var seed = maphash.MakeSeed()

// Frame takes one of SURFACE:NAME. Nothing else ever does, so a session that no page asks for costs nothing.
func (t *Tools) Frame(ctx context.Context, session, known string, small bool) (Frame, error) {
	surface, name := split(session)
	op := t.viewer(surface)
	if op == nil || name == "" {
		return Frame{}, wire.Errorf(wire.CodeUnavailable, "no installed tool can show this session")
	}
	req := request{Session: name, Timeout: frameWait, Fit: small && op.Takes("fit")}
	if op.Watch == wire.WatchTerminal {
		req.Format, req.MaxText = "ansi", maxScreen
	}
	w, done := t.watch(session)
	defer done()
	w.mu.Lock()
	defer w.mu.Unlock()
	result := w.do(ctx, op, req)
	if result.Error != nil {
		return Frame{}, result.Error
	}
	f := Frame{Title: wire.Printable(gjson.GetBytes(result.Fields, "title").Str)}
	if op.Watch == wire.WatchTerminal {
		f = screen(gjson.ParseBytes(result.Fields))
	} else {
		var err error
		if f.Image, err = os.ReadFile(gjson.GetBytes(result.Fields, "image").Str); err != nil {
			return Frame{}, err
		}
		discard(result)
	}
	if address, err := url.Parse(gjson.GetBytes(result.Fields, "url").Str); err == nil && address.Host != "" {
		f.Origin = wire.Printable(address.Scheme + "://" + address.Host)
	}
	f.Hash = fmt.Sprint(maphash.Bytes(seed, f.Image), maphash.String(seed, f.Origin+"\n"+f.Title+f.ANSI), f.Cols, f.Rows)
	if f.Hash == known {
		return Frame{Hash: known}, nil
	}
	return f, nil
}

// discard removes a result's picture, which may show what a person is typing.
func discard(result wire.Result) {
	if path := gjson.GetBytes(result.Fields, "image").Str; path != "" {
		_ = os.Remove(path) // it goes with its session at the latest
	}
}

// controls matches each colour code, each string such as a link, and each other control but the line end.
var controls = regexp.MustCompile(`\x1b\[[0-9;:]*m|\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x{9f}]`)

// screen lets a program's output set colours, and nothing else.
func screen(capture gjson.Result) Frame {
	f := Frame{Cols: int(capture.Get("cols").Int()), Rows: int(capture.Get("rows").Int())}
	coloured := controls.ReplaceAllStringFunc(capture.Get("ansi").Str, func(code string) string {
		if strings.HasPrefix(code, "\x1b[") {
			return code
		}
		return ""
	})
	cursor := fmt.Sprintf("\x1b[%d;%dH\x1b[?25h", capture.Get("cursor.row").Int()+1, capture.Get("cursor.col").Int()+1)
	if code := capture.Get("exit_code"); code.Exists() {
		f.Title, cursor = "exited with "+code.Raw, "\x1b[?25l"
	}
	// Without wrapping, a character whose width the two terminals disagree on spoils only its own row.
	f.ANSI = "\x1b[0m\x1b[?7l\x1b[2J\x1b[H" + strings.ReplaceAll(coloured, "\n", "\r\n") + cursor
	return f
}
