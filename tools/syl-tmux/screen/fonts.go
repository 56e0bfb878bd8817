package screen

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/gomonoitalic"
	"golang.org/x/image/font/opentype"
)

// fontSize makes Go Mono's advance exactly one cell, so that box-drawing lines meet.
const fontSize = CellWidth / 0.6

// maxLookups bounds the time that a screen of rare characters can spend asking fontconfig.
const maxLookups = 32

// fonts is locked while drawing: a face is not safe for concurrent use.
var fonts struct {
	sync.Mutex
	regular, bold, italic font.Face
	installed             []font.Face
	asked                 map[rune]bool
}

// faceFor prefers the built-in font, then any installed one that has the character. Without one, the
// character is drawn as an empty box.
func faceFor(r rune, bold, italic bool) font.Face {
	if fonts.asked == nil {
		fonts.regular, fonts.bold, fonts.italic = load(gomono.TTF, 0), load(gomonobold.TTF, 0), load(gomonoitalic.TTF, 0)
		fonts.asked = map[rune]bool{}
	}
	builtIn := fonts.regular
	if bold {
		builtIn = fonts.bold
	} else if italic {
		builtIn = fonts.italic
	}
	for _, face := range append([]font.Face{builtIn}, fonts.installed...) {
		if _, has := face.GlyphAdvance(r); has {
			return face
		}
	}
	if !fonts.asked[r] && len(fonts.asked) < maxLookups {
		fonts.asked[r] = true
		if face := installedWith(r); face != nil {
			fonts.installed = append(fonts.installed, face)
			return face
		}
	}
	return builtIn
}

func installedWith(r rune) font.Face {
	out, _ := exec.Command("fc-match", "-f", "%{index} %{file}", fmt.Sprintf("monospace:color=false:charset=%x", r)).Output()
	number, path, _ := strings.Cut(string(out), " ")
	index, _ := strconv.Atoi(number)
	data, _ := os.ReadFile(path)
	if face := load(data, index&0xffff); face != nil {
		if _, has := face.GlyphAdvance(r); has {
			return face
		}
	}
	return nil
}

func load(data []byte, index int) font.Face {
	collection, err := opentype.ParseCollection(data)
	if err != nil {
		return nil
	}
	parsed, err := collection.Font(index)
	if err != nil {
		return nil
	}
	face, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72})
	return face
}
