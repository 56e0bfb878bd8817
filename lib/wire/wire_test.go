package wire

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestResultKeepsFieldsThatItDoesNotKnow(t *testing.T) {
	const line = `{"v":1,"id":7,"tool":"x","state":"failed","dispatched":false,"error":{"code":"covered","message":"<e1>"},"ms":0,"ref":"e1","box":{"state":2}}`
	var r Result
	if err := json.Unmarshal([]byte(line), &r); err != nil {
		t.Fatal(err)
	}
	if again, _ := Marshal(r); string(again) != line {
		t.Errorf("%s", again)
	}
	if json.Unmarshal([]byte(`{"state":"ok"}`), &r) == nil {
		t.Error("an unknown state was read as a result")
	}
}

func TestWorst(t *testing.T) {
	order := []int{0, 1, 2, 130, 125}
	for i, milder := range order {
		for _, worse := range order[i:] {
			if Worst(milder, worse) != worse || Worst(worse, milder) != worse {
				t.Errorf("%d must win over %d", worse, milder)
			}
		}
	}
}

func TestLines(t *testing.T) {
	const limit = 40 << 10
	fits := strings.Repeat("x", limit)
	lines := NewLineReader(iotest.HalfReader(strings.NewReader("\ufeffa\r\n\n \r\n"+fits+"\r\n"+fits+"y\n"+fits+fits+"\nlast")), limit)
	var got []string
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if errors.Is(err, ErrLineTooLong) {
			line = []byte("refused")
		}
		got = append(got, string(line))
	}
	if !slices.Equal(got, []string{"a", fits, "refused", "refused", "last"}) {
		t.Errorf("%.20q", got)
	}
}

func TestView(t *testing.T) {
	r := Result{
		State: Failed, Dispatched: new(true), Error: Errorf(CodeExitStatus, "bad\x1b[2J").WithHint("retry"),
		Fields: []byte(`{"exit_code":3,"name":"a b","stdout":"out\n","stderr":"err\n","rows":[{"a":1},{"a":2}]}`),
	}
	status, body := r.View()
	if status != "failed dispatched=true exit_code=3 name=\"a b\"\nerror exit_status: bad\\x1b[2J\nhint: retry" || body != "out\n[stderr]\nerr\n[rows]\na:1\na:2" {
		t.Errorf("%s\n%s", status, body)
	}
}

func TestShortenKeepsWholeCharacters(t *testing.T) {
	for limit, want := range []string{"…", "a…", "a…", "a…", "a日…", "a日b"} {
		if got := Shorten("a日b", limit); got != want {
			t.Errorf("at %d bytes: %q, not %q", limit, got, want)
		}
	}
}
