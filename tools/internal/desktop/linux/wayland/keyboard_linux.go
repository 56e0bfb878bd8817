package wayland

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/tools/internal/ui/keys"
)

// The requests of zwp_virtual_keyboard_v1.
const keyboardKeymap, keyboardKey, keyboardModifiers = 0, 1, 2

// Keyboard is a virtual keyboard. It brings its own layout, so the seat's layout plays no part. That is
// the US one, except that characters outside it borrow the character keys for a while: apps such as
// Chromium drop or misread a character on any other key. One goroutine may use it at a time.
type Keyboard struct {
	conn *Conn
	id   object
	// borrowed is what the character keys now give, in the order of keys.Characters; nil for US.
	borrowed []rune
	held     uint32
	queue    []byte
}

// Keyboard plugs in a keyboard.
func (c *Conn) Keyboard() (*Keyboard, error) {
	maker, err := c.bind("zwp_virtual_keyboard_manager_v1", 1)
	if err != nil {
		return nil, err
	}
	k := &Keyboard{conn: c, id: c.send(maker, 0, c.seat, handler(nil))}
	return k, k.load(nil)
}

// Type presses and releases a key for each character.
func (k *Keyboard) Type(ctx context.Context, text []rune) error {
	for i, r := range text {
		code, shift, err := k.place(r, text[i:])
		if err != nil {
			return err
		}
		if shift {
			k.key(keys.Shift, true)
		}
		k.key(keys.Key{Code: code}, true)
		k.key(keys.Key{Code: code}, false)
		if shift {
			k.key(keys.Shift, false)
		}
	}
	k.flush()
	return k.conn.Sync(ctx)
}

// Keys presses the keys in order, or releases them in reverse. They are sent even if ctx has ended.
func (k *Keyboard) Keys(ctx context.Context, chord keys.Chord, down bool) error {
	if err := k.chord(chord, down); err != nil {
		return err
	}
	k.flush()
	return k.conn.Sync(ctx)
}

// Tap presses and releases a chord in one write, so that no delay can make it repeat.
func (k *Keyboard) Tap(ctx context.Context, chord keys.Chord) error {
	if err := k.chord(chord, true); err != nil {
		return err
	}
	return k.Keys(ctx, chord, false)
}

func (k *Keyboard) chord(chord keys.Chord, down bool) (err error) {
	chord = slices.Clone(chord)
	for i, key := range chord {
		if key.Code == 0 {
			chord[i].Code, _, err = k.place(key.Char, []rune{key.Char})
		} else if key.Char != 0 && k.borrowed != nil {
			err = k.load(nil)
		}
		if err != nil {
			return err
		}
	}
	if !down {
		slices.Reverse(chord)
	}
	for _, key := range chord {
		k.key(key, down)
	}
	return nil
}

// place returns the key for r, after a change to the layout that serves most of what is ahead.
func (k *Keyboard) place(r rune, ahead []rune) (code int, shift bool, err error) {
	if i := slices.Index(k.borrowed, r); i >= 0 {
		return keys.Characters[i].Code, false, nil
	}
	if key, shift, ok := keys.ForChar(r); ok {
		if key.Char != 0 && k.borrowed != nil {
			err = k.load(nil)
		}
		return key.Code, shift, err
	}
	var wanted []rune
	for _, next := range ahead {
		if next > ' ' && len(wanted) < len(keys.Characters) && !slices.Contains(wanted, next) {
			wanted = append(wanted, next)
		}
	}
	return keys.Characters[0].Code, false, k.load(wanted)
}

func (k *Keyboard) key(key keys.Key, down bool) {
	k.queue, _, _ = k.conn.encode(k.queue, k.id, keyboardKey, now(), key.Code, state(down))
	if key.Mask == 0 {
		return
	}
	k.held &^= key.Mask
	if down {
		k.held |= key.Mask
	}
	k.queue, _, _ = k.conn.encode(k.queue, k.id, keyboardModifiers, k.held, 0, 0, 0)
}

func (k *Keyboard) flush() {
	if len(k.queue) > 0 {
		k.conn.sendAll(k.queue)
		k.queue = k.queue[:0]
	}
}

func (k *Keyboard) load(borrowed []rune) error {
	k.flush()
	text := keymap(borrowed)
	file, err := memoryFile(len(text) + 1)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	const formatXKB = 1
	k.conn.send(k.id, keyboardKeymap, formatXKB, file, len(text)+1)
	k.borrowed = borrowed
	return nil
}

// keymap is whole in itself: with no include, every app compiles it in well under a millisecond. It names
// the three lights, since GTK takes a missing one to be lit, and with Scroll Lock the arrows scroll a spreadsheet.
func keymap(borrowed []rune) string {
	var codes, symbols strings.Builder
	add := func(code int, kind, names string) {
		fmt.Fprintf(&codes, "<K%d>=%d;", code, code+8)
		fmt.Fprintf(&symbols, "key <K%d> {type=%q,[%s]};\n", code, kind, names)
	}
	for i, key := range keys.Characters {
		if i < len(borrowed) {
			add(key.Code, "ONE_LEVEL", fmt.Sprintf("U%04X", borrowed[i]))
		} else {
			add(key.Code, "TWO_LEVEL", fmt.Sprintf("U%04X,U%04X", key.Char, key.Shifted))
		}
	}
	modifiers := map[uint32]string{keys.Shift.Mask: "Shift", keys.Ctrl.Mask: "Control", keys.Alt.Mask: "Mod1", keys.Super.Mask: "Mod4"}
	for _, key := range keys.Named {
		if key.Symbol == "Tab" {
			add(key.Code, "TWO_LEVEL", "Tab,ISO_Left_Tab")
		} else {
			add(key.Code, "ONE_LEVEL", key.Symbol)
		}
		if key.Mask != 0 {
			fmt.Fprintf(&symbols, "modifier_map %s {<K%d>};\n", modifiers[key.Mask], key.Code)
		}
	}
	return `xkb_keymap {
xkb_keycodes "syl" {minimum=8;maximum=255;` + codes.String() + `
indicator 1="Caps Lock";indicator 2="Num Lock";indicator 3="Scroll Lock";};
xkb_types "syl" {virtual_modifiers Alt,Super;
type "ONE_LEVEL" {modifiers=none;level_name[1]="Any";};
type "TWO_LEVEL" {modifiers=Shift;map[Shift]=2;level_name[1]="Base";level_name[2]="Shift";};};
xkb_compatibility "syl" {virtual_modifiers Alt,Super;
interpret Alt_L {virtualModifier=Alt;action=SetMods(modifiers=modMapMods);};
interpret Super_L {virtualModifier=Super;action=SetMods(modifiers=modMapMods);};
interpret Any+AnyOf(all) {action=SetMods(modifiers=modMapMods);};};
xkb_symbols "syl" {name[1]="syl";` + symbols.String() + "};\n};\n"
}
