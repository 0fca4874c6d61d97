package secrets

import (
	"slices"
	"strings"
)

// class is what a name says about the value that it is given. A later class
// needs less from the value.
type class uint8

const (
	unrelated class = iota
	mention         // credentials are about, as in sign or tokenCache
	login           // its last argument may be a password
	token           // the value is secret if a machine may have made it
	secret          // or if it mixes letters with digits or symbols
	password        // or even if it is made of words
)

var (
	passwordEnds = strings.Fields("password passwd passphrase passcode passwort requirepass masterauth storepass keypass sshpass mnemonic")
	tokenEnds    = strings.Fields("token apikey accesskey secretkey privatekey privkey authkey appkey authorization sessionid sessid")
	// classes holds the words that count only when they stand whole.
	classes = func() map[string]class {
		all := map[string]class{}
		for c, words := range map[class]string{
			secret: "pass pwd pw pword psk pin identified",
			token:  "bearer cookie salt pepper sig jwt otp totp",
			login:  "login logon signin auth authenticate authentication authenticator credential credentials creds cred",
			mention: "key keys pat secrets tokens passwords cookies sign signing signature hmac encrypt decrypt encryption cipher crypt fernet aes oauth " +
				"connect connection dsn webhook license licence session sas chpasswd htpasswd openssl keytool",
		} {
			for word := range strings.FieldsSeq(words) {
				all[word] = c
			}
		}
		return all
	}()
	// keyOwners make a credential of a key, which alone is mostly a map's.
	keyOwners = wordSet("api access secret private priv signing sign encryption encrypt enc crypto master license licence account " +
		"client app application auth shared session service subscription admin consumer jwt hmac aes ssh deploy write server function functions")
	// qualifiers may follow a credential's name without changing what it holds.
	qualifiers = wordSet("value val data base b hex str string text plain raw encoded prod production dev staging test local new old default v")

	// passwordFlags gives, for the commands that take a password in a short flag, its letter.
	passwordFlags = map[string]string{
		"mysql": "p", "mysqldump": "p", "mysqladmin": "p", "mariadb": "p", "sshpass": "p", "mongo": "p", "mongosh": "p", "mongodump": "p",
		"mongorestore": "p", "login": "p", "redis-cli": "a", "sqlcmd": "P", "bcp": "P", "zip": "P", "unzip": "P", "mosquitto_pub": "P",
		"mosquitto_sub": "P", "ldapsearch": "w", "ldapadd": "w", "ldapmodify": "w", "curl": "u",
	}
)

// cue is a name that has to do with credentials.
type cue struct {
	start, end int
	class      class
}

// appendCues adds, in order, the cues of text from offset i on.
func (m *memory) appendCues(cues []cue, text string, i int) []cue {
	for ; i < len(text); i++ {
		start, hash := i, uint(0)
		for ; i < len(text) && isName(text[i]); i++ {
			hash = hash*31 + uint(text[i])
		}
		if i-start < 2 || i-start > 100 {
			continue
		}
		slot := &m.names[hash%remembered]
		if name := text[start:i]; slot.name != name {
			slot.name, slot.class = name, classOf(name)
		}
		if slot.class != unrelated {
			cues = append(cues, cue{start, i, slot.class})
		}
	}
	return cues
}

// classOf goes by the last word of a name that is not a qualifier. A credential
// elsewhere in it, as in passwordField, is a mere mention.
func classOf(name string) class {
	var buffer [8]string
	words := nameWords(buffer[:0], name)
	for len(words) > 1 && qualifiers[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	found := unrelated
	for i, word := range words {
		c := wordClass(word)
		switch {
		case (word == "key" || word == "keys") && i > 0 && keyOwners[words[i-1]]:
			c = token
		case c == secret && i > 0 && name == strings.ToUpper(name) && word != "secret" && word != "pin":
			c = password // DB_PASS
		case word == "connection" && i > 0 && words[i-1] == "get":
			c = login
		}
		if i == len(words)-1 && c != unrelated {
			return c
		}
		found = max(found, min(c, mention))
	}
	if passwordFlags[name] != "" {
		return mention
	}
	return found
}

func wordClass(word string) class {
	ends := func(end string) bool { return strings.HasSuffix(word, end) }
	switch {
	case len(word) < 5:
	case slices.ContainsFunc(passwordEnds, ends):
		return password
	case ends("secret"), ends("pwd"), ends("pass") && word != "bypass" && !ends("compass"):
		return secret
	case slices.ContainsFunc(tokenEnds, ends):
		return token
	}
	return classes[word]
}

// nameWords appends the words of a name in lower case, less its digits.
func nameWords(words []string, name string) []string {
	lower := strings.ToLower(name)
	for i := 0; i < len(name); {
		end := skip(name, i, isUpper)
		if end-i <= 1 {
			end = skip(name, end, isLower)
		} else if end < len(name) && isLower(name[end]) {
			end--
		}
		if end > i {
			words = append(words, lower[i:end])
		}
		i = max(end, i+1)
	}
	return words
}
