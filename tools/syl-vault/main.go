// Command syl-vault keeps secrets that a model can use but not read. No op returns a value.
package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/control"
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/vault"
)

func main() {
	tool.Main(tool.Tool{
		Name: "vault", Summary: "secrets that a model uses unread",
		Ops: []tool.Op{
			tool.Local(tool.Spec{
				Name: "set", Kind: wire.Control, Operator: true, Timeout: tool.NoTimeout,
				Summary: "Store a secret, bound to origins or hosts. Its value is asked for on the terminal, or read from stdin.",
				Example: "syl-vault set shop --origin https://shop.example\ngh auth token | syl-vault set github --host api.github.com",
			}, set),
			tool.Local(tool.Spec{Name: "list", Kind: wire.Read, Operator: true, Summary: "List the secrets' names and bindings."}, list),
			tool.Local(tool.Spec{Name: "remove", Kind: wire.Control, Operator: true, Summary: "Delete a secret."}, remove),
		},
	})
}

type listResult struct {
	Key     string          `json:"key,omitempty"`
	Secrets []vault.Binding `json:"secrets"`
	Text    string          `json:"text"`
}

func list(c *tool.Call, _ *tool.None) (*listResult, error) {
	v, err := vault.Load(c.StateRoot(), tool.ConfigDir())
	if err != nil {
		return nil, err
	}
	result := &listResult{Key: v.Key, Secrets: []vault.Binding{}}
	for _, s := range v.Secrets {
		fields := map[bool]string{false: "password fields", true: "any field"}[s.AnyField]
		result.Secrets = append(result.Secrets, s.Binding)
		result.Text += fmt.Sprintf("%s  %s  (%s)\n", s.Name, strings.Join(slices.Concat(s.Origins, s.Hosts), " "), fields)
	}
	return result, nil
}

type removeRequest struct {
	Name string `json:"name" syl:"arg,required,log" help:"The secret's name"`
}

func remove(c *tool.Call, r *removeRequest) (*tool.None, error) {
	return nil, change(c, func(v *vault.Vault) error {
		if !v.Remove(r.Name) {
			return wire.Errorf(wire.CodeNotFound, "the vault has nothing named %.60q", r.Name)
		}
		return nil
	})
}

// change edits the vault under a lock, so that two edits at once lose nothing.
func change(c *tool.Call, edit func(*vault.Vault) error) error {
	if _, err := tool.StateDir("vault"); err != nil {
		return err
	}
	_, release, err := control.Hold(c, "vault:edit", "syl-vault", true)
	if err != nil {
		return err
	}
	defer release()
	v, err := vault.Load(c.StateRoot(), tool.ConfigDir())
	if err == nil {
		err = edit(v)
	}
	if err != nil {
		return err
	}
	return v.Save()
}
