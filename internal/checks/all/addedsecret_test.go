package all

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/addedsecret"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/packets"
)

func TestAddedSecrets(t *testing.T) {
	const value, body = "x7Kq2LmP9vRt4WzY8bNc3HdF6jGs1AeU5oXi", "MIIEowIBAAKCAQEA7bq2Lm9vRt4WzY8bNc3HdF6jGs1AeU5oXiq0Zk3Vn8Tr2Ys5"
	token := "token = \"gh" + "p_" + value + "\"\n"
	key := func(body string) string {
		return "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Repeat(body+"\n", 4) + "-----END RSA PRIVATE" + " KEY-----\n"
	}
	for name, c := range map[string]struct {
		before, after memtree.Tree
		want          int
	}{
		"token":         {nil, memtree.Tree{"a.py": token}, 1},
		"key":           {nil, memtree.Tree{"deploy.pem": key(body)}, 1},
		"replaced key":  {memtree.Tree{"a.pem": key(strings.ToLower(body))}, memtree.Tree{"a.pem": key(body)}, 1},
		"out of a test": {memtree.Tree{"tests/a.py": token}, memtree.Tree{"a.py": token}, 1},
		"fixture":       {nil, memtree.Tree{"tests/a.py": token, "testdata/a.pem": key(body)}, 0},
		"moved":         {memtree.Tree{"a.py": token}, memtree.Tree{"b.py": token}, 0},
		"already there": {memtree.Tree{"a.py": token}, memtree.Tree{"a.py": token + "x = 1\n"}, 0},
		"removed":       {memtree.Tree{"a.py": token + "x = 1\n"}, memtree.Tree{"a.py": "x = 1\n"}, 0},
	} {
		proven := 0
		for _, candidate := range candidates(t, c.before, c.after, addedsecret.Check, checks.Screens) {
			if text := fmt.Sprint(candidate); strings.Contains(text, value) || strings.Contains(text, body) {
				t.Errorf("%s: the %s candidate shows the value", name, candidate.Check)
			}
			if candidate.Kind == packets.Proven {
				proven++
			}
		}
		if proven != c.want {
			t.Errorf("%s: %d proofs, want %d", name, proven, c.want)
		}
	}
}
