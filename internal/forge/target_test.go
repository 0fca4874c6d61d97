package forge

import "testing"

func TestATokenTravelsOnlyOverHTTPSOrOnLoopback(t *testing.T) {
	for address, accepted := range map[string]bool{"https://forge.example/api/v3": true, "http://127.0.0.1:1": true, "http://forge.example": false} {
		env := map[string]string{"GITHUB_API_URL": address, "GITHUB_REPOSITORY": "team/app", "GITHUB_TOKEN": "dummy"}
		if _, err := Locate(func(name string) string { return env[name] }, 7); (err == nil) != accepted {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
