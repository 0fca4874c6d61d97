package secrets

import (
	"strings"
	"testing"
)

func TestValuesApartFromTheirNames(t *testing.T) {
	const value = "maple47_tide"
	for _, form := range []string{
		`echo "@@" | docker login -u me --password-stdin`,
		`echo root:@@ | chpasswd`,
		`$p = ConvertTo-SecureString "@@" -AsPlainText -Force`,
		`sqlplus scott/@@@orcl`,
		"Logins:\n\n| User | Password |\n|---|---|\n| root | `@@` |\n",
	} {
		if got, want := File("notes.md", strings.Replace(form, "@@", value, 1)).String(), strings.Replace(form, "@@", Marker, 1); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, text := range []string{`echo "$PASS" | docker login --password-stdin`, "\n| Name | Meaning |\n|---|---|\n| port | maple47_tide |\n"} {
		if got := File("run.sh", text).String(); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
