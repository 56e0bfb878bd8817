package looks

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// pairBits has, for each letter from a to z, how many bits each letter costs after it, up to 9. The counts are
// of the distinct words in the code and comments of Go's and Python's standard libraries.
var pairBits = [26]string{
	"95449759596343959343667769", "36563889469267469446388958", "39583883594479289563599979", "47752679289586489546479969",
	"47436569799453857334867589", "48763379299477379455498959", "48682854499564389347489988", "29972999399667389574599979",
	"56455559998452459543959796", "29672799596999359748299979", "57761759398495679736675979", "38752799399397379855579939",
	"25862999398758339957599989", "48433538496686579833668979", "66448669696442549345455799", "38773886497389349354598969",
	"89969987999676989657097999", "38552769396656379544677959", "59572794396677449842497959", "38672794299678469445597959",
	"54564659499442749333999899", "39691899399988599889998999", "28763784299694389347997899", "46463586399667729862878558",
	"75564777499543539633965996", "39771699399788489786998965",
}

func bitsOfPair(a, b byte) int { return int(pairBits[a|0x20-'a'][b|0x20-'a'] - '0') }

// Surprise is how many more bits a value costs as a name, made of words and numbers, than as bytes that are
// picked at random from its alphabet. It is negative for names, and about two a byte for keys.
func Surprise(value string) int {
	const sample = 256
	value = value[:min(len(value), sample)]
	bits := 0
	for i := range len(value) {
		switch before, b := chars.At(value, i-1), value[i]; {
		case chars.OneOf(b, passwordSigns), b == '+':
			bits += 11
		case !chars.Is(b, chars.Alnum):
			bits += 5
		case !chars.Is(before, chars.Alnum), chars.Is(before, chars.Digit) && chars.Is(b, chars.Digit):
			bits += 4
		case chars.Is(before, chars.Digit) != chars.Is(b, chars.Digit), chars.Is(before, chars.Lower) && chars.Is(b, chars.Upper):
			bits += 9
		case chars.Is(before, chars.Upper) && chars.Is(b, chars.Lower) && chars.Is(chars.At(value, i-2), chars.Upper): // a word after an acronym
			bits += 4 + bitsOfPair(before, b)
		case chars.Is(before, chars.Upper) && chars.Is(b, chars.Upper) && chars.Is(chars.At(value, i-2), chars.Lower|chars.Digit): // an acronym after a word
			bits += 3 + bitsOfPair(before, b)
		default:
			bits += bitsOfPair(before, b)
		}
	}
	each := 5
	if chars.Has(value, chars.Upper) && chars.Has(value, chars.Lower) {
		each = 6
	}
	for i := 0; i < len(value); {
		end := max(chars.Skip(value, i, chars.Alnum), i+1)
		if Hexadecimal(value[i:end]) {
			bits -= 4 * (end - i)
		} else {
			bits -= each * (end - i)
		}
		i = end
	}
	return bits
}

// Hexadecimal reports whether a value is in hex, with both digits and letters.
func Hexadecimal(value string) bool {
	return len(value) >= 4 && chars.Has(value, chars.Digit) && chars.Has(value, chars.Letter) && strings.Trim(value, "0123456789abcdefABCDEF") == ""
}

// WordShare is how much of a value's letters and digits lies in runs that read as words.
func WordShare(value string) float64 {
	inWords, all := 0, 0
	for part := range names.Parts(value) {
		if wordLike(part) {
			inWords += len(part)
		}
	}
	for i := range len(value) {
		if chars.Is(value[i], chars.Alnum) {
			all++
		}
	}
	return float64(inWords) / float64(max(all, 1))
}

func wordLike(part string) bool {
	usual := 0
	for i := 1; i < len(part); i++ {
		if bitsOfPair(part[i-1], part[i]) <= 6 {
			usual++
		}
	}
	return len(part) >= 3 && usual*4 >= (len(part)-1)*3
}
