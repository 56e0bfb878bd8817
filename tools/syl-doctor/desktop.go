package main

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/wire"
)

// askDesktop has syl-desktop probe its backends. Each part of the answer has name, ok, problem and fix.
func askDesktop(ctx context.Context, f *finding) (answer gjson.Result, ok bool) {
	t := newTrial(ctx, "")
	defer func() { _ = t.close() }() // it has opened nothing
	answer = t.do("desktop", `{"op":"check"}`)
	if t.err != nil {
		f.lacks(unusable, t.err)
	}
	return answer, t.err == nil
}

// heed notes a part that is not ok.
func (f *finding) heed(verdict string, part gjson.Result) {
	if !part.Get("ok").Bool() {
		f.lacks(verdict, &wire.Error{Code: wire.CodeUnavailable, Message: part.Get("problem").Str, Hint: part.Get("fix").Str})
	}
}

// checkPrivateDesktop wants only the default backend, which comes first.
func checkPrivateDesktop(ctx context.Context, f *finding) {
	answer, ok := askDesktop(ctx, f)
	if !ok {
		return
	}
	working := answer.Get("private.#(ok==true)#.name").Array()
	for i, name := range working {
		f.Works = slices.Insert(f.Works, 1+i, name.Str)
	}
	verdict := limited
	if len(working) == 0 {
		verdict = unusable
	}
	f.heed(verdict, answer.Get("private.0"))
}

func checkRealDesktop(ctx context.Context, f *finding) {
	answer, ok := askDesktop(ctx, f)
	if !ok {
		return
	}
	f.Works = append(f.Works, answer.Get("backend").Str)
	f.heed(unusable, answer.Get("found"))
	for _, part := range append(answer.Get("limits").Array(), answer.Get("monitor")) {
		f.heed(limited, part)
	}
}
