package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/bench/internal/measure"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// actionTimeout is that of an action that meets a fault, and briefTimeout that of one that is sent while the fault lasts.
	actionTimeout = 2 * time.Second
	briefTimeout  = 200 * time.Millisecond
	// coldTimeout replaces it for an opening, and the action after that.
	coldTimeout = 5 * time.Second
	// calmTimeout is that of a request that no fault hinders.
	calmTimeout = 30 * time.Second
)

// The ledger's runs: that of the callers whose actions meet faults, and that of all others.
const actingRun, otherRun = "acting", "other"

// lane runs one surface's rounds, in mount and PID namespaces of its own.
type lane struct {
	*surface
	witness witness
	proxies []*proxy
	server  *measure.Stream
	servers []process
	// cache is the user's cache folder, which has the guest's image.
	cache string

	// stream lives from round to round, and owns says that the session ends with it.
	stream *caller
	owns   bool
	// lengths has how long the latest actions without a fault took.
	lengths map[style][]time.Duration

	// actions is how many have been sent, and so the number of the last.
	actions  int
	claims   []claim
	round    string
	findings []finding
}

// assignment is what a lane is to do.
type assignment struct {
	Seed         uint64
	Cells        []cell
	Bin, Servers string
}

// outcome is a lane's report of one round. Its last one has no Kind, and has what showed only at the end.
type outcome struct {
	Kind     kind
	Index    int
	Phase    phase
	State    string
	Story    string
	Findings []finding
}

func runLane(a assignment) error {
	l := &lane{lengths: map[style][]time.Duration{}, round: "the calibration"}
	l.surface = surfaces[slices.IndexFunc(surfaces, func(s *surface) bool { return s.name == a.Cells[0].Surface })]
	l.witness.versions = l.act.tool == "syl-file"
	if err := l.furnish(a); err != nil {
		return err
	}
	if err := l.calibrate(); err != nil {
		return err
	}
	reports := json.NewEncoder(os.Stdout)
	report := func(o outcome) error {
		o.Findings, l.findings = l.findings, nil
		return reports.Encode(o)
	}
	done := map[kind]int{}
	for _, k := range order(a.Seed, a.Cells) {
		o, err := outcome{}, errNoVictim
		for attempt := 0; errors.Is(err, errNoVictim) && attempt < 100; attempt++ {
			o, err = l.play(newPlan(a.Seed, l.surface, k, done[k], attempt))
		}
		if err = errors.Join(err, report(o)); err != nil {
			return fmt.Errorf("%s: %w", l.round, err)
		}
		done[k]++
	}
	l.closeAll(false)
	l.judge(0)
	return report(outcome{Story: "at the end"})
}

func (l *lane) furnish(a assignment) error {
	path := os.Getenv("PATH")
	cache, _ := os.UserCacheDir() // without one, the guest's image is built anew
	l.cache = cache
	os.Clearenv()
	err := mountAll(a.Bin, a.Servers)
	for name, value := range map[string]string{
		"PATH": binDir + ":" + path, "HOME": homeDir, "LANG": "C.UTF-8", "SYL_ALLOW_VM": "1", "SYL_ALLOW_GUEST_EXEC": "1",
		"SYL_CONFIG_DIR": homeDir + "/config", "SYL_STATE_DIR": state.folder(), "SYL_RUNTIME_DIR": runtime.folder(),
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	// Under root, a desktop's apps run as another user.
	return errors.Join(err, l.makeWorkspace(), os.WriteFile(witnessLog, nil, 0o600), os.Chmod(witnessLog, 0o666), l.witness.watch(witnessLog))
}

// calibrate times actions of each style, and leaves the session open.
func (l *lane) calibrate() error {
	if err := l.ensureServed(); err != nil {
		return err
	}
	warm := []style{{}, {blind: l.answers}, {fresh: true}, {fresh: true, blind: l.answers}}
	for _, s := range slices.Concat([]style{coldStyle, coldStyle}, warm, warm, warm) {
		if s.cold {
			l.closeSession()
		}
		if a := l.take(s, calmTimeout); a.State != wire.Confirmed {
			return fmt.Errorf("without a fault, an action was %s", a)
		}
	}
	l.judge(0)
	return nil
}

// length is the lower quartile of the latest such actions' times, which follows the machine's load. The slower ones
// include those that had to connect again after a fault.
func (l *lane) length(s style) time.Duration {
	const latest = 9
	all := l.lengths[s]
	sorted := slices.Sorted(slices.Values(all[max(0, len(all)-latest):]))
	return sorted[len(sorted)/4]
}

// nextAction returns an action with a number that no other has.
func (l *lane) nextAction(s style, timeout time.Duration) (n int, c call) {
	l.actions++
	c = l.act
	switch {
	case s.cold && l.coldAct.tool != "":
		c = l.coldAct
	case l.answers && !s.blind:
		c.request = with(c.request, "until", "MARK done")
	}
	c.request = strings.ReplaceAll(c.request, "MARK", mark(l.actions))
	if s.cold && len(l.open) > 0 {
		opening := with(with(l.opening(true), "id", unheeded), "timeout", timeout.String())
		c.request = opening + "\n" + c.request
	}
	return l.actions, c
}

// take takes an action, and notes what syl claims of it.
func (l *lane) take(s style, timeout time.Duration) answer {
	n, action := l.nextAction(s, timeout)
	began := time.Now()
	a := l.do(action, s.fresh, timeout)
	if a.State == wire.Confirmed && timeout != briefTimeout {
		l.lengths[s] = append(l.lengths[s], a.at.Sub(began))
	}
	l.claims = append(l.claims, claim{n, a, l.round})
	return a
}

// callerFor returns the stream, or a new process.
func (l *lane) callerFor(tool, run string, fresh bool) (c *caller, err error) {
	if fresh || tool != l.act.tool {
		return startCaller(tool, run)
	}
	if !l.stream.alive() {
		l.stream, err = startCaller(tool, actingRun)
	}
	return l.stream, err
}

// do sends a request to a caller that no fault hits, and so must answer in time.
func (l *lane) do(c call, fresh bool, timeout time.Duration) answer {
	caller, err := l.callerFor(c.tool, otherRun, fresh)
	if err != nil {
		l.find(noRecovery, "%s did not start: %v", c.tool, err)
		return answer{}
	}
	caller.send(c.request, timeout)
	a, hung := caller.await(time.Now().Add(timeout + slack))
	if hung || a.State == "" {
		l.find(hang, "%s gave no result within %s for %.100s", c.tool, timeout+slack, c.request)
	}
	if caller != l.stream {
		l.end(caller)
	}
	return a
}

func (l *lane) end(c *caller) {
	if c != nil && c.end() {
		l.find(hang, "%s did not exit at the end of its input", c.cmd.Path)
	}
}

// must sends a request that has to be confirmed.
func (l *lane) must(c call, fresh bool) error {
	if c.tool == "" {
		return nil
	}
	if a := l.do(c, fresh, calmTimeout); a.State != wire.Confirmed {
		return fmt.Errorf("%s %.60s was %s", c.tool, c.request, a)
	}
	return nil
}
