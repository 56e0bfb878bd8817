package mask

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

func TestAValueIsHiddenHoweverItIsEncoded(t *testing.T) {
	for _, value := range []string{"hunter2!", `p@ss w"o<r>d&\/+é😀?~`, strings.Repeat(`\`, 40) + "x"} {
		var m Mask
		m.Add(value)
		quoted, _ := json.Marshal(value)
		ascii := strconv.QuoteToASCII(strings.ReplaceAll(value, "😀", "\x00"))
		for _, written := range []string{
			value, strings.ToUpper(value), url.QueryEscape(value), strings.ToLower(url.PathEscape(value)), url.QueryEscape(url.PathEscape(value)),
			html.EscapeString(value), string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(ascii[1:len(ascii)-1], `\x00`, `\uD83D\uDE00`),
			hex.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
			url.QueryEscape(base64.RawStdEncoding.EncodeToString([]byte(value))),
		} {
			if got := m.Apply("a: "+written+", "+written, "*"); got != "a: *, *" {
				t.Errorf("%s gave %s", written, got)
			}
		}
		for _, user := range []string{"a:", "ab:", "abc:"} {
			if got := m.Apply(base64.StdEncoding.EncodeToString([]byte(user+value+"!")), "*"); len(got) > 14 || !strings.Contains(got, "*") {
				t.Errorf("%s%s in base64 gave %s", user, value, got)
			}
		}
		if text := "hunter3! " + strings.Repeat(`\`, 200); m.Apply(text, "*") != text {
			t.Errorf("%q hid other text", value)
		}
	}
}

func TestOverlappingValuesAreHiddenWhole(t *testing.T) {
	var m Mask
	for _, value := range []string{"abcdef", "defghi", "x"} {
		m.Add(value)
	}
	if got := m.Apply("x abcdefghi x", "*"); got != "x * x" {
		t.Error(got)
	}
}
