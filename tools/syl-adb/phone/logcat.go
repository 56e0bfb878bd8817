package phone

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/internal/guest"
	"github.com/syl-tools/syl/tools/syl-adb/adb"
)

// LogcatRequest chooses lines of the log.
type LogcatRequest struct {
	OnDevice
	Lines int    `json:"lines" default:"100" min:"1" max:"10000" help:"How many of the last lines"`
	Level string `json:"level" default:"verbose" enum:"verbose,debug,info,warn,error,fatal" syl:"log" help:"The least that counts"`
	Tag   string `json:"tag,omitempty" syl:"log" help:"Only this tag"`
	App   string `json:"app,omitempty" syl:"log" help:"Only this package, which must be running"`
}

var logTag = regexp.MustCompile(`^[^\s:,\x00-][^\s:,\x00]{0,127}$`)

// Validate refuses what logcat would read as another filter or an option.
func (r *LogcatRequest) Validate() error {
	if r.Tag != "" && !logTag.MatchString(r.Tag) {
		return fmt.Errorf("%.40q is not a tag that logcat can filter by", r.Tag)
	}
	if r.App != "" && !packageName.MatchString(r.App) {
		return fmt.Errorf("%.80q is not the name of a package", r.App)
	}
	return nil
}

// line cuts with tail, as logcat's own count comes before its filters.
func (r *LogcatRequest) line() string {
	filter, lookup := words(cmp.Or(r.Tag, "*")+":"+strings.ToUpper(r.Level[:1])), ""
	if r.Tag != "" {
		filter += " '*:S'"
	}
	if r.App != "" {
		lookup, filter = fmt.Sprintf("pid=$(pidof -s %s) || { echo the app is not running >&2; exit 1; }; ", r.App), "--pid=$pid "+filter
	}
	return fmt.Sprintf("set -o pipefail; %slogcat -d -v threadtime %s | tail -n %d", lookup, filter, r.Lines)
}

// Log is lines of the device's log.
type Log struct {
	Text      string `json:"text"`
	Truncated bool   `json:"truncated,omitempty"`
}

// Logcat returns the end of the log. It spends nothing, so it needs no more of the keeper than the device's name.
func Logcat(c *tool.Call, r *LogcatRequest) (*Log, error) {
	var identity Identity
	if err := c.Ask(IdentifySpec, tool.None{}, &identity); err != nil {
		return nil, err
	}
	ended, err := runJob(c, &guest.Job{Line: r.line(), ReadOnly: true}, func(cmd adb.Command) (int, error) { return identity.Device.Run(c, cmd) })
	if err != nil {
		return nil, err
	}
	if complaint, _ := ended.Stderr.Text(c.MaxText()); *ended.Code != 0 {
		return nil, answer{code: *ended.Code, stderr: []byte(complaint)}.refusal("logcat")
	}
	log := &Log{}
	log.Text, log.Truncated = ended.Stdout.Text(c.MaxText())
	return log, nil
}
