#!/usr/bin/env bash
# The steps of action.yml: install, build, locate and review. Everything comes
# in through the environment, and goes out through $GITHUB_OUTPUT. Nothing of the
# reviewed repository is checked out or run. It works in macOS's Bash 3.2.
set -euo pipefail

work="$RUNNER_TEMP/tracecheck"
exe=tracecheck
[[ ${RUNNER_OS:-} != Windows ]] || exe=tracecheck.exe

fail() {
  local text=${1//%/%25}
  printf '::error title=Tracecheck::%s\n' "${text//[$'\r\n']/ }"
  exit 2
}

output() {
  [[ $2 != *[$'\r\n']* ]] || fail "the $1 path may not hold a line break"
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

lower() { printf %s "$1" | tr '[:upper:]' '[:lower:]'; }

install() {
  local version=${INPUT_VERSION:-${ACTION_REF:-}}
  if [[ -n ${INPUT_BINARY:-} ]]; then
    local found
    found=$(command -v "$INPUT_BINARY") || fail "the binary input, $INPUT_BINARY, is not a program"
    output binary "$(cd "$(dirname "$found")" && pwd)/$(basename "$found")"
    return
  fi
  mkdir -p "$work/bin"
  if [[ $version =~ ^v?[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]]; then
    download "${version#v}"
  elif [[ -n ${INPUT_VERSION:-} ]]; then
    fail "the version input must name a release, such as v1.0.0"
  else
    output build true
  fi
  output binary "$work/bin/$exe"
}

download() {
  local os arch name url file sum
  os=$(lower "$RUNNER_OS") arch=$(lower "$RUNNER_ARCH")
  name="tracecheck_$1_${os/macos/darwin}_${arch/x64/amd64}"
  url="$GITHUB_SERVER_URL/${ACTION_REPOSITORY:-tracecheck/tracecheck}/releases/download/v$1"
  cd "$work"
  for file in "$name.tar.gz" "$name.tar.gz.sha256"; do
    curl -fsSL --retry 3 -o "$file" "$url/$file" ||
      fail "cannot download $url/$file; check the version, or pin the action to a commit to build it from source"
  done
  sum=$(sha256sum "$name.tar.gz" 2>/dev/null || shasum -a 256 "$name.tar.gz")
  [[ $(<"$name.tar.gz.sha256") == "${sum%% *} "* ]] || fail "$name.tar.gz does not match its checksum; run the job again"
  tar -xzf "$name.tar.gz" "$name/$exe"
  mv "$name/$exe" bin/
}

build() {
  cd "$GITHUB_ACTION_PATH"
  GOWORK=off CGO_ENABLED=1 go build -trimpath -buildvcs=false -o "$work/bin/$exe" ./cmd/tracecheck
}

# trust lets Git read the checkout in a container, where another user owns it.
# Some releases of Git take this setting only from a global file.
trust() {
  local top config="$work/gitconfig"
  top=$(pwd -P)
  while [[ ! -e $top/.git && $top == /?* ]]; do top=$(dirname "$top"); done
  mkdir -p "$work" && : >"$config"
  git config --file "$config" --add include.path "${XDG_CONFIG_HOME:-${HOME:-}/.config}/git/config"
  git config --file "$config" --add include.path "${GIT_CONFIG_GLOBAL:-${HOME:-}/.gitconfig}"
  git config --file "$config" safe.directory "$top"
  export GIT_CONFIG_GLOBAL=$config
}

# fetch sends the token to GitHub alone, in place of any that the checkout kept.
fetch() (
  if [[ -n ${INPUT_TOKEN:-} ]]; then
    key="http.$GITHUB_SERVER_URL/.extraheader"
    basic=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\r\n')
    export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$key GIT_CONFIG_VALUE_0='' \
      GIT_CONFIG_KEY_1=$key GIT_CONFIG_VALUE_1="AUTHORIZATION: basic $basic"
  fi
  git ${negotiation:+-c "fetch.negotiationAlgorithm=$negotiation"} fetch --quiet --no-tags --no-recurse-submodules "$@"
)

# fill fetches what a sparse or filtered checkout lacks of some commits, since a
# review never fetches. The first round can bring trees, and the second their files.
fill() {
  local missing
  [[ $(git config --get remote.origin.promisor) == true ]] || return 0
  for _ in trees files; do
    missing=$(git rev-list --objects --no-walk --missing=print "$@" | sed -n 's/^?//p')
    [[ -n $missing ]] || return 0
    negotiation=noop fetch --no-write-fetch-head --filter=blob:none --stdin origin <<<"$missing" ||
      fail "cannot fetch the files that this checkout left out; check out with no filter"
  done
}

# settled succeeds once no history is cut off between two commits and their merge
# base. Until then, the true merge base may be in the missing part.
settled() {
  local fork shallow
  fork=$(git merge-base "$1" "$2") || return 1
  shallow=$(git rev-parse --git-path shallow)
  [[ ! -s $shallow || $(git rev-list "$1" "$2" "^$fork" | grep -cFxf "$shallow") == 0 ]]
}

locate() {
  local branch=${INPUT_BASE:-${EVENT_BASE:-}} wanted=${INPUT_HEAD:-${EVENT_HEAD:-$GITHUB_SHA}}
  local why
  trust
  why=$(git rev-parse --git-dir 2>&1) || fail "run actions/checkout first, with Git installed: $why"
  [[ -n $branch ]] || fail "a $GITHUB_EVENT_NAME event has no base branch; set the base input"
  branch=${branch#refs/heads/} branch=${branch#origin/}
  git check-ref-format "refs/heads/$branch" || fail "the base, $branch, is not the name of a branch"
  git check-ref-format --allow-onelevel "$wanted" || fail "the head, $wanted, is not a commit id or a ref"

  # The event's base.sha goes stale as the branch moves, so ask for the branch.
  local base="refs/remotes/origin/$branch" head=refs/tracecheck/head depth
  for depth in --depth=50 --depth=1000 --unshallow; do
    [[ $(git rev-parse --is-shallow-repository) == true ]] || depth=
    fetch ${depth:+"$depth"} origin "+refs/heads/$branch:$base" "+$wanted:$head" ||
      fail "cannot fetch $branch and $wanted from origin; check that both exist, and that the job has contents: read"
    if settled "$base" "$head" || [[ -z $depth ]]; then break; fi
  done

  # shellcheck disable=SC2046 # unrelated histories have no merge base, which the review says
  fill "$base" "$head" $(git merge-base "$base" "$head" || true)

  local log scope
  log="$(git rev-parse --path-format=absolute --git-common-dir)/tracecheck"
  mkdir -p "$log"
  scope=$(printf '%s\n' "${EVENT_NUMBER:-${GITHUB_REF:-}}" "${GITHUB_JOB:-}" "${INPUT_SHARD:-}" | git hash-object --stdin)
  output base "$base"
  output policy "$(git rev-parse "$base^{commit}")"
  output head "$(git rev-parse "$head^{commit}")"
  output log "$log"
  output cache "tracecheck-log-1-${scope:0:16}-"
}

loopback() { [[ $(lower "$1") =~ ://(localhost|127\.[0-9.]+|\[::1\])([:/]|$) ]]; }

# keyless succeeds when the chosen judge has no key and is not on this machine.
keyless() {
  local keys=${JEV_API_KEY:-}${TYPESAFE_API_KEY:-}${OPENROUTER_API_KEY:-} url=${TYPESAFE_BASE_URL:-}
  [[ $1 != chat ]] || keys=${TRACECHECK_CHAT_API_KEY:-} url=${TRACECHECK_CHAT_BASE_URL:-}
  [[ -z ${keys//[[:space:]]/} ]] && ! loopback "$url"
}

# secretless succeeds in the two kinds of run from which GitHub withholds secrets.
secretless() {
  [[ ${GITHUB_ACTOR:-} == 'dependabot[bot]' ]] ||
    [[ $GITHUB_EVENT_NAME == pull_request && ${EVENT_HEAD_REPOSITORY:-} != "$GITHUB_REPOSITORY" ]]
}

# unfunded succeeds when the chosen proposer has no key and is not on this machine.
unfunded() {
  local keys=${TRACECHECK_PROPOSER_API_KEY:-}${ANTHROPIC_API_KEY:-}${OPENAI_API_KEY:-}${GEMINI_API_KEY:-}${GOOGLE_API_KEY:-}${OPENROUTER_API_KEY:-}
  [[ -z ${keys//[[:space:]]/} && $(lower "$1") != ollama* ]] && ! loopback "${TRACECHECK_PROPOSER_BASE_URL:-}"
}

proofs_only() {
  judge=static proposer=none
  echo "::warning title=Tracecheck%3A proofs only::$1, so no model saw this change."
}

# These two set $command.
plan_review() {
  local judge proposer=${INPUT_PROPOSER:-${TRACECHECK_PROPOSER:-}} extra=() withheld="A run for a fork or for Dependabot gets no key"
  [[ -z ${INPUT_API_KEY:-} ]] || export TYPESAFE_API_KEY=$INPUT_API_KEY
  [[ -z ${INPUT_PROPOSER_API_KEY:-} ]] || export TRACECHECK_PROPOSER_API_KEY=$INPUT_PROPOSER_API_KEY
  judge=$(lower "${INPUT_JUDGE:-${TRACECHECK_JUDGE:-auto}}")
  if [[ $judge == static ]]; then
    proposer=none
  elif [[ $(lower "$proposer") != none && -n $proposer${TRACECHECK_PROPOSER_BASE_URL:-} ]]; then
    if secretless && unfunded "$proposer"; then proofs_only "$withheld"; fi
  elif keyless "$judge"; then
    if secretless; then
      proofs_only "$withheld"
    elif [[ $judge == auto ]]; then
      proofs_only "No proposer or key is set"
    elif [[ $judge == jev ]]; then
      fail "no key is set, so nothing was reviewed; pass the api-key input"
    fi
  fi
  trust
  command=(review --base "$REVIEW_BASE" --head "$REVIEW_HEAD" --policy-from "$REVIEW_POLICY" --judge "$judge")
  [[ -z $proposer ]] || command+=(--proposer "$proposer")
  case $(lower "${INPUT_QUALITY:-false}") in
    true) ;;
    false) command+=(--no-quality) ;;
    *) fail "the quality input must be true or false" ;;
  esac
  [[ -z ${INPUT_TASK:-} ]] || command+=(--task "$INPUT_TASK")
  [[ -z ${INPUT_SHARD:-} ]] || command+=(--shard "$INPUT_SHARD")
  IFS=$' \t\r\n' read -r -d '' -a extra <<<"${INPUT_ARGS:-}" || true
  command+=(${extra[@]+"${extra[@]}"})
}

plan_merge() {
  local file
  command=(merge)
  while IFS= read -r -d '' file; do command+=("$file"); done < <(find "$INPUT_MERGE" -type f -name '*.json' -print0)
  ((${#command[@]} > 1)) || fail "$INPUT_MERGE holds no report, so nothing was reviewed; see why the shards failed"
}

# post comments, and sets $code to the result with the request's dismissals. If the
# comments fail, it has printed annotations, and the review's own result stands.
post() {
  local posted=0
  GITHUB_TOKEN=$INPUT_TOKEN "$REVIEW_BINARY" post "$report" --pr "$number" "${outputs[@]}" || posted=$?
  case $posted in
    0 | 1 | 3) [[ $code == 2 ]] || code=$posted ;;
    *) [[ $code == 2 ]] || echo "::warning title=Tracecheck%3A no comments::The log says why. The findings are annotations instead." ;;
  esac
}

review() {
  local command code=0 report=${INPUT_REPORT:-$work/report.json} sarif=${INPUT_SARIF:-$work/review.sarif}
  local outputs=(--fail-on "${INPUT_FAIL_ON:-findings}" --out "$report" --sarif "$sarif") number=${INPUT_PULL_REQUEST:-${EVENT_NUMBER:-}}
  case $(lower "${INPUT_COMMENT:-true}") in
    true) [[ -z ${INPUT_SHARD:-} && -n ${INPUT_TOKEN:-} && -n ${GITHUB_API_URL:-} ]] || number= ;;
    false) number= ;;
    *) fail "the comment input must be true or false" ;;
  esac
  [[ $number =~ ^([1-9][0-9]*)?$ ]] || fail "the pull-request input must be a number"
  if [[ -n ${INPUT_MERGE:-} ]]; then plan_merge; else plan_review; fi
  # What the checkout or an earlier step left there must not pass for our result.
  rm -f -- "$report" "$sarif"
  command=("${command[0]}" --format github "${outputs[@]}" "${command[@]:1}")
  if [[ -z $number ]]; then
    "$REVIEW_BINARY" "${command[@]}" || code=$?
  else
    GITHUB_STEP_SUMMARY='' "$REVIEW_BINARY" "${command[@]}" >/dev/null || code=$?
    [[ ! -f $report ]] || post
  fi
  if [[ -f $report ]]; then
    output report "$report"
    output status "$(sed -n 's/^  "status": "\([a-z_]*\)",$/\1/p' <"$report")"
  fi
  # Code scanning closes the alerts that an upload lacks, so a failed run offers none.
  [[ ! -f $sarif || $code == 2 ]] || output sarif "$sarif"
  exit "$code"
}

case ${1:-} in
  install | build | locate | review) "$1" ;;
  *) fail "usage: action.sh install|build|locate|review" ;;
esac
