package frame_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/syl-tools/syl/lib/frame"
)

func fill(picture *image.RGBA, r image.Rectangle, c color.Color) *image.RGBA {
	draw.Draw(picture, r, image.NewUniform(c), image.Point{}, draw.Src)
	return picture
}

func plain(width, height int) *image.RGBA {
	r := image.Rect(0, 0, width, height)
	return fill(image.NewRGBA(r), r, color.Gray{200})
}

func TestPNGIsReadBackByTheStandardDecoder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []image.Point{{1, 1}, {17, 3}, {301, 257}, {1920, 1080}} {
		picture := plain(size.X+5, size.Y+5)
		for range 300 {
			corner := image.Pt(random.IntN(size.X+5), random.IntN(size.Y+5))
			ink := color.RGBA{byte(random.Uint32()), byte(random.Uint32()), byte(random.Uint32()), 255}
			fill(picture, image.Rect(0, 0, 1+random.IntN(90), 1+random.IntN(9)).Add(corner), ink)
		}
		part := picture.SubImage(image.Rectangle{Max: size}.Add(image.Pt(3, 2))).(*image.RGBA)
		decoded, err := png.Decode(bytes.NewReader(frame.PNG(part)))
		want := image.NewRGBA(image.Rectangle{Max: size})
		frame.Draw(want, want.Rect, part, part.Rect)
		if got, ok := decoded.(*image.RGBA); err != nil || !ok || !bytes.Equal(got.Pix, want.Pix) {
			t.Errorf("%v does not come back: %v", size, err)
		}
	}
}

func TestDiffGoesByContrastAndNotByArea(t *testing.T) {
	before, after := plain(1000, 1000), plain(1000, 1000)
	digit, caret := image.Rect(994, 990, 1000, 1000), image.Rect(0, 0, 2, 18)
	fill(fill(fill(after, after.Rect, color.Gray{210}), digit, color.Black), caret, color.Black)
	changes := frame.Diff(before, after, after.Rect)
	if len(changes) != 2 || changes[0].Rectangle != caret || !changes[0].Caret(1) || changes[1].Rectangle != digit || changes[1].Pixels != 60 || changes[1].Caret(1) {
		t.Errorf("got %+v", changes)
	}
	if changes := frame.Diff(before, after, image.Rect(100, 100, 900, 900)); len(changes) > 0 {
		t.Errorf("a faint wash gave %+v", changes)
	}
}

func TestTransforms(t *testing.T) {
	for _, scale := range []float64{0.7111, 1, 1.5, 2} {
		at := frame.Transform{X: 1920, Y: 40, Scale: scale}
		for n := range 2000 {
			if pixel := image.Pt(n, n/2); at.ToPixel(at.ToScreen(pixel)) != pixel {
				t.Fatalf("%v does not come back at scale %g", pixel, scale)
			}
		}
	}
	if got := (frame.Transform{X: 10, Scale: 2}).Map(image.Rect(20, 5, 30, 6), frame.Transform{Scale: 1}); got != image.Rect(20, 10, 40, 12) {
		t.Errorf("got %v", got)
	}
	for size, want := range map[image.Point]int{{800, 600}: 800, {1366, 768}: 1366, {1440, 900}: 1295, {1080, 2400}: 614} {
		if got := int(frame.Fit(size) * float64(size.X)); got != want {
			t.Errorf("%v is fitted to a width of %d, not %d", size, got, want)
		}
	}
}

func TestLoadMakesWhatIsTransparentWhite(t *testing.T) {
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "clear.png")
	if png.Encode(&file, image.NewNRGBA(image.Rect(0, 0, 2, 2))) != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the picture")
	}
	if picture, err := frame.Load(path); err != nil || picture.RGBAAt(1, 1) != (color.RGBA{255, 255, 255, 255}) {
		t.Errorf("got %v, %v", picture, err)
	}
}
