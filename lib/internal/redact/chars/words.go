package chars

import (
	"strings"
	"sync"
)

// Among reports whether word is in a list of words with spaces between them.
func Among(word, list string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		if i += from; Is(At(list, i-1), Space) && Is(At(list, i+len(word)), Space) {
			return true
		}
		from = i + 1
	}
	return false
}

// Words is a list for Among that is long, or that every word of a text is looked up in. It is indexed on first use.
type Words struct {
	List string

	once  sync.Once
	index map[string]bool
}

// Has reports whether word is in the list.
func (w *Words) Has(word string) bool {
	w.once.Do(func() {
		w.index = make(map[string]bool, strings.Count(w.List, " ")+1)
		for listed := range strings.SplitSeq(w.List, " ") {
			w.index[listed] = true
		}
	})
	return w.index[word]
}
