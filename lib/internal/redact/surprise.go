package redact

import "strings"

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

// surprise is how many more bits a value costs as a name, made of words and numbers, than as bytes that are
// picked at random from its alphabet. It is negative for names, and about two a byte for keys.
func surprise(value string) int {
	const sample = 256
	value = value[:min(len(value), sample)]
	bits := 0
	for i := range len(value) {
		switch before, b := at(value, i-1), value[i]; {
		case oneOf(b, passwordSigns), b == '+':
			bits += 11
		case !is(b, alnum):
			bits += 5
		case !is(before, alnum), is(before, digit) && is(b, digit):
			bits += 4
		case is(before, digit) != is(b, digit), is(before, lower) && is(b, upper):
			bits += 9
		case is(before, upper) && is(b, lower) && is(at(value, i-2), upper): // a word after an acronym
			bits += 4 + bitsOfPair(before, b)
		case is(before, upper) && is(b, upper) && is(at(value, i-2), lower|digit): // an acronym after a word
			bits += 3 + bitsOfPair(before, b)
		default:
			bits += bitsOfPair(before, b)
		}
	}
	each := 5
	if has(value, upper) && has(value, lower) {
		each = 6
	}
	for i := 0; i < len(value); {
		end := max(skip(value, i, alnum), i+1)
		if hexadecimal(value[i:end]) {
			bits -= 4 * (end - i)
		} else {
			bits -= each * (end - i)
		}
		i = end
	}
	return bits
}

func hexadecimal(value string) bool {
	return len(value) >= 4 && has(value, digit) && has(value, letter) && strings.Trim(value, "0123456789abcdefABCDEF") == ""
}

// wordShare is how much of a value's letters and digits lies in runs that read as words.
func wordShare(value string) float64 {
	inWords, all := 0, 0
	for part := range parts(value) {
		if wordLike(part) {
			inWords += len(part)
		}
	}
	for i := range len(value) {
		if is(value[i], alnum) {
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
