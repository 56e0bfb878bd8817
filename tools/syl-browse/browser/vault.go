package browser

import (
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/vault"
)

// unseal puts in the secrets that a value names, if they are bound to the field's own frame. A password
// field then shows dots and cannot be copied, even if the page offers to reveal it.
func (a *action) unseal(f field, value string) (string, error) {
	if !vault.Mentions(value) {
		return value, nil
	}
	v, err := vault.Load(a.call.StateDir(), a.call.ConfigDir())
	if err != nil {
		return "", err
	}
	value, secrets, err := v.Fill(value, vault.Place{Origin: a.originOf(f.element), Hidden: f.Secret})
	if err != nil {
		return "", err
	}
	a.secrets.passwords.pin(secrets)
	return value, a.ask(a.ctx, f.element, "conceal")
}

var (
	errTypedSecret = &wire.Error{Code: wire.CodeInvalid, Message: "a secret of the vault is not typed", Hint: "use fill"}
	errEvalSecret  = &wire.Error{Code: wire.CodeDenied, Message: "a model runs no script in a session that has had a secret of the vault"}
)
