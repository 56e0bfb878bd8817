package ground

import (
	"fmt"
	"image"
	"math"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui/screen"
)

const maxRows = 99

// Grid divides a picture into cells that are about square, named as in a spreadsheet.
type Grid struct {
	Cols int `json:"cols" default:"16" min:"2" max:"26" syl:"rare" help:"Of the grid"`
}

func (g Grid) rows(area image.Rectangle) int {
	return max(1, min(maxRows, int(math.Round(float64(g.Cols*area.Dy())/float64(area.Dx())))))
}

func (g Grid) box(area image.Rectangle, column, row int) image.Rectangle {
	corner := func(column, row int) image.Point {
		return area.Min.Add(image.Pt(area.Dx()*column/g.Cols, area.Dy()*row/g.rows(area)))
	}
	return image.Rectangle{corner(column, row), corner(column+1, row+1)}
}

func cellName(column, row int) string { return fmt.Sprintf("%c%d", 'A'+column, row+1) }

func (g Grid) last(area image.Rectangle) string { return cellName(g.Cols-1, g.rows(area)-1) }

func (g Grid) cell(area image.Rectangle, name string) (*screen.Found, error) {
	for i := range g.Cols * g.rows(area) {
		if column, row := i%g.Cols, i/g.Cols; strings.EqualFold(name, cellName(column, row)) {
			return &screen.Found{Widget: screen.At(g.box(area, column, row)), Via: "grid"}, nil
		}
	}
	return nil, wire.Errorf(wire.CodeNotFound, "there is no cell %.40q", name).WithHint("they go from A1 to %s; annotate with grid shows them", g.last(area))
}
