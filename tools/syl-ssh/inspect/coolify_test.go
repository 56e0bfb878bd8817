package inspect

import "testing"

func TestOnlyPublicHTTPSGoesDirect(t *testing.T) {
	for address, private := range map[string]bool{
		"http://127.0.0.1:8000": true, "http://coolify.example.com": true, "https://10.0.0.5": true, "https://[::1]:8000": true,
		"https://localhost": true, "https://coolify.example.com/api/v1/": false, "https://192.0.2.1": false,
	} {
		if api, err := parseCoolify(address, ""); err != nil || api.Private != private {
			t.Errorf("%s: %+v, %v", address, api, err)
		}
	}
	for _, address := range []string{"coolify.example.com", "ftp://example.com", "https://a:b@example.com", "https://example.com?x"} {
		if _, err := parseCoolify(address, ""); err == nil {
			t.Errorf("%s is accepted", address)
		}
	}
}
