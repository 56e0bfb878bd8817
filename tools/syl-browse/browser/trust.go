package browser

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/vault"
)

// maxTrusted bounds the origins of one request or setting, so that a person can read the question.
const maxTrusted = 16

// assessTrust asks before a model has a certificate accepted unchecked, and adds the operator's origins to l.
func (l *Launch) assessTrust(c *tool.Call, facts Facts, risk *tool.Risk) error {
	named, err := httpsOrigins("SYL_BROWSER_TRUST", SettingList("SYL_BROWSER_TRUST", ','))
	if err != nil {
		return err
	}
	asked, err := httpsOrigins("trust", l.Trust)
	if err != nil {
		return err
	}
	l.Trust = named
	for _, origin := range asked {
		if slices.Contains(l.Trust, origin) {
			continue
		}
		l.Trust = append(l.Trust, origin)
		if c.FromModel() && !slices.Contains(facts.Trusted, origin) {
			risk.Ask = true
			risk.Reasons = append(risk.Reasons, "any certificate of "+origin+" would be accepted in this session, so another server could pose as it")
		}
	}
	return nil
}

// httpsOrigins writes origins, or hosts with their ports, as the browser does. Source names them in an error.
func httpsOrigins(source string, entries []string) (origins []string, err error) {
	if len(entries) > maxTrusted {
		return nil, wire.Errorf(wire.CodeTooLarge, "%s takes up to %d origins", source, maxTrusted)
	}
	for _, entry := range entries {
		if !strings.Contains(entry, "://") {
			entry = "https://" + entry
		}
		origin, err := vault.Origin(entry)
		if err != nil || !strings.HasPrefix(origin, "https:") {
			return nil, wire.Errorf(wire.CodeInvalid, "%s takes whole https origins, such as https://localhost:8443", source)
		}
		origins = append(origins, origin)
	}
	return origins, nil
}
