// Package faults injects one fault into each of many actions, and judges what syl says of them by
// witnesses that are no part of syl.
package faults

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
)

// Options choose the faults. An empty filter chooses all.
type Options struct {
	Count int
	Seed  uint64
	// Surfaces and Kinds are names with commas between them. A kind's first word, such as "kill", names all its kinds.
	Surfaces, Kinds string
}

// cell is how many faults of one kind a surface gets.
type cell struct {
	Surface string
	Kind    kind
	Count   int
}

func chosen(filter string, names ...string) bool {
	return filter == "" || slices.ContainsFunc(strings.Split(filter, ","), func(name string) bool { return slices.Contains(names, name) })
}

// cells shares the count out by weight.
func (o Options) cells() ([]cell, error) {
	var cells []cell
	total := 0
	for _, s := range surfaces {
		for _, k := range kinds {
			if weight := s.weight(k); weight > 0 && chosen(o.Surfaces, s.name) && chosen(o.Kinds, string(k), k.verb()) {
				cells = append(cells, cell{s.name, k, weight})
				total += weight
			}
		}
	}
	if total == 0 {
		return nil, fmt.Errorf("no surface %q has a fault %q", o.Surfaces, o.Kinds)
	}
	weighed, given := 0, 0
	for i := range cells {
		weighed += cells[i].Count
		cells[i].Count = weighed*o.Count/total - given
		given += cells[i].Count
	}
	return slices.DeleteFunc(cells, func(c cell) bool { return c.Count == 0 }), nil
}

// plan is every choice of one round. It depends only on the seed, the surface, the kind and the round's
// index in its cell, so a filtered run makes the same choices as a whole one.
type plan struct {
	kind  kind
	index int
	// moment is when the fault strikes, as a share of the time that such an action takes.
	moment float64
	// victim picks among the processes that the fault could hit.
	victim int
	style
	// halt throws the halt while the fault lasts.
	halt bool
	// outlast keeps a stop until the action has given up, and a cut until it has returned.
	outlast bool
	// owned has the stream own the session, if this round opens one.
	owned bool
	// sameStream keeps the stream running through a recovery.
	sameStream bool
	// auditDraw decides whether the round ends by closing everything and looking for leftovers.
	auditDraw float64
}

// style is a way to take an action.
type style struct {
	// fresh starts a process for it. Otherwise it goes to a stream that has taken others.
	fresh bool
	// blind gives no text to wait for.
	blind bool
	// cold has that process open the session first, so that faults meet the opening too.
	cold bool
}

var coldStyle = style{fresh: true, cold: true}

func seeded(seed uint64, names ...any) *rand.Rand {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, names...)
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

// newPlan draws a round. The attempt counts the earlier ones that found no process to hit.
func newPlan(seed uint64, s *surface, k kind, index, attempt int) plan {
	// Actions vary in length and a strike takes time, so the latest moments also fall at and after their ends.
	const earliest, latest = -0.05, 0.9
	random := seeded(seed, s.name, k, index, attempt)
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	p := plan{
		kind: k, index: index, moment: earliest + random.Float64()*(latest-earliest), victim: random.Int(),
		style: style{fresh: oneIn(3), blind: oneIn(4) && !k.losesInput()},
		halt:  oneIn(3), outlast: oneIn(6), owned: oneIn(4), sameStream: oneIn(2), auditDraw: random.Float64(),
	}
	p.blind = p.blind && s.answers
	if oneIn(12) && s.close.tool != "" {
		p.style = coldStyle
	}
	return p
}

// order mixes a surface's kinds, so that each fault meets what the others have left.
func order(seed uint64, cells []cell) (rounds []kind) {
	for _, c := range cells {
		rounds = append(rounds, slices.Repeat([]kind{c.Kind}, c.Count)...)
	}
	seeded(seed, cells[0].Surface).Shuffle(len(rounds), func(i, j int) { rounds[i], rounds[j] = rounds[j], rounds[i] })
	return rounds
}
