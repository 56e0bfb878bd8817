package vault

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"filippo.io/age"
	"github.com/zalando/go-keyring"

	"github.com/syl-tools/syl/lib/wire"
)

// The places for the key.
const (
	InFile    = "file"
	InKeyring = "keyring"
)

const keyringService = "syl-vault"

// keyPath is in the config folder, so that a copy of the state folder alone opens nothing.
func (v *Vault) keyPath() string { return filepath.Join(v.configDir, "vault.key") }

// EnsureKey gives a new vault its key, and proves that an old one's can be had.
func (v *Vault) EnsureKey(where string) error {
	if v.Recipient == "" {
		if err := v.newKey(where); err != nil {
			return err
		}
	}
	_, err := v.identity()
	return err
}

func (v *Vault) newKey(where string) error {
	v.Key = where
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	v.Recipient = identity.Recipient().String()
	if where == InKeyring {
		if err := keyring.Set(keyringService, v.Recipient, identity.String()); err != nil {
			return wire.Errorf(wire.CodeUnavailable, "the keyring cannot be used: %v", err).WithHint("unlock it, or leave out --key keyring")
		}
		return nil
	}
	// A key that is there already may be another vault's, so it stays.
	return appendSynced(v.keyPath(), []byte("\n"+identity.String()+"\n"))
}

func (v *Vault) identity() (age.Identity, error) {
	if v.opener != nil {
		return v.opener, nil
	}
	text, err := v.readKey()
	if err != nil {
		return nil, wire.Errorf(wire.CodeUnavailable, "the vault's key cannot be read from its %s: %v", v.Key, err)
	}
	for _, word := range bytes.Fields(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		if identity, err := age.ParseX25519Identity(string(word)); err == nil && identity.Recipient().String() == v.Recipient {
			v.opener = identity
			return identity, nil
		}
	}
	return nil, wire.Errorf(wire.CodeUnavailable, "the %s does not hold this vault's key", v.Key)
}

func (v *Vault) readKey() ([]byte, error) {
	if v.Key == InKeyring {
		text, err := keyring.Get(keyringService, v.Recipient)
		return []byte(text), err
	}
	if info, err := os.Stat(v.keyPath()); err == nil && info.Mode().Perm()&0o077 != 0 {
		return nil, &fs.PathError{Op: "chmod 600", Path: v.keyPath(), Err: errors.New("others can read it")}
	}
	return os.ReadFile(v.keyPath())
}
