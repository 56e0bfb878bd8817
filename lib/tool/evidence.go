package tool

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/field"
	"github.com/syl-tools/syl/lib/internal/keeper"
	"github.com/syl-tools/syl/lib/internal/lease"
	"github.com/syl-tools/syl/lib/internal/ledger"
	"github.com/syl-tools/syl/lib/sys/atomicfile"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// opPicture asks a keeper for a picture, by whichever op its tool takes one.
	opPicture = "_picture"
	// A picture gets pictureWait, or hurriedWait once its request was cancelled or ran out of time.
	pictureWait = 10 * time.Second
	hurriedWait = time.Second
)

// picture is an image file's content and extension.
type picture struct {
	data      []byte
	extension string
}

func readPicture(path string) (picture, error) {
	data, err := os.ReadFile(path)
	return picture{data, filepath.Ext(path)}, err
}

// keep stores a picture, if there is one, with a run's evidence.
func (p picture) keep(run, name string) (string, error) {
	if p.data == nil {
		return "", nil
	}
	dir, err := ledger.EvidenceDir(run)
	if err != nil {
		return "", err
	}
	kept := filepath.Join(dir, name+p.extension)
	return kept, atomicfile.WriteFile(kept, p.data, 0o600)
}

// keepsScreen reports whether what the session shows may be stored. While a person has it, it may not.
func (g *guard) keepsScreen() bool {
	if !keepsEvidence() || g.front.panel {
		return false
	}
	taken, _, err := lease.TakenOver(g.request.key().String())
	return !taken && err == nil
}

func (g *guard) pictureBefore() error {
	if g.acts && g.hasSession() && g.keepsScreen() {
		ctx := g.Context
		if ends := g.caller.GrantEnds; !ends.IsZero() { // half of an approval is left for the action
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, ends.Add(-grantLife/2))
			defer cancel()
		}
		g.before = g.takePicture(ctx, pictureWait)
	}
	return nil
}

// pictureAfter is the result's own picture, or else a new one if the request changed its session.
func (g *guard) pictureAfter(result *wire.Result) (picture, error) {
	if image := gjson.GetBytes(result.Fields, "image").Str; image != "" {
		return readPicture(image)
	}
	if !g.acts || !g.hasSession() || !result.WasDispatched() {
		return picture{}, nil
	}
	wait := pictureWait
	if g.Err() != nil {
		wait = hurriedWait
	}
	return g.takePicture(context.WithoutCancel(g), wait), nil
}

// takePicture gives none for a session that is not open yet, has no screen or is stuck: no action fails for that.
func (g *guard) takePicture(ctx context.Context, wait time.Duration) picture {
	conn, err := keeper.Dial(g.request.key())
	if err != nil {
		return picture{}
	}
	defer conn.Drop()
	ctx, cancel := keeper.WithTimeout(ctx, wait)
	defer cancel()
	onlooker := g.caller
	onlooker.Watching = true
	reply, _ := conn.Do(ctx, keeper.Request{Op: opPicture, Caller: onlooker, Passive: true}, func(keeper.Reply) {})
	path := gjson.GetBytes(reply.Fields, "image").Str
	taken, _ := readPicture(path)
	_ = os.Remove(path)
	return taken
}

// servePicture runs the tool's first Kept read that gives an image or is named as a shot.
func (c *Call) servePicture(driver Driver) ([]byte, error) {
	for i := range c.tool.Ops {
		op := &c.tool.Ops[i]
		if !op.kept || op.spec.Kind != wire.Read || (!op.spec.Image && !strings.HasSuffix("_"+op.spec.Name, "_shot")) {
			continue
		}
		request, fields, given := reflect.New(op.request), field.Of(op.request), `{}`
		if field.Find(fields, "format") != nil {
			given = `{"format":"png"}`
		}
		if err := field.Decode(gjson.Parse(given), field.Target{Value: request.Elem(), Fields: fields}); err != nil {
			return nil, err
		}
		c.spec = op.spec
		return c.invoke(op, driver, request.Interface())
	}
	return nil, nil
}
