package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// player stands in for a model. It knows the task and the answers so far, and refuses a call that needs more.
type player struct {
	driver     driver
	url, task  string
	transcript io.Writer
	answers    []string
	cost
}

// play makes the calls, and stops at the first that fails.
func (p *player) play(calls []string) error {
	for i, call := range calls {
		if err := p.follow(call); err != nil {
			return fmt.Errorf("call %d: %w", i+1, err)
		}
	}
	return nil
}

// lookAgain matches a line whose call is made for as long as the last answer lacks a text.
var lookAgain = regexp.MustCompile(`^until "(.+?)": (.+)`)

const maxLooks = 30

func (p *player) follow(line string) error {
	parts := lookAgain.FindStringSubmatch(line)
	if parts == nil {
		return p.call(line)
	}
	wanted, call := parts[1], parts[2]
	for looks := 0; !strings.Contains(p.lastAnswer(), wanted); looks++ {
		if looks == maxLooks {
			return fmt.Errorf("%q did not show", wanted)
		}
		if err := p.call(call); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) lastAnswer() string {
	if len(p.answers) == 0 {
		return ""
	}
	return p.answers[len(p.answers)-1]
}

func (p *player) playByHand(calls io.Reader) {
	for lines := bufio.NewScanner(calls); lines.Scan(); {
		if err := p.call(lines.Text()); err != nil {
			fmt.Fprintf(p.transcript, "error: %.200v\n", err)
		}
		fmt.Fprintln(p.transcript, "ready")
	}
}

func (p *player) call(written string) error {
	call, err := p.expand(written)
	if err != nil {
		return err
	}
	names, send, err := p.driver.parse(call)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !p.knows(name) {
			return fmt.Errorf("neither the task nor an answer has shown %q", name)
		}
	}
	began := time.Now()
	answer, err := send()
	took := time.Since(began)
	p.add(cost{calls: 1, bytes: len(answer), time: took})
	p.answers = append(p.answers, answer)
	fmt.Fprintf(p.transcript, "> %s\n%s\n(%d bytes, %d ms)\n", call, answer, len(answer), took.Milliseconds())
	return err
}

// anyPage lists the names that a model can use before it has seen a page: common roles, and the focused element.
var anyPage = strings.Fields("button checkbox combobox feed gridcell link listitem menuitem option row slider status textbox :focus")

func (p *player) knows(name string) bool {
	if slices.Contains(anyPage, name) {
		return true
	}
	known := p.task + strings.Join(p.answers, "\n")
	fold := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	return strings.Contains(fold(known), fold(name))
}

// saw checks that an answer has shown the job done.
func (p *player) saw(evidence *regexp.Regexp) error {
	if !slices.ContainsFunc(p.answers, evidence.MatchString) {
		return fmt.Errorf("no answer has shown %s", evidence)
	}
	return nil
}

var (
	// placeholder matches <<PATTERN>>, and <<x SHARE PATTERN>> or the same with y.
	placeholder = regexp.MustCompile(`<<(?:([xy]) ([\d.]+) )?(.+?)>>`)
	nextRef     = regexp.MustCompile(`\[(?:ref=)?((?:f\d+)?e\d+)\]`)
	nextBox     = regexp.MustCompile(`\[box=(-?\d+),(-?\d+),(\d+),(\d+)\]`)
)

// expand fills in the app's address, and the refs and places that a model would copy from an answer.
func (p *player) expand(call string) (expanded string, err error) {
	expanded = placeholder.ReplaceAllStringFunc(strings.ReplaceAll(call, "$URL", p.url), func(written string) string {
		parts := placeholder.FindStringSubmatch(written)
		value, lookErr := p.lookUp(parts[1], parts[2], parts[3])
		err = errors.Join(err, lookErr)
		return value
	})
	return expanded, err
}

// lookUp returns the ref that follows a pattern or, given an axis, the coordinate at a share of the box that follows it.
func (p *player) lookUp(axis, share, pattern string) (string, error) {
	if axis == "" {
		ref, err := p.after(pattern, nextRef)
		if err != nil {
			return "", err
		}
		return ref[0], nil
	}
	box, err := p.after(pattern, nextBox)
	if err != nil {
		return "", err
	}
	if axis == "y" {
		box = box[1:]
	}
	start, _ := strconv.ParseFloat(box[0], 64)
	size, _ := strconv.ParseFloat(box[2], 64)
	part, err := strconv.ParseFloat(share, 64)
	return fmt.Sprintf("%.0f", start+part*size), err
}

// after finds a pattern in the latest answer that has it, and returns the groups of the next match of wanted.
// An @ in the pattern stands for an element's marks in brackets, and the search for wanted then starts there.
func (p *player) after(pattern string, wanted *regexp.Regexp) ([]string, error) {
	if !strings.Contains(pattern, "@") {
		pattern += "(?P<here>)"
	}
	compiled, err := regexp.Compile(strings.Replace(pattern, "@", `(?P<here>(?:\[[^]]*\] ?)+)`, 1))
	if err != nil {
		return nil, err
	}
	for _, answer := range slices.Backward(p.answers) {
		places := compiled.FindStringSubmatchIndex(answer)
		if places == nil {
			continue
		}
		if groups := wanted.FindStringSubmatch(answer[places[2*compiled.SubexpIndex("here")]:]); groups != nil {
			return groups[1:], nil
		}
	}
	return nil, fmt.Errorf("no answer has shown %s", pattern)
}
