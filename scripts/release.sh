#!/usr/bin/env bash
# Builds the release archive for this machine's platform, and its checksum.
#
#   scripts/release.sh VERSION [DIR]     DIR defaults to dist
#
# VERSION must be the one in internal/version, so that a tag cannot differ from
# what the binary and the plugins say.
#
# The parsers and SQLite are C, so each platform builds its own.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
version=$(sed -n 's/^const Number = "\([^"]*\)".*/\1/p' "$root/internal/version/version.go")
if [[ ${1:-} != "$version" && ${1:-} != "v$version" ]]; then
  echo "usage: scripts/release.sh $version [DIR]; for another version, first change internal/version/version.go" >&2
  exit 2
fi
mkdir -p "${2:-$root/dist}"
out=$(cd "${2:-$root/dist}" && pwd)
cd "$root"

export CGO_ENABLED=1
name="tracecheck_${version}_$(go env GOOS)_$(go env GOARCH)"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stage="$work/$name"
binary="$stage/tracecheck$(go env GOEXE)"
mkdir -p "$stage"/{completions,man,licenses}

go build -trimpath -ldflags "-s -w" -o "$binary" ./cmd/tracecheck

"$binary" completion bash >"$stage/completions/tracecheck.bash"
"$binary" completion zsh >"$stage/completions/_tracecheck"
"$binary" completion fish >"$stage/completions/tracecheck.fish"
"$binary" completion powershell >"$stage/completions/tracecheck.ps1"

go test -trimpath -vet=off -count=1 ./cmd/tracecheck -run '^TestManPages$' -man "$stage/man" >&2

# licenses NAME DIR copies the terms that DIR holds, and fails if it has none.
licenses() {
  local to="$stage/licenses/$1"
  mkdir -p "$to"
  find "$2" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) \
    ! -name '*.go' -exec cp {} "$to" \;
  [[ -n $(ls "$to") ]] || { echo "$1 has no licence file in $2" >&2 && return 1; }
}
licenses go "$(go env GOROOT)"
licenses d3 internal/viewer/d3
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/tracecheck | sort -u |
  while read -r module dir; do licenses "$module" "$dir"; done
cat >"$stage/licenses/README" <<'END'
One folder here holds the terms of each part of the program. Two modules also
bundle C code by others: github.com/smacker/go-tree-sitter has tree-sitter and its
grammars (MIT, https://github.com/tree-sitter), and github.com/mattn/go-sqlite3
has SQLite (public domain).
END
cp LICENSE "$stage"
cp docs/install.md "$stage/INSTALL.md"

chmod -R u+w,go+rX "$stage"
tar -czf - -C "$work" "$name" >"$out/$name.tar.gz"
cd "$out"
{ sha256sum "$name.tar.gz" 2>/dev/null || shasum -a 256 "$name.tar.gz"; } >"$name.tar.gz.sha256"
echo "$out/$name.tar.gz"
