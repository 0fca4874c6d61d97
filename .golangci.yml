version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, misspell, nolintlint, revive, unconvert]
  settings:
    # The one-way flow of docs/architecture.md. A lax list allows what it does
    # not deny, and an allow beats a shorter deny.
    depguard:
      rules:
        collect-and-judge:
          files: ["${base-path}/collect/**", "${base-path}/judge/**", "${base-path}/internal/provider/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/tracecheck/tracecheck/internal/provider
            - github.com/tracecheck/tracecheck/internal/secrets
            - github.com/tracecheck/tracecheck/internal/tasks
          deny:
            - {pkg: github.com/tracecheck/tracecheck, desc: collect and judge import none of the pipeline}
        reasoning:
          files: ["${base-path}/reasoning/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/tracecheck/tracecheck/reasoning
            - github.com/tracecheck/tracecheck/internal/calibration
            - github.com/tracecheck/tracecheck/internal/clip
            - github.com/tracecheck/tracecheck/internal/compact
            - github.com/tracecheck/tracecheck/internal/schema
            - github.com/tracecheck/tracecheck/internal/secrets
            - github.com/tracecheck/tracecheck/internal/viewer
          deny:
            - {pkg: github.com/tracecheck/tracecheck, desc: reasoning imports none of the pipeline}
        packets:
          files: ["${base-path}/packets/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/tracecheck/tracecheck/collect
            - github.com/tracecheck/tracecheck/internal/digest
            - github.com/tracecheck/tracecheck/internal/secrets
            - github.com/tracecheck/tracecheck/internal/tasks
          deny:
            - {pkg: github.com/tracecheck/tracecheck, desc: packets comes right after collect}
        analysis:
          files: ["${base-path}/internal/{lang,syntax,xref,checks}/**", "!**/lang/generate/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/tracecheck/tracecheck/collect
            - github.com/tracecheck/tracecheck/packets
            - github.com/tracecheck/tracecheck/internal/checks
            - github.com/tracecheck/tracecheck/internal/clip
            - github.com/tracecheck/tracecheck/internal/digest
            - github.com/tracecheck/tracecheck/internal/secrets
            - github.com/tracecheck/tracecheck/internal/glob
            - github.com/tracecheck/tracecheck/internal/lang
            - github.com/tracecheck/tracecheck/internal/manifest
            - github.com/tracecheck/tracecheck/internal/syntax
            - github.com/tracecheck/tracecheck/internal/tasks
            - github.com/tracecheck/tracecheck/internal/xref
          deny:
            - {pkg: github.com/tracecheck/tracecheck, desc: analysis comes before judging}
            - {pkg: os$, desc: analysis reads only a change's trees}
        judging:
          files: ["${base-path}/verify/**", "${base-path}/assess/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/tracecheck/tracecheck/collect
            - github.com/tracecheck/tracecheck/packets
            - github.com/tracecheck/tracecheck/judge
            - github.com/tracecheck/tracecheck/internal/clip
            - github.com/tracecheck/tracecheck/internal/digest
            - github.com/tracecheck/tracecheck/internal/mechanism
            - github.com/tracecheck/tracecheck/internal/question
            - github.com/tracecheck/tracecheck/internal/secrets
            - github.com/tracecheck/tracecheck/internal/tasks
          deny:
            - {pkg: github.com/tracecheck/tracecheck, desc: verify and assess know only evidence and the judge}
        use-cases:
          files: ["${base-path}/internal/{report,logbook,review,coverage,models,workspace,hypothesis,reproduce}/**", "!$test"]
          deny:
            - {pkg: github.com/tracecheck/tracecheck/internal/render, desc: drivers render}
            - {pkg: github.com/tracecheck/tracecheck/internal/mcpserver, desc: drivers call use cases}
        git:
          files: ["!${base-path}/collect/**", "!${base-path}/internal/demo/**", "!$test"]
          deny:
            - {pkg: github.com/go-git/go-git/v5$, desc: only collect reads Git}
        network:
          files: ["!${base-path}/{internal/provider,internal/forge,reasoning/serve,internal/judgetest,internal/mcpserver,internal/viewer}/**", "!$test"]
          deny:
            - {pkg: net/http, desc: only provider and forge send anything}
            - {pkg: github.com/sashabaranov, desc: only provider sends code anywhere}
        workers:
          files: ["!${base-path}/internal/tasks/**", "!$test"]
          deny:
            - {pkg: golang.org/x/sync/errgroup, desc: use internal/tasks so that a panic fails one call}
        test-doubles:
          files: ["!$test"]
          deny:
            - {pkg: github.com/tracecheck/tracecheck/internal/judgetest, desc: the scripted judge never ships}
            - {pkg: github.com/tracecheck/tracecheck/internal/memtree, desc: it is for tests}
    misspell:
      ignore-rules: [mosquitto]
    forbidigo:
      forbid:
        - {pattern: '^(fmt\.Print(|f|ln)|os\.(Exit|Stdout|Stderr)|log\.(Fatal|Print).*)$', msg: only cmd prints or exits}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: '^cmd/|/mockforge/|/lang/generate/|_test\.go$', linters: [forbidigo]}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
