package secrets

import (
	"path"
	"strings"
)

// layout is how a file sets out its values.
type layout int

const (
	code       layout = iota // or unknown
	settings                 // a value needs no quotes
	namedPairs               // credentials: a name, then = or :, then the value
	allSecret                // credentials, with no part of a line safe
)

// layouts is keyed by a file's name, by its extension, or by its folder and name.
var layouts = func() map[string]layout {
	all := map[string]layout{}
	for form, names := range map[layout]string{
		settings: ".yml .yaml .properties .ini .cfg .conf .cnf .config .toml .xml .plist .http .rest .service .txt " +
			".sh .bash .zsh .bat .cmd .mk .dockerfile dockerfile containerfile makefile procfile crontab .bashrc .zshrc .profile",
		namedPairs: ".env .flaskenv .dev.vars .npmrc .pypirc .my.cnf .s3cfg .boto .dockercfg .dockerconfigjson .docker/config.json " +
			".pg_service.conf .terraformrc .databrickscfg .kubeconfig kubeconfig .kube/config .secrets credentials credentials.toml " +
			"credentials.tfrc.json rclone.conf secrets.tfvars secrets.auto.tfvars",
		allSecret: ".netrc _netrc .authinfo .pgpass pgpass.conf .git-credentials .htpasswd htpasswd .vault-token .vault_pass .vault-pass " +
			".vault_password id_rsa id_dsa id_ecdsa id_ed25519 .key .pem .p8 .ppk .jwk .secret .token .password",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = form
		}
	}
	return all
}()

func layoutOf(file, text string) layout {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	name := path.Base(file)
	for _, copied := range [...]string{".bak", ".old", ".orig", ".dist", ".example", ".sample", ".template", ".tmpl", ".j2", ".local"} {
		name = strings.TrimSuffix(name, copied)
	}
	form := max(layouts[name], layouts[path.Ext(name)], layouts[path.Base(path.Dir(file))+"/"+name])
	kubeconfig := (form == settings || file != "" && path.Ext(name) == "") &&
		strings.Contains("\n"+text, "\nclusters:") && strings.Contains(text, "\nusers:") && strings.Contains(text, "\ncontexts:")
	if strings.HasPrefix(name, ".env") || kubeconfig {
		return max(form, namedPairs)
	}
	return form
}

// namedForSecrets reports whether a file that is not code has a name such as
// secrets.yml or api_key.txt.
func namedForSecrets(file string, form layout) bool {
	name := path.Base(file)
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	if extension := path.Ext(name); form != settings && extension != ".json" && extension != "" && extension != name {
		return false
	}
	return classOf(stem) >= login || classOf(strings.TrimSuffix(stem, "s")) >= token || stem == "keys"
}

// fileValues returns every value of a file of credentials.
func fileValues(text string, form layout) (spans []span) {
	offset := 0
	for line := range strings.Lines(text) {
		if start, end := lineValue(line, form); start < end && line[start:end] != Marker {
			spans = append(spans, span{start: offset + start, end: offset + end, rule: Guess})
		}
		offset += len(line)
	}
	return spans
}

// lineValue leaves a line its name, and leaves whole one that is a heading, a
// comment in words or punctuation.
func lineValue(line string, form layout) (start, end int) {
	start, end = skip(line, 0, isSpace), len(strings.TrimRight(line, " \t\r\n"))
	if start >= end {
		return 0, 0
	}
	content := line[start:end]
	words := wordy(content) && !has(content, isDigit) && !strings.ContainsAny(content, "=:")
	if !has(content, isAlnum) || strings.HasPrefix(content, "-----") && strings.HasSuffix(content, "-----") && words ||
		content == "#" || words && strings.HasPrefix(content, "# ") || words && form == namedPairs && content[0] == '[' {
		return 0, 0
	}
	// What comes before the padding of base64, or before the // of a URL, is no name.
	if n := strings.IndexAny(line, "=:"); form == namedPairs && n > 0 && !random(line[:n]) && !strings.HasPrefix(line[n:], "==") && !strings.HasPrefix(line[n:], "://") {
		start = skip(line, n+1, isBlank)
	}
	if end-start >= 2 && isQuote(line[start]) && line[end-1] == line[start] {
		return start + 1, end - 1
	}
	return start, end
}

// kubernetesSecrets returns the documents of kind Secret, and the values of their data.
func kubernetesSecrets(text string) (documents, values []span) {
	if !containsAny(text, "kind: Secret", `"kind": "Secret"`, `"kind":"Secret"`, `kind: "Secret"`) {
		return nil, nil
	}
	offset := 0
	for document := range strings.SplitAfterSeq(text, "\n---") {
		if containsAny(document+"\n", "kind: Secret\n", "kind: Secret\r", `"Secret"`) {
			documents = append(documents, span{start: offset, end: offset + len(document)})
			values = append(values, dataValues(document, offset)...)
		}
		offset += len(document)
	}
	return documents, values
}

func dataValues(document string, offset int) (spans []span) {
	depth := -1 // the indentation of data, while in it
	for line := range strings.Lines(document) {
		indent, content := skip(line, 0, isBlank), strings.TrimSpace(line)
		switch {
		case content == "data:" || content == "stringData:":
			depth = indent
		case content != "" && indent <= depth:
			depth = -1
		case depth >= 0:
			if start, end := lineValue(line, namedPairs); start < end && has(line[start:end], isAlnum) && !reference(line[start:end]) {
				spans = append(spans, span{start: offset + start, end: offset + end, rule: Guess})
			}
		}
		offset += len(line)
	}
	return spans
}
