package secrets

import (
	"path"
	"slices"
	"strings"
)

// layout is how a file of credentials sets out its values.
type layout int

const (
	ordinary   layout = iota
	namedPairs        // a name, then = or :, then the value
	allSecret         // no part of a line is safe
)

var (
	pairFiles = strings.Fields(".envrc .flaskenv .dev.vars .npmrc .pypirc .my.cnf .s3cfg .boto .dockercfg .dockerconfigjson " +
		".pg_service.conf .terraformrc .databrickscfg kubeconfig credentials credentials.toml credentials.tfrc.json rclone.conf")
	pairSuffixes = strings.Fields(".env .kubeconfig .kube/config .docker/config.json .secrets .secret.tfvars secrets.tfvars secrets.auto.tfvars")
	wholeFiles   = strings.Fields(".netrc _netrc .authinfo .pgpass pgpass.conf .git-credentials .htpasswd htpasswd .vault-token " +
		".vault_pass .vault-pass .vault_password id_rsa id_dsa id_ecdsa id_ed25519")
	wholeSuffixes = strings.Fields(".key .pem .p8 .ppk .jwk .secret .token .password .netrc .pgpass .htpasswd")
)

// layoutOf knows the files whose job is to hold credentials by their names.
func layoutOf(file string) layout {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	name := path.Base(file)
	ends := func(suffix string) bool { return strings.HasSuffix(file, suffix) }
	switch {
	case slices.Contains(wholeFiles, name), slices.ContainsFunc(wholeSuffixes, ends):
		return allSecret
	case slices.Contains(pairFiles, name), slices.ContainsFunc(pairSuffixes, ends), strings.HasPrefix(name, ".env"):
		return namedPairs
	}
	return ordinary
}

// fileValues returns every value of a file of credentials.
func fileValues(text string, form layout) (spans []span) {
	offset := 0
	for line := range strings.Lines(text) {
		start, end := skip(line, 0, isSpace), len(strings.TrimRight(line, " \t\r\n"))
		if at := strings.IndexAny(line, "=:"); form == namedPairs && at > 0 && identifierLike(line[:at]) {
			start = skip(line, at+1, isBlank)
		}
		if start < end && line[start:end] != Marker {
			spans = append(spans, span{start: offset + start, end: offset + end, rule: "credential-file"})
		}
		offset += len(line)
	}
	return spans
}
