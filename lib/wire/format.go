package wire

import "github.com/tidwall/gjson"

// CheckFormat refuses a stored JSON record of a later format. Call it before decoding: a later format's fields may
// not fit, and that must not pass for damage.
func CheckFormat(path string, record []byte) error {
	if v := gjson.GetBytes(record, "v").Int(); v > Version {
		return Errorf(CodeInvalid, "%s is of format %d, which is newer than this syl", path, v).WithHint("use the syl that wrote it, or a later one")
	}
	return nil
}
