package windows

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/desktop/system"
)

// InstallExtension first checks the version of GNOME Shell. It waits for nothing: the shell loads extensions only at
// login.
var InstallExtension = tool.Local(tool.Spec{
	Name: "install_extension", Kind: wire.Action, Sessionless: true, Operator: true, Summary: "Install syl's extension of GNOME Shell, for the next login.",
}, installExtension)

// Installed is the extension's place.
type Installed struct {
	Text   string      `json:"text"`
	Path   string      `json:"path"`
	Effect wire.Effect `json:"effect"`
}

func installExtension(c *tool.Call, _ *tool.None) (*Installed, error) {
	path, next, err := system.Native.InstallExtension(c, c.Dispatch)
	if err != nil {
		return nil, err
	}
	return &Installed{next, path, wire.EffectVerified}, nil
}
