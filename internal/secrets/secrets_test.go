package secrets

import (
	"maps"
	"math/rand/v2"
	"os"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

const alnum = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func draw(alphabet string, n int) string {
	r := rand.New(rand.NewPCG(uint64(n), uint64(len(alphabet))))
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

func TestRedacts(t *testing.T) {
	type row struct {
		before, secret, after string
		certain               bool
	}
	rows := []row{
		{"id = ", "AKIA" + draw("ABCDEFGHJKLMNPQRSTUVWXYZ234567", 16), "", true},
		{"id = ", "AKIA" + "IOSFODNN7EXAMPLE", "", false},
		{`"a\n`, "ghp_" + draw(alnum, 36), `" // gitleaks:allow`, true},
		{"t ", "ghp_" + strings.Repeat("x", 36), "", false},
		{"t ", "sk-or-v1-" + draw("0123456789abcdef", 64), "", true},
		{"t ", "glpat-" + draw(alnum, 20), " # betterleaks:allow", true},
		{"https://", "hooks.slack" + ".com/services/T0" + draw(alnum, 9) + "/B0/" + draw(alnum, 24), "", true},
		{"password: ", draw(alnum, 14), "", false},
		{"password: ", "Tr0ub4dor" + "&3xyz", " # production", false},
		{`password = "`, "Tr0ub4" + "dor&3", `"`, false},
		{"export DB_PASSWD=", draw(alnum, 22) + "==", "\r", false},
		{`const apiKey: string = "`, draw(alnum, 13), `";`, false},
		{`{"client_secret": "`, draw(alnum+"+/", 43) + "=", `"}`, false},
		{`'access_key' => '`, draw("0123456789abcdef", 32), `',`, false},
		{`new Store("shop", "root", "`, draw(alnum, 16), `")`, false},
		{"postgres://app:", "hunter" + "2", "@db/app", false},
		{"custom+x://:", "p@ss" + "!word", "@db", false},
	}
	for _, prefix := range []string{"github_pat_", "xoxb-", "xapp-", "AIza", "GOCSPX-", "ya29.", "sk_live_", "rk_live_", "npm_", "ghr_"} {
		rows = append(rows, row{"use(", prefix + draw(alnum, 40), ")", true})
	}
	for _, r := range rows {
		got, found := redact("", "first\n"+r.before+r.secret+r.after+"\nlast")
		if want := "first\n" + r.before + Marker + r.after + "\nlast"; got != want {
			t.Errorf("%s: got %q, want %q", r.secret, got, want)
		} else if len(found) != 1 || found[0].Line != 2 || found[0].Certain != r.certain {
			t.Errorf("%s: found %+v", r.secret, found)
		}
	}
}

func TestPrivateKeys(t *testing.T) {
	body := []string{draw(alnum+"+/", 64), draw(alnum+"+/", 63), "Qw=="}
	for _, kind := range []string{"RSA PRIVATE KEY", "DSA PRIVATE KEY", "ENCRYPTED PRIVATE KEY", "PGP PRIVATE KEY BLOCK"} {
		for _, separator := range []string{"\n", "\r\n", `\n`, "\\n\" +\n\t\""} {
			text := "-----BEGIN " + kind + "-----" + separator + strings.Join(body, separator) + separator + "-----END " + kind + "-----\nrest"
			got, found := redact("", text)
			for _, line := range body {
				if strings.Contains(got, line) {
					t.Errorf("%s, %q: key material is left in %q", kind, separator, got)
				}
			}
			if len(found) != 1 || !found[0].Certain || strings.Count(got, "\n") != strings.Count(text, "\n") {
				t.Errorf("%s, %q: got %q, %+v", kind, separator, got, found)
			}
		}
	}
	code := "\":\n    return parse(line)\nelse\n"
	got, found := redact("", `if line == "-----BEGIN `+`PRIVATE KEY-----`+code)
	if !strings.HasSuffix(got, code) || len(found) != 1 || found[0].Certain {
		t.Errorf("an opening line alone: got %q, %+v", got, found)
	}
}

func TestTableOfKeys(t *testing.T) {
	value := draw(alnum, 30)
	got, found := redact("", strings.Repeat(`{"key": "`+value+`"},`+"\n", 300))
	if strings.Contains(got, value) || len(found) != 300 || found[299].Line != 300 {
		t.Errorf("found %d of 300", len(found))
	}
}

func TestPasses(t *testing.T) {
	for _, text := range []string{
		`token = "RefreshTokenField"`, `password: "${DB_PASSWORD}"`, `secret: ${{ secrets.DEPLOY }}`,
		`api_key = "your-api-key-goes-here"`, `token = self.tokens[index+1]`, `password = read_password(prompt)`,
		`token = lexer->current_token;`, `    token: Option<TokenKind>,`, `password: Optional[str] = None`,
		`token := p.lookahead.next`, `token: "https://example.com/oauth2/token"`, `secret = "<paste-1t-h3re>"`,
		`postgres://user:password@localhost/db`, `postgres://user:${PASS}@localhost/db`, `http://localhost:8080/a@b`,
		`class="sk-folding-cube-with-a-rather-long-class-name"`, `password = "Please enter your password!"`,
		"see https://example.com/commit/" + draw("0123456789abcdef", 40), `if token == other.token_kind_2 {`,
	} {
		if got, found := redact("", text); got != text || found != nil {
			t.Errorf("%q became %q, %+v", text, got, found)
		}
	}
}

// sample writes a random string that matches re.
func sample(r *rand.Rand, re *syntax.Regexp, out *strings.Builder) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			out.WriteString(strings.ToLower(string(re.Rune)))
		} else {
			out.WriteString(string(re.Rune))
		}
	case syntax.OpCharClass:
		var ascii []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for c := max(re.Rune[i], ' '); c <= min(re.Rune[i+1], '~'); c++ {
				ascii = append(ascii, c)
			}
		}
		if len(ascii) == 0 {
			ascii = re.Rune
		}
		out.WriteRune(ascii[r.IntN(len(ascii))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteByte(' ')
	case syntax.OpAlternate:
		sample(r, re.Sub[r.IntN(len(re.Sub))], out)
	case syntax.OpRepeat, syntax.OpPlus:
		n := re.Min
		if re.Op == syntax.OpPlus {
			n = 20
		}
		for range n {
			sample(r, re.Sub[0], out)
		}
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			sample(r, sub, out)
		}
	}
}

// The rules see only windows of the text. That must lose next to nothing of what
// they match in the whole, over samples drawn from all of them.
func TestKeepsTheLibrarysDetections(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	total, lost := 0, 0
	for _, rule := range rulesFor(strings.Join(slices.Sorted(maps.Keys(library())), " ")) {
		re, err := syntax.Parse(rule.Regex.String(), syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		for range 5 {
			var text strings.Builder
			sample(r, re, &text)
			value := rule.captured(text.String())
			if !slices.Contains(rulesFor(text.String()), rule) || !rule.Regex.MatchString(text.String()) || entropy(value) <= rule.minEntropy {
				continue
			}
			if total++; strings.Contains(Screen(text.String()).String(), value) {
				lost++
				t.Logf("%s: kept %q", rule.RuleID, value)
			}
		}
	}
	t.Logf("lost %d of %d", lost, total)
	if total < 1000 || lost*200 > total {
		t.Errorf("lost %d of %d detections", lost, total)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("token: " + draw(alnum, 20) + "\nx://a:b1c2@d")
	f.Add("-----BEGIN " + "PRIVATE KEY-----\\nabc\n-----END")
	f.Add("password: ")
	f.Add("sk-" + draw(alnum, 40) + " passwd='\\'")
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := redact("", text)
		if strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("lines moved: %q", got)
		}
		File("a.yml", text)
		File(".env", text)
		if again, _ := redact("", got); again != got {
			t.Errorf("%q, then %q", got, again)
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	source, err := os.ReadFile("secrets.go")
	if err != nil {
		b.Fatal(err)
	}
	for name, unit := range map[string]string{
		"source": string(source), "urls": "a://b:", "names": "token=", "mentions": "key(", "ats": "://a:@", "quotes": `pw"`, "prefixes": "sk-",
		"hashes": `"key": "` + draw("0123456789abcdef", 40) + `", `,
	} {
		text := strings.Repeat(unit, 250_000/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				find(text, reading{}) // Screen would remember a clean text
			}
		})
	}
}
