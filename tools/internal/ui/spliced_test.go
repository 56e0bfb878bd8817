package ui

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func numbered(from, count int) (lines []Element) {
	for id := from; id < from+count; id++ {
		lines = append(lines, Element{Node: Node{Doc: 1, ID: id}, Flags: HasRef, Role: "link", Name: fmt.Sprint("line ", id)})
	}
	return lines
}

func TestSplicedOutlinesCompareAsWholeOnesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	printer := Printer{Ref: func(e Element) string { return strconv.Itoa(e.Node.ID) }, Budget: 1 << 20}
	var earlier Spliced
	plain := numbered(1, 1000)
	earlier.Add(plain)
	for step := 1; step <= 300; step++ {
		from := random.IntN(len(plain) - 5)
		to, added := from+random.IntN(5), numbered(10*step+2000, 1+random.IntN(3))
		var later Spliced
		later.Take(earlier, 0, from)
		later.Add(added)
		later.Take(earlier, to, earlier.Len())
		later.Compact()
		next := slices.Concat(plain[:from], added, plain[to:])
		if !slices.Equal(later.All(), next) || later.Len() != len(next) || len(later.runs) > maxRuns {
			t.Fatalf("step %d gave other lines, or %d runs", step, len(later.runs))
		}
		if got, want := printer.Changes(earlier, later), printer.Diff(plain, next); got != want {
			t.Fatalf("step %d gave\n%s\nand not\n%s", step, got, want)
		}
		if _, after := Apart(earlier, later); step == 1 && len(after) > 5*margin {
			t.Errorf("one change left %d lines to compare", len(after))
		}
		earlier, plain = later, next
	}
}

func TestChangesWhenManyLinesMoveAcrossSharedOnes(t *testing.T) {
	var shared, before, after Spliced
	shared.Add(numbered(1, 1000))
	before.Add(numbered(2001, 100))
	before.Take(shared, 0, 1000)
	after.Take(shared, 0, 1000)
	after.Add(numbered(2001, 100))
	printer := Printer{Ref: func(Element) string { return "e" }, Budget: 1 << 20}
	if got, want := printer.Changes(before, after), printer.Diff(before.All(), after.All()); got != want {
		t.Errorf("got\n%s\nand not\n%s", got, want)
	}
}

func TestMayMatchKeepsAllThatFits(t *testing.T) {
	names := []string{"Save", "SAVE all", "ｓａｖｅ", "Order 12", "order-12", "Größe", "×", "Cancel", "ﬁle", "Sav"}
	var outline Spliced
	for _, name := range names {
		outline.Add([]Element{{Name: name}, {Value: name}})
	}
	for _, query := range append(names, "file", "12", "grö") {
		kept := outline.MayMatch(query)
		for _, e := range outline.All() {
			if Match(query).fitElement(e) != NoFit && !slices.Contains(kept, e) {
				t.Errorf("%q fits %+v, which was left out", query, e)
			}
		}
	}
	if slices.Contains(outline.MayMatch("save"), Element{Name: "Cancel"}) {
		t.Error("nothing was left out")
	}
}
