package main

import (
	"embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed plays/*.txtar
var scripts embed.FS

// script is a job's file in plays/.
type script struct {
	// task is what a person asks for.
	task string
	// evidence matches what a model must have read to report the job done.
	evidence *regexp.Regexp
	// plays has each contender's calls.
	plays map[string][]string
}

func readScript(job string) (script, error) {
	text, err := scripts.ReadFile("plays/" + job + ".txtar")
	if err != nil {
		return script{}, err
	}
	archive := txtar.Parse(text)
	s := script{task: string(archive.Comment), plays: map[string][]string{}}
	for _, section := range archive.Files {
		if section.Name != "evidence" {
			s.plays[section.Name] = splitCalls(string(section.Data))
		} else if s.evidence, err = regexp.Compile(strings.TrimSpace(string(section.Data))); err != nil {
			return s, err
		}
	}
	if s.evidence == nil {
		return s, fmt.Errorf("the script of %s has no evidence", job)
	}
	return s, nil
}

// splitCalls returns a call for each line that is no comment. An indented line continues the call before it.
func splitCalls(play string) (calls []string) {
	for line := range strings.Lines(play) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == '#':
		case line[0] == ' ' && len(calls) > 0:
			calls[len(calls)-1] += " " + trimmed
		default:
			calls = append(calls, trimmed)
		}
	}
	return calls
}
