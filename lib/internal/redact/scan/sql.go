package scan

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// inserted masks the strings that an SQL statement puts in columns with a secret's name. text[start:end] is its
// word VALUES, which follows the list of columns.
func (s *scanner) inserted(start, end int) {
	head := strings.TrimSpace(s.text[max(0, start-chars.MaxValue):start])
	opening := strings.LastIndexByte(head, '(')
	if opening < 0 || !strings.HasSuffix(head, ")") || !strings.Contains(strings.ToUpper(head[:opening]), "INSERT ") {
		return
	}
	var columns []names.Strength
	for title := range strings.SplitSeq(head[opening:], ",") {
		columns = append(columns, names.Classify(title))
	}
	for i := chars.Skip(s.text, end, chars.Space); chars.At(s.text, i) == '('; {
		if i = s.insertedRow(columns, i); chars.At(s.text, i) != ',' {
			return
		}
		i = chars.Skip(s.text, i+1, chars.Space)
	}
}

// insertedRow judges the row whose bracket opens at i, and returns where it ends.
func (s *scanner) insertedRow(columns []names.Strength, i int) int {
	near := s.text[:min(len(s.text), i+8*chars.MaxValue)]
	column, depth := 0, 0
	for ; i < len(near); i++ {
		switch near[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		case ',':
			if depth == 1 {
				column++
			}
		case '\'':
			value, ok := chars.Quoted(near, i)
			if !ok {
				return len(s.text)
			}
			// Within a call such as crypt('…', gen_salt('bf')), only the first argument is the secret.
			first := depth == 1 || depth == 2 && near[i-1] == '('
			if first && column < len(columns) && columns[column] > names.Hinted {
				s.addIf(value, columns[column], false)
			}
			i = value.End
		}
	}
	return len(s.text)
}
