name: Tracecheck
description: Review a pull request with evidence and a separate judge. It reads the code and never runs it.
branding:
  icon: check-circle
  color: green

inputs:
  proposer:
    description: The chat model that looks for defects, as NAME or NAME:MODEL, such as anthropic. With no proposer and no api-key, you get proofs only.
  proposer-api-key:
    description: That provider's key. Its usual variable in the step's env works too.
  api-key:
    description: A TypeSafe key for Jev. Other judges are set up through the step's env.
  judge:
    description: auto, jev, chat or static. The default is TRACECHECK_JUDGE, or else auto.
  fail-on:
    description: findings, uncertain or never.
    default: findings
  comment:
    description: Set to false for annotations in place of comments. Comments need the permission pull-requests write.
    default: "true"
  pull-request:
    description: The number of the pull request to comment on. The default is the event's.
  quality:
    description: Set to true to score the 19 dimensions of quality too.
    default: "false"
  task:
    description: What the change is meant to do.
  args:
    description: More arguments for tracecheck review, split at white space.
  base:
    description: The branch to compare with and to take the policy from. The default is the pull request's target.
  head:
    description: The commit to review, as a full id or a ref on origin. The default is the pull request's head.
  shard:
    description: One part of a split review, such as 2/4.
  merge:
    description: A folder of shards' reports to join, instead of reviewing.
  sarif:
    description: Where to write SARIF. The default is in the runner's temporary folder.
  report:
    description: Where to write the JSON report. The default is in the runner's temporary folder.
  cache:
    description: Set to false to keep no log between runs.
    default: "true"
  version:
    description: The release to install, such as v1.0.0. The default is this action's tag, or else a build of its source.
  binary:
    description: A tracecheck program to use, instead of installing one.
  working-directory:
    description: Where the repository is checked out.
    default: .
  token:
    description: The token that fetches commits and comments.
    default: ${{ github.token }}

outputs:
  status:
    description: needs_attention, inconclusive or no_findings.
    value: ${{ steps.review.outputs.status }}
  report:
    description: The path of the JSON report, if one was written.
    value: ${{ steps.review.outputs.report }}
  sarif:
    description: The path of the SARIF file, if one was written.
    value: ${{ steps.review.outputs.sarif }}
  head:
    description: The commit that was reviewed.
    value: ${{ steps.locate.outputs.head }}

# Inputs and event fields reach the script as variables. Never put an expression
# in a run line: a branch's name would become shell code.
runs:
  using: composite
  steps:
    - name: Install Tracecheck
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" install
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_VERSION: ${{ inputs.version }}
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    # A build cache could have been written by the pull request, so none is used.
    - if: steps.install.outputs.build == 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build Tracecheck
      if: steps.install.outputs.build == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" build

    - name: Find the merge base
      id: locate
      if: inputs.merge == ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" locate
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_TOKEN: ${{ inputs.token }}
        EVENT_BASE: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        EVENT_NUMBER: ${{ github.event.pull_request.number }}

    - if: inputs.cache != 'false' && inputs.merge == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.locate.outputs.log }}
        key: ${{ steps.locate.outputs.cache }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.locate.outputs.cache }}

    - name: Review
      id: review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" review
      env:
        INPUT_PROPOSER: ${{ inputs.proposer }}
        INPUT_PROPOSER_API_KEY: ${{ inputs.proposer-api-key }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_TOKEN: ${{ inputs.token }}
        EVENT_NUMBER: ${{ github.event.pull_request.number }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_JUDGE: ${{ inputs.judge }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_QUALITY: ${{ inputs.quality }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_REPORT: ${{ inputs.report }}
        EVENT_HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        REVIEW_BINARY: ${{ steps.install.outputs.binary }}
        REVIEW_BASE: ${{ steps.locate.outputs.base }}
        REVIEW_HEAD: ${{ steps.locate.outputs.head }}
        REVIEW_POLICY: ${{ steps.locate.outputs.policy }}

    # A review that failed or was cancelled has still paid for its answers.
    - if: always() && inputs.cache != 'false' && steps.locate.outputs.log != ''
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.locate.outputs.log }}
        key: ${{ steps.locate.outputs.cache }}${{ github.run_id }}-${{ github.run_attempt }}
