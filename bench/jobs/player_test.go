package main

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

// recorder reads calls as a real driver does, and gives prepared answers.
type recorder struct {
	driver
	answers, sent []string
}

func (r *recorder) parse(call string) ([]string, func() (string, error), error) {
	names, _, err := r.driver.parse(call)
	return names, func() (string, error) {
		r.sent = append(r.sent, call)
		return r.answers[min(len(r.sent), len(r.answers))-1], nil
	}, err
}

func newPlayer(parser driver, answers ...string) (*player, *recorder) {
	r := &recorder{driver: parser, answers: answers}
	return &player{driver: r, task: "Rename draft.txt", transcript: io.Discard}, r
}

func TestAPlayUsesOnlyWhatAModelKnows(t *testing.T) {
	for _, c := range []struct {
		driver        driver
		call, refusal string
	}{
		{mcpDriver{}, `browser_click {"ref":"Draft.txt","button":"right"}`, ""},
		{mcpDriver{}, `browser_type {"target":"getByRole('textbox', {name: 'Rename'})","text":"new"}`, ""},
		{mcpDriver{}, `browser_click {"ref":"e7"}`, `shown "e7"`},
		{mcpDriver{}, `browser_click {"target":"getByRole('button', {name: 'Done'})"}`, `shown "Done"`},
		{mcpDriver{}, `browser_find {"regex":"/rename|done/i"}`, `shown "done"`},
		{mcpDriver{}, `do_steps {"steps":[{"tool":"browser_click","args":{"selector":".menu"}}]}`, `shown ".menu"`},
		{mcpDriver{}, `do_steps {"steps":[{"tool":"browser_eval","args":{}}]}`, "may not use"},
		{mcpDriver{}, `browser_run_code_unsafe {}`, "may not use"},
		{cliDriver{}, `fill "getByText('draft.txt')" new --submit && press Enter`, ""},
		{cliDriver{}, `press Enter && drag "getByText('draft.txt')" "#bin"`, `shown "#bin"`},
		{cliDriver{}, `press Enter && run-code rename`, "may not use"},
	} {
		p, r := newPlayer(c.driver, "done")
		err := p.play([]string{c.call})
		if c.refusal == "" && err != nil {
			t.Errorf("%s: %v", c.call, err)
		}
		if c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal) || len(r.sent) > 0) {
			t.Errorf("%s: %v, and %d calls were sent", c.call, err, len(r.sent))
		}
	}
}

func TestAPlayCopiesFromAnswersAndPaysForEachLook(t *testing.T) {
	const page = `- button "Save" [ref=e4]` + "\n" + `- generic [ref=e5] [box=100,20,50,10]: Greet`
	p, r := newPlayer(cliDriver{}, "loading", "loading", page, "")
	err := p.play(splitCalls("open x\n# a comment\nuntil \"Save\": snapshot\nclick <<\"Save\">>\n  && mousemove <<x 0.2 @: Greet>> <<y 1 @: Greet>>\n"))
	if want := []string{"open x", "snapshot", "snapshot", "click e4 && mousemove 110 30"}; err != nil || !slices.Equal(r.sent, want) {
		t.Errorf("sent %q: %v", r.sent, err)
	}
	if p.calls != 4 || p.bytes != 2*len("loading")+len(page) {
		t.Errorf("counted %+v", p.cost)
	}
}

func TestTotalsLeaveOutAJobThatEitherDidNotFinish(t *testing.T) {
	failed := result{cost{calls: 100}, errors.New("no")}
	ours, theirs, finished := totals([]result{{cost: cost{calls: 1}}, failed, {cost: cost{calls: 2}}}, []result{{cost: cost{calls: 3}}, {cost: cost{calls: 4}}, failed})
	if ours.calls != 1 || theirs.calls != 3 || finished != 1 {
		t.Errorf("%+v against %+v in %d jobs", ours, theirs, finished)
	}
}

func TestEveryJobHasAPlayForEachContender(t *testing.T) {
	for _, j := range jobs {
		s, err := readScript(j.name)
		for _, c := range contenders {
			if err != nil || len(s.plays[c.name]) == 0 {
				t.Errorf("%s has no play for %s: %v", j.name, c.name, err)
			}
		}
	}
}
