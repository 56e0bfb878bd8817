package redact

import (
	"encoding/base64"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/origin"
)

// A sample is a file, or a command's output, with each secret marked as «secret».
type sample struct{ path, command, marked string }

// samples reads a file of them, where each starts with "== PATH" or "== $ COMMAND". It makes up
// the secrets from a seed: see madeUp.
func samples(t *testing.T, name string, seed uint64) (all []sample) {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, seed))
	text := recipe.ReplaceAllStringFunc(string(data), func(match string) string {
		m := recipe.FindStringSubmatch(match)
		length, _ := strconv.Atoi(m[2])
		return madeUp(random, m[1], length)
	})
	for _, entry := range strings.Split(text, "\n== ")[1:] {
		path, body, _ := strings.Cut(entry, "\n")
		if command, isOutput := strings.CutPrefix(path, "$ "); isOutput {
			all = append(all, sample{command: command, marked: body + "\n"})
		} else {
			all = append(all, sample{path: path, marked: body + "\n"})
		}
	}
	return all
}

var recipe = regexp.MustCompile(`‹([a-zA-Z]+)(\d*)›`)

// madeUp gives the value of ‹hex32›, ‹uuid› and the like.
func madeUp(random *rand.Rand, recipe string, length int) string {
	const digits, small, capitals = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	pick := func(alphabet string, n int) string {
		picked := make([]byte, n)
		for i := range picked {
			picked[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(picked)
	}
	word := func() string {
		words := strings.Fields("harbor velvet tiger summer maple rocket silver falcon winter copper meadow dragon orange piano")
		return words[random.IntN(len(words))]
	}
	part := func(recipe string, n int) string { return madeUp(random, recipe, n) }
	switch recipe {
	case "dec":
		return pick(digits, length)
	case "hex":
		return pick(digits+"abcdef", length)
	case "low":
		return pick(digits+small, length)
	case "up":
		return pick(digits+capitals, length)
	case "an":
		return pick(digits+small+capitals, length)
	case "url":
		return pick(digits+small+capitals+"-_", length-1) + part("an", 1)
	case "base":
		return pick(digits+small+capitals+"+/", length)
	case "uuid":
		return strings.Join([]string{part("hex", 8), part("hex", 4), part("hex", 4), part("hex", 4), part("hex", 12)}, "-")
	case "jwt":
		return base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"HS256"}`)) + "." + part("url", 60) + "." + part("url", 43)
	case "basic":
		return base64.StdEncoding.EncodeToString([]byte(word() + ":" + part("an", 14)))
	case "word":
		return word() + word()
	case "phrase":
		return strings.Join([]string{word(), word(), word(), word()}, " ")
	case "human":
		name := word()
		return pick(strings.ToUpper(name[:1])+name[:1], 1) + name[1:] + pick(digits, 2+random.IntN(3)) + pick("!", random.IntN(2))
	case "pw": // as a password manager makes them
		return pick(small+capitals, 1) + pick(digits+small+capitals+"!@#%^*_+-", 13) + pick(digits, 1) + part("an", 1)
	}
	panic("no recipe " + recipe)
}

func (s sample) shown(text string) string {
	if s.path == "" {
		out := NewOutput(len(text))
		out.SetCommand(s.command)
		_, _ = out.Write([]byte(text))
		text, _ = out.Text(len(text))
		return text
	}
	return FilePart(s.path, text, 0, len(text))
}

// missed returns the lines whose secret is not masked to its last byte, and how many secrets there are.
func (s sample) missed() (lines []string, secrets int) {
	text, o := unmark(s.marked), origin.OfCommand(s.command)
	if s.path != "" {
		o = origin.OfFile(s.path)
	}
	found := find(text, o)
	for _, m := range marked.FindAllStringSubmatchIndex(s.marked, -1) {
		start := len(unmark(s.marked[:m[0]]))
		secret := chars.Span{Start: start, End: start + m[3] - m[2]}
		if secrets++; !covered(found, secret) {
			lines = append(lines, fmt.Sprintf("%s: %s", s.path+s.command, chars.Before(text, start)+text[start:chars.EndOfLine(text, start)]))
		}
	}
	return lines, secrets
}

func TestExactlyTheSecretsOfASampleAreMasked(t *testing.T) {
	for seed := range uint64(3) {
		for _, s := range slices.Concat(samples(t, "testdata/exact.txt", seed), samples(t, "testdata/ordinary.txt", seed)) {
			want := marked.ReplaceAllStringFunc(s.marked, func(secret string) string {
				if s.path == "" {
					return Mask
				}
				return regexp.MustCompile(`\S.*`).ReplaceAllString(secret, Mask)
			})
			for _, form := range []func(string) string{
				func(text string) string { return text },
				func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			} {
				if got, want := s.shown(form(unmark(s.marked))), form(want); got != want {
					t.Errorf("seed %d, %s:\n%s", seed, s.path+s.command, differences(got, want))
					break
				}
			}
		}
	}
}

func differences(got, want string) string {
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	if len(gotLines) != len(wantLines) {
		return fmt.Sprintf("got  %q\nwant %q\n", got, want)
	}
	var out strings.Builder
	for i := range gotLines {
		if gotLines[i] != wantLines[i] {
			fmt.Fprintf(&out, "got  %q\nwant %q\n", gotLines[i], wantLines[i])
		}
	}
	return out.String()
}

// The scanner indexes by hand, so it is run on pieces of the samples that are cut and joined at any byte.
func TestNoTextBreaksTheScanner(t *testing.T) {
	var all string
	for _, s := range slices.Concat(samples(t, "testdata/exact.txt", 1), samples(t, "testdata/survey.txt", 1), samples(t, "testdata/unnamed.txt", 1)) {
		all += unmark(s.marked)
	}
	random := rand.New(rand.NewPCG(7, 7))
	for round := range 10000 {
		if text := spliced(random, all); !sound(text, origin.Kind(round%4)) {
			t.Fatalf("%q", text)
		}
	}
}

func spliced(random *rand.Rand, from string) (text string) {
	signs := []string{"", "", "", "\\", "\"", "'", "\n", "\r\n", "\\\n", " ", ":", "=", "\x1b[", "\x1b[1m", "|", "\\n", "é", "\ufeff", "${", "-", Mask, "\r"}
	for range 1 + random.IntN(4) {
		start := random.IntN(len(from) - 80)
		text += from[start:start+random.IntN(80)] + signs[random.IntN(len(signs))]
	}
	return text
}

func sound(text string, k origin.Kind) bool {
	_ = origin.OfCommand(text)
	view := NewView([]string{"a.txt.gz", "a.go", "a.env", "a.key"}[k], text)
	same, err := view.Replace(0, len(view.Text), view.Text)
	return same == text && err == nil && !slices.ContainsFunc(find(text, origin.Origin{Kind: k, Topic: evidence.Level(len(text) % 5), Whole: true}), func(s chars.Span) bool { return s.Start < 0 || s.Start >= s.End || s.End > len(text) })
}

func FuzzScan(f *testing.F) {
	f.Add("password=a1 \"token\": \"b\\n\" curl -u a:b x://a:b@c secret: |\n x", uint8(0))
	f.Fuzz(func(t *testing.T, text string, k uint8) {
		if !sound(text, origin.Kind(k%4)) {
			t.Fail()
		}
	})
}

var (
	set   = flag.String("set", "", "a file of samples to score in place of the surveys")
	seeds = flag.Uint64("seeds", 3, "how many times the secrets of a survey are made up")
)

func TestNearlyEverySecretOfASurveyIsMasked(t *testing.T) {
	files := []string{"testdata/survey.txt", "testdata/unnamed.txt", "testdata/projects.txt"}
	if *set != "" {
		files = []string{*set}
	}
	for seed := range *seeds {
		var all []sample
		for _, file := range files {
			all = append(all, samples(t, file, seed)...)
		}
		score(t, all, seed)
	}
}

// score wants 98% of the secrets masked, and no change to a sample that has none.
func score(t *testing.T, all []sample, seed uint64) {
	var missed []string
	secrets := 0
	for _, s := range all {
		lines, n := s.missed()
		missed = append(missed, lines...)
		secrets += n
		if got := s.shown(s.marked); n == 0 && got != s.marked {
			t.Errorf("%s has no secret:\n%s", s.path+s.command, differences(got, s.marked))
		}
	}
	t.Logf("seed %d: %d of %d are masked; not so:\n%s", seed, secrets-len(missed), secrets, strings.Join(missed, "\n"))
	if len(missed)*100 > secrets*2 {
		t.Fail()
	}
}
