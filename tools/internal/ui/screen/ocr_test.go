package screen_test

import (
	"image"
	"strings"
	"testing"

	"github.com/syl-tools/syl/tools/internal/ocr"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

// line lays words out in cells of ten pixels, from a column.
func line(row, column int, text string) (l ocr.Line) {
	for word := range strings.FieldsSeq(text) {
		l = append(l, ocr.Word{Text: word, Box: image.Rect(10*column, 20*row, 10*(column+len(word)), 20*row+10)})
		column += len(word) + 1
	}
	return l
}

func TestInLines(t *testing.T) {
	lines := []ocr.Line{line(0, 0, "| Place order |"), line(1, 0, "Save as"), line(2, 0, "Save"), line(3, 0, "Fi1es"), line(4, 0, "Aug"), line(4, 5, "9 notes")}
	for query, want := range map[string]string{
		"place order": "20,0 110x10", "Save": "0,40 40x10", "Files": "0,60 50x10", "Aug 9": "0,80 60x10", "Have": "",
	} {
		matches, _ := screen.InLines(lines, query)
		var got []string
		for _, match := range matches {
			got = append(got, match.Box.String())
		}
		if strings.Join(got, ";") != want {
			t.Errorf("%q is at %q, not %q", query, got, want)
		}
	}
}
