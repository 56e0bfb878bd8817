package main_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/chattest"
	"github.com/syl-tools/syl/tools/internal/lettering"
)

// What syl-ground does with a live desktop is tested with syl-desktop.
func TestMain(m *testing.M) { tooltest.Main(m, "syl-ground", "syl-model") }

// screen saves a picture with a Login button, and returns the button's place.
func screen(b *tooltest.Box, name string, size image.Point, em int) (*image.RGBA, image.Rectangle) {
	picture := image.NewRGBA(image.Rectangle{Max: size})
	write := func(text string, at image.Point, ink color.Color) {
		mask := lettering.Mask(text, float64(em))
		draw.DrawMask(picture, mask.Rect.Add(at), image.NewUniform(ink), image.Point{}, mask, image.Point{}, draw.Over)
	}
	button := image.Rect(0, 0, 8*em, 3*em).Add(size.Div(2))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(picture, button, image.NewUniform(color.RGBA{20, 80, 200, 255}), image.Point{}, draw.Src)
	write("Hello, little Bill", image.Pt(40, 40), color.Black)
	write("Login", button.Min.Add(image.Pt(3*em, em)), color.White)
	b.Write(name, string(frame.PNG(picture)))
	return picture, button
}

func place(r tooltest.Reply) image.Point {
	return image.Pt(int(r.Get("x").Int()), int(r.Get("y").Int()))
}

func TestAnotherToolsFrame(t *testing.T) {
	t.Parallel()
	b := tooltest.New(t)
	for surface, shape := range map[string]struct {
		size image.Point
		text int
	}{"vm": {image.Pt(1024, 768), 14}, "android": {image.Pt(1080, 2400), 42}} {
		_, button := screen(b, "frame.png", shape.size, shape.text)
		b.Write("shot", fmt.Sprintf(`{"v":1,"tool":"x","state":"confirmed","surface":%q,"session":"guest","obs":"o42","image":"frame.png",`+
			`"width":%d,"height":%d,"transform":{"x":0,"y":0,"scale":1}}`, surface, shape.size.X, shape.size.Y))
		for _, op := range []string{"find login", "ocr", "annotate", "annotate --grid", "assert 'little Bill'", "find I6 --via grid"} {
			r := b.Want("confirmed", "sh", "-c", "syl-ground "+op+" - <shot")
			if r.Surface != surface || r.Session != "guest" || r.Obs != "o42" || (op == "find login" && !place(r).In(button)) {
				t.Errorf("%s gave %s", op, r.Line)
			}
		}
	}
	for op, outcome := range map[string]string{
		"find --role button": "failed/unavailable", "find Login --window x": "failed/invalid", "see": "failed/invalid",
		"assert Logout": "failed/mismatch", "assert --window x": "failed/invalid",
	} {
		b.Want(outcome, "sh", "-c", "syl-ground "+op+" - <shot")
	}
	b.Want("failed/invalid", "syl-ground", "find", "Login", "--surface", "vm")
	b.Want("failed/invalid", "syl-ground", "find", "Login", "--obs", "o1", "--image", "frame.png")
}

func TestPictureFiles(t *testing.T) {
	t.Parallel()
	b := tooltest.New(t)
	picture, button := screen(b, "a.png", image.Pt(800, 400), 16)
	var lossy bytes.Buffer
	if err := jpeg.Encode(&lossy, picture, nil); err != nil {
		t.Fatal(err)
	}
	b.Write("a.jpg", lossy.String())
	for _, name := range []string{"a.png", "a.jpg"} {
		if r := b.Must("syl-ground", "find", "Login", "--image", name); !place(r).In(button) || r.Obs != "" {
			t.Errorf("%s: %s", name, r.Line)
		}
	}
	if r := b.Must("syl-ground", "ocr", "--image", "a.png", "--region", "0,0,400,100"); r.Get("lines.#.text").Raw != `["Hello, little Bill"]` {
		t.Error(r.Line)
	}
	if r := b.Must("syl-ground", "find", "b2", "--via", "grid", "--cols", "8", "--image", "a.png"); place(r) != image.Pt(150, 150) {
		t.Error(r.Line)
	}
	if r := b.Must("syl-ground", "annotate", "--grid", "--cols", "8", "--image", "a.png", "--out", "grid.png"); r.Text != "cells A1 to H4" {
		t.Error(r.Line)
	}
	if grid, err := frame.Load(b.Dir + "/grid.png"); err != nil || grid.RGBAAt(100, 90) == picture.RGBAAt(100, 90) || grid.RGBAAt(150, 190) != picture.RGBAAt(150, 190) {
		t.Errorf("the grid is not drawn on the cells' borders: %v", err)
	}

	b.Write("text.png", "no picture")
	b.Write("cut.png", b.Read("a.png")[:200])
	for _, c := range [][3]string{
		{"failed/not_found", "ocr --image none.png", "none.png"}, {"failed/invalid", "ocr --image text.png", "not a PNG"},
		{"failed/invalid", "ocr --image cut.png", "damaged"}, {"failed/invalid", "ocr --image a.png --region 700,0,200,10", "outside"},
		{"failed/invalid", "ocr --image a.png --language ../eng", "language"}, {"failed/unavailable", "ocr --image a.png --language tlh", "tesseract-ocr"},
		{"failed/not_found", "find Z9 --via grid --image a.png", "P8"}, {"failed/invalid", "find --image a.png", "text or a role"},
	} {
		if r := b.Want(c[0], "syl-ground", strings.Fields(c[1])...); !strings.Contains(r.Line, c[2]) {
			t.Errorf("%s gave %s", c[1], r.Line)
		}
	}
	b.Stream("syl-ground", "--caller", "agent").Want("failed/denied", `{"op":"ocr","image":"../outside.png"}`)
}

func TestAModelPoints(t *testing.T) {
	t.Parallel()
	b := tooltest.New(t)
	screen(b, "a.png", image.Pt(2732, 1536), 28)
	answers := make(chan string, 1)
	server := chattest.Serve(t, chattest.OpenAI, func(r chat.Request) chattest.Turn {
		data, _ := base64.StdEncoding.DecodeString(r.Messages[0].Images[0].Base64)
		if shown, err := png.DecodeConfig(bytes.NewReader(data)); err != nil || shown.Width != 1366 || r.Messages[0].Text != "the blue button" {
			t.Errorf("the model was shown %+v and asked %q: %v", shown, r.Messages[0].Text, err)
		}
		return chattest.Turn{Calls: []chat.Call{{Name: "point", Arguments: <-answers}}}
	})
	b.Env = append(append(b.Env, server.Env...), "SYL_GROUNDER=vlm")
	for _, c := range []struct {
		coordinates, answer, outcome string
		want                         image.Point
	}{
		{"pixels", `{"found":true,"x":700,"y":400}`, "confirmed", image.Pt(1400, 800)},
		{"thousandths", `{"found":true,"x":500,"y":1000}`, "confirmed", image.Pt(1366, 1535)},
		{"pixels", `{"found":false}`, "failed/not_found", image.Point{}},
		{"pixels", `{"found":true,"x":1400,"y":800}`, "failed/unavailable", image.Point{}},
		{"pixels", `{"found":true}`, "failed/unavailable", image.Point{}},
	} {
		answers <- c.answer
		if r := b.Want(c.outcome, "sh", "-c", "SYL_COORDINATES="+c.coordinates+" syl-ground find 'the blue button' --image a.png"); place(r) != c.want {
			t.Errorf("%s gave %s", c.answer, r.Line)
		}
	}
	b.Want("failed/unavailable", "sh", "-c", "SYL_VISION=0 syl-ground find x --image a.png")
}
