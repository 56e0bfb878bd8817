package browser

import (
	"context"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/vault"
)

var (
	errTypedSecret = &wire.Error{Code: wire.CodeInvalid, Message: "a secret of the vault is not typed", Hint: "use fill"}
	errEvalSecret  = &wire.Error{Code: wire.CodeDenied, Message: "a model runs no script in a session that has had a secret of the vault"}
	errScripted    = &wire.Error{Code: wire.CodeDenied, Message: "a model has run script in this session, so it gets no secret of the vault", Hint: "close it, and open the page again"}
	errPaste       = &wire.Error{Code: wire.CodeDenied, Message: "a model pastes nothing in a session that has had a secret of the vault", Hint: "use fill"}
	errInSight     = &wire.Error{Code: wire.CodeDenied, Message: "the page shows a secret of the vault, and pictures are not masked", Hint: "use snapshot or read"}
)

// unseal puts in the secrets that a value names, if they are bound to the field's own frame.
func (a *action) unseal(f field, value string) (string, error) {
	if a.secrets.scripted.Load() {
		return "", errScripted
	}
	v, err := vault.Load(a.call.StateRoot(), a.call.ConfigDir())
	if err != nil {
		return "", err
	}
	place := vault.Place{Origin: "a sandboxed frame", Hidden: f.Secret}
	a.locked(func() {
		if !f.doc.sandboxed {
			place.Origin = f.doc.origin
		}
	})
	value, secrets, err := v.Fill(value, place)
	if err != nil {
		return "", err
	}
	a.secrets.passwords.pin(secrets)
	if a.secrets.unsealed.pin(secrets); f.Secret {
		a.secrets.unseen.pin(secrets)
	}
	return value, nil
}

// guardsVault reports whether a request is a model's, in a session that has had a secret of the vault.
func (b *Browser) guardsVault(c *tool.Call) bool {
	return c.FromModel() && b.secrets.unsealed.hasPinned()
}

// pastes reports whether a chord would put the clipboard, to which a page may have copied a secret, in a field.
func (c chord) pastes() bool {
	key, held := strings.ToLower(c.key.Key), c.modifiers()
	return key == "paste" || (key == "v" && held&(modifierBits["Control"]|modifierBits["Meta"]) != 0) || (key == "insert" && held != 0)
}

// concealCopies conceals the fields to which a page has copied a secret, as "show password" often does,
// and reports whether there were any.
func (b *Browser) concealCopies(ctx context.Context, d *document, walked string) (found bool, err error) {
	if !b.secrets.unsealed.occursIn(walked) {
		return false, nil
	}
	for _, l := range parseOutline(walked, d.id, func(text string) string { return text }) {
		var concealed bool
		if l.Node.ID != 0 && b.secrets.unsealed.occursIn(l.Value) {
			if err := d.send("conceal", l.Node.ID).into(ctx, &concealed); err != nil {
				return false, err
			}
		}
		found = found || concealed
	}
	return found, nil
}

// checkPicture refuses a model a picture of a view that shows what was filled into a password field.
func (v *view) checkPicture(c *tool.Call) error {
	if c.FromModel() && v.showsSecret {
		return errInSight
	}
	return nil
}
