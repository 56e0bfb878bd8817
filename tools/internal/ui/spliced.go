package ui

const (
	// maxRuns bounds the pieces of a Spliced, and with them the earlier outlines that it keeps in memory.
	maxRuns = 400
	// margin is how many shared lines Apart leaves on each side of a difference, as a text may run across lines.
	margin = 16
)

// Spliced is an outline made of new lines and of runs of an earlier one. Two that share a run are compared without
// reading it. The zero value is empty. Its lines must not be changed.
type Spliced struct {
	runs  []run
	count int
}

// run is some of the lines that one call of Add was given.
type run struct {
	source   *[]Element
	from, to int
}

func (r run) lines() []Element { return (*r.source)[r.from:r.to:r.to] }

// Len counts the lines.
func (s Spliced) Len() int { return s.count }

// Add appends lines, without copying them.
func (s *Spliced) Add(lines []Element) { s.add(run{&lines, 0, len(lines)}) }

func (s *Spliced) add(r run) {
	if r.from >= r.to {
		return
	}
	s.count += r.to - r.from
	if last := len(s.runs) - 1; last >= 0 && s.runs[last].source == r.source && s.runs[last].to == r.from {
		s.runs[last].to = r.to
		return
	}
	s.runs = append(s.runs, r)
}

// Take appends the lines of another outline from one index up to another, and shares them with it.
func (s *Spliced) Take(other Spliced, from, to int) {
	for _, r := range other.runs {
		if to <= 0 {
			return
		}
		s.add(run{r.source, r.from + max(from, 0), min(r.from+to, r.to)})
		from -= r.to - r.from
		to -= r.to - r.from
	}
}

// Compact joins the runs once there are many. The outline then shares nothing with earlier ones.
func (s *Spliced) Compact() {
	if len(s.runs) > maxRuns {
		lines := s.All()
		*s = Spliced{}
		s.Add(lines)
	}
}

// All returns the lines. It copies them unless they are one run.
func (s Spliced) All() []Element {
	if len(s.runs) == 1 {
		return s.runs[0].lines()
	}
	all := make([]Element, 0, s.count)
	for _, r := range s.runs {
		all = append(all, r.lines()...)
	}
	return all
}

// MayMatch returns the lines whose name or value may fit a name. It is far quicker than matching them.
func (s Spliced) MayMatch(name string) (lines []Element) {
	keyword := Match(name).Keyword()
	for _, r := range s.runs {
		some := r.lines()
		for i := range some {
			if l := &some[i]; mayHold(l.Name, keyword) || mayHold(l.Value, keyword) {
				lines = append(lines, *l)
			}
		}
	}
	return lines
}

// leftOut stands for the lines that Apart leaves out.
var leftOut = Element{Role: "shared"}

// Apart returns two outlines without the long runs that they share. Whatever compares outlines can be given these instead.
func Apart(a, b Spliced) (before, after []Element) {
	var restA, restB Spliced
	takenA, takenB, atB := 0, 0, 0
	for _, rb := range b.runs {
		atA := 0
		for _, ra := range a.runs {
			from, to := max(ra.from, rb.from)+margin, min(ra.to, rb.to)-margin
			if ra.source == rb.source && from < to && atA+from-ra.from >= takenA && atB+from-rb.from >= takenB {
				restA.Take(a, takenA, atA+from-ra.from)
				restB.Take(b, takenB, atB+from-rb.from)
				restA.Add([]Element{leftOut})
				restB.Add([]Element{leftOut})
				takenA, takenB = atA+to-ra.from, atB+to-rb.from
			}
			atA += ra.to - ra.from
		}
		atB += rb.to - rb.from
	}
	restA.Take(a, takenA, a.count)
	restB.Take(b, takenB, b.count)
	return restA.All(), restB.All()
}
