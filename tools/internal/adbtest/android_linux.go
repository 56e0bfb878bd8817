package adbtest

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"strings"

	"github.com/syl-tools/syl/lib/frame"
	"github.com/syl-tools/syl/tools/internal/lettering"
)

// The apps that draw a screen of their own.
const (
	LoginApp = "com.example.login"
	HomeApp  = "com.android.launcher3"
)

// The physical ids of a foldable's two panels, and of a monitor.
const innerPanel, outerPanel, monitorPanel = "4619827259835644672", "4619827551948147201", "4619827551948147299"

// Android is all that a phone is and has recorded.
type Android struct {
	SDK int
	// Offline and Unauthorized count when the server connects.
	Offline, Unauthorized, Booting bool
	// Size is the upright display's. Foldable has its main display on the second of two panels, and
	// Monitor has a display 2 besides.
	Size              image.Point
	Rotation          int
	Foldable, Monitor bool
	// Asleep and Locked are the screen's state, and Secret says that the lock wants a PIN.
	Asleep, Locked, Secret bool
	// App is in front.
	App           string
	Apps, Running []string
	// The login form: what is in its field, whether that has the focus, whether it was sent, and whether a
	// banner lies over its button.
	User                      string
	Focused, LoggedIn, Banner bool
	// Chat puts a button named Send beside the field. Enter then sends too, unless the field takes Lines.
	Chat, Lines bool
	// Buttons, if there are any, are all that the screen shows.
	Buttons []string

	// Warning is printed before every picture. NoPictures fails screencap, as a secure window does.
	Warning    string
	NoPictures bool
	// DumpError is what uiautomator says in place of a dump, and NoInput denies input its permission.
	DumpError string
	NoInput   bool
	// Cut is asked at each stage of each service, and breaks it off by returning true.
	Cut func(service string, stage Stage) bool

	// Events is what has been done to the phone, a line each.
	Events []string
}

type widget struct {
	class, id, text string
	box             image.Rectangle
	flags           string
}

func (a *Android) size() image.Point {
	if a.Rotation%2 == 1 {
		return image.Pt(a.Size.Y, a.Size.X)
	}
	return a.Size
}

func (a *Android) widgets() []widget {
	unit := a.Size.X / 54
	row := func(n int) image.Rectangle { return image.Rect(4*unit, (4+8*n)*unit, a.size().X-4*unit, (10+8*n)*unit) }
	var buttons []widget
	for i, name := range a.Buttons {
		buttons = append(buttons, widget{"Button", "", name, image.Rect(0, 3*i*unit, a.size().X, 3*(i+1)*unit), "enabled clickable"})
	}
	switch {
	case buttons != nil:
		return buttons
	case a.Locked:
		return []widget{{"TextView", "", "Swipe to unlock", row(0), "enabled"}}
	case a.App != LoginApp:
		return []widget{{"TextView", "title", a.App, row(0), "enabled"}}
	case a.LoggedIn:
		return []widget{{"TextView", "title", "Welcome " + a.User, row(0), "enabled"}}
	}
	field := "enabled clickable"
	if a.Focused {
		field += " focused"
	}
	form := []widget{
		{"TextView", "title", `Tom & "Zoë"`, row(0), "enabled"},
		{"EditText", "user", a.User, row(1), field},
		{"Button", "send", "Login", row(2), "enabled clickable"},
		{"Button", "", "Register", row(3), "clickable"},
		{"ScrollView", "terms", "", row(4).Union(row(5)), "enabled scrollable"},
	}
	if a.Chat {
		beside := row(1)
		beside.Min.X = beside.Max.X - 12*unit
		form[1].box.Max.X = beside.Min.X
		form = append(form, widget{"Button", "post", "Send", beside, "enabled clickable"})
	}
	if a.Banner {
		form = append(form, widget{"Button", "", "Accept cookies", row(2), "enabled clickable"})
	}
	return form
}

func (a *Android) tap(at image.Point) {
	var hit widget
	for _, w := range a.widgets() {
		if at.In(w.box) && !a.Asleep {
			hit = w
		}
	}
	a.Focused, a.LoggedIn = a.Focused || hit.id == "user", a.LoggedIn || hit.id == "send"
}

func (a *Android) picture(panel string) []byte {
	picture := image.NewRGBA(image.Rectangle{Max: a.size()})
	fill := func(r image.Rectangle, grey uint8) {
		draw.Draw(picture, r, image.NewUniform(color.Gray{grey}), image.Point{}, draw.Src)
	}
	switch {
	case panel == monitorPanel:
		picture = image.NewRGBA(image.Rect(0, 0, 800, 450))
		fill(picture.Rect, 128)
	case a.Asleep || panel != a.mainPanel():
		fill(picture.Rect, 0)
	default:
		fill(picture.Rect, 255)
		for _, w := range a.widgets() {
			fill(w.box, 235)
			ink := lettering.Mask(w.text, float64(a.Size.X)/20)
			corner := w.box.Min.Add(w.box.Size().Sub(ink.Rect.Size()).Div(2))
			draw.DrawMask(picture, ink.Rect.Add(corner), image.Black, image.Point{}, ink, image.Point{}, draw.Over)
		}
	}
	return frame.PNG(picture)
}

func (a *Android) mainPanel() string {
	if a.Foldable {
		return outerPanel
	}
	return innerPanel
}

func (a *Android) hierarchy() []byte {
	var out bytes.Buffer
	open := func(index int, w widget) {
		fmt.Fprintf(&out, `<node index="%d" text="`, index)
		_ = xml.EscapeText(&out, []byte(w.text))
		if w.id != "" {
			w.id = a.App + ":id/" + w.id
		}
		fmt.Fprintf(&out, `" resource-id="%s" class="android.widget.%s" package="%s" content-desc=""`, w.id, w.class, a.App)
		for flag := range strings.FieldsSeq("checkable checked clickable enabled focusable focused scrollable long-clickable password selected") {
			fmt.Fprintf(&out, ` %s="%t"`, flag, strings.Contains(w.flags, flag))
		}
		fmt.Fprintf(&out, ` bounds="[%d,%d][%d,%d]">`, w.box.Min.X, w.box.Min.Y, w.box.Max.X, w.box.Max.Y)
	}
	fmt.Fprintf(&out, `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="%d">`, a.Rotation)
	open(0, widget{class: "FrameLayout", box: image.Rectangle{Max: a.size()}, flags: "enabled"})
	for i, w := range a.widgets() {
		open(i, w)
		out.WriteString("</node>")
	}
	out.WriteString("</node></hierarchy>")
	return out.Bytes()
}
