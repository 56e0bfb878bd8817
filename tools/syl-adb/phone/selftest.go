package phone

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-adb/adb"
)

// Check is one thing that syl relies on, and why it does not hold on this device.
type Check struct {
	Name    string `json:"name"`
	Problem string `json:"problem,omitempty"`
}

// Report is the checks of one device.
type Report struct {
	Text   string  `json:"text"`
	Checks []Check `json:"checks"`
}

// Selftest tries what the other ops rely on. It sends a key that means nothing, and deletes the file it writes.
func (p *Phone) Selftest(c *tool.Call, _ *OnDevice) (*Report, error) {
	identity, failed := p.bound.Load(), 0
	report := &Report{Text: fmt.Sprintf("%s, Android %s (SDK %d)", identity.Model, identity.Android, identity.SDK)}
	for _, check := range []struct {
		name string
		run  func(*tool.Call) error
	}{
		{"shell", p.checkShell}, {"picture", p.checkPicture}, {"tree", p.checkTree}, {"input", p.checkInput},
		{"power and lock", p.checkPower}, {"apps", p.checkApps}, {"logcat", p.checkLog}, {"files", p.checkFiles},
	} {
		result, line := Check{Name: check.name}, "\nok      "+check.name
		if err := check.run(c); transportFault(err) || c.Err() != nil {
			return report, cmp.Or(err, c.Err())
		} else if err != nil {
			result.Problem, line = err.Error(), fmt.Sprintf("\nFAILED  %s: %v", check.name, err)
			failed++
		}
		report.Checks, report.Text = append(report.Checks, result), report.Text+line
	}
	if failed > 0 {
		return report, tool.Proven(wire.Errorf(wire.CodeRefused, "%d of %d checks failed", failed, len(report.Checks)))
	}
	return report, nil
}

func (p *Phone) checkShell(c *tool.Call) error {
	const awkward = "a  'b' \"c\" $HOME `id` %s \\ * é\nz"
	for range 2 { // the second has a shell that was started ahead
		stdout, stderr := bounded{limit: maxOutput}, bounded{limit: maxOutput}
		code, err := p.shells.Run(c, p.device(), adb.Command{
			Line: words("printf", "%s", awkward) + "; echo oops >&2; exit 7", Stdout: &stdout, Stderr: &stderr, Before: c.Dispatch,
		})
		if err != nil {
			return err
		} else if string(stdout.data) != awkward || string(stderr.data) != "oops\n" || code != 7 {
			return fmt.Errorf("the shell answered %q, %q and %d", stdout.data, stderr.data, code)
		}
	}
	return nil
}

func (p *Phone) checkPicture(c *tool.Call) error {
	l, err := p.look(c, mainDisplay, false)
	if err != nil {
		return err
	}
	if l.focus == "" {
		return errors.New("no window has the focus: is the screen on?")
	}
	_, damaged := l.pixels()
	_, misfit := l.touchPoint(0, 0)
	return cmp.Or(damaged, misfit)
}

func (p *Phone) checkTree(c *tool.Call) error {
	tree, err := p.dump(c)
	if err == nil && len(tree.Nodes) == 0 {
		return errors.New("the window has no widgets")
	}
	return err
}

func (p *Phone) checkInput(c *tool.Call) error {
	return (&action{Phone: p, c: c}).send("input keyevent KEYCODE_UNKNOWN")
}

func (p *Phone) checkPower(c *tool.Call) error {
	_, unknown := p.awake(c)
	_, _, err := p.keyguard(c)
	return cmp.Or(unknown, err)
}

func (p *Phone) checkApps(c *tool.Call) error { return p.checkInstalled(c, "android") }

func (p *Phone) checkLog(c *tool.Call) error {
	out, err := p.read(c, (&LogcatRequest{Lines: 1, Level: "verbose"}).line())
	if err == nil && (out.code != 0 || out.text() == "") {
		return out.refusal("logcat")
	}
	return err
}

func (p *Phone) checkFiles(c *tool.Call) error {
	folder, err := p.read(c, "echo "+scratch)
	if err != nil {
		return err
	}
	content := []byte(strings.Repeat(rand.Text()+"\r\n\x00", 5000))
	remote := folder.text() + "/syl selftest " + rand.Text()[:10]
	if err := p.push(c, bytes.NewReader(content), 0o600, remote); err != nil {
		return err
	}
	back, err := p.pull(c, remote)
	if err == nil && !bytes.Equal(back, content) {
		err = errors.New("a file came back changed")
	}
	_, left := p.change(c, words("rm", remote))
	return cmp.Or(err, left)
}
