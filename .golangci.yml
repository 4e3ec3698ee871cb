version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - lll
    - misspell
    - revive
    - testifylint
    - unconvert
    - unparam
  exclusions:
    rules:
      - path: (_test\.go$|/internal/[a-z]+test/) # Tests and their helper packages may import any layer.
        linters: [depguard]
  settings:
    lll:
      line-length: 120
    misspell:
      locale: US
    # Each rule denies every qsim import but those of the layers below it, as in docs/architecture.md.
    # An entry is a prefix, unless it ends with $.
    depguard:
      rules:
        diag:
          files: ["${config-path}/diag/**"]
          list-mode: lax
          deny: &qsim
            - pkg: example.com/qsim
              desc: it is not in a lower layer
        libraries:
          files: ["${config-path}/internal/**"]
          list-mode: lax
          deny: *qsim
          allow:
            - example.com/qsim/diag
            - example.com/qsim/internal/
        sim:
          files: ["${config-path}/sim/**"]
          list-mode: lax
          deny: *qsim
          allow:
            - example.com/qsim/diag
            - example.com/qsim/internal/
        policies:
          files: ["${config-path}/policies/*.go"]
          list-mode: lax
          deny: *qsim
          allow:
            - example.com/qsim/diag
            - example.com/qsim/internal/
        guards:
          files: ["${config-path}/policies/*/**"]
          list-mode: lax
          deny: *qsim
          allow:
            - example.com/qsim/diag
            - example.com/qsim/internal/
            - example.com/qsim/policies$
            - example.com/qsim/policies/internal/
        models:
          files: ["${config-path}/models/**"]
          list-mode: lax
          deny: *qsim
          allow:
            - example.com/qsim/diag
            - example.com/qsim/internal/deque
            - example.com/qsim/internal/format
            - example.com/qsim/internal/percentile
            - example.com/qsim/internal/portable
            - example.com/qsim/internal/slab
            - example.com/qsim/models/
            - example.com/qsim/policies$
            - example.com/qsim/sim
        study:
          files: ["${config-path}/study/**"]
          list-mode: lax
          deny: *qsim
          allow:
            - example.com/qsim/diag
            - example.com/qsim/internal/
            - example.com/qsim/models
            - example.com/qsim/policies$
            - example.com/qsim/sim
            - example.com/qsim/study/
        report:
          files: ["${config-path}/report/**"]
          list-mode: lax
          deny: *qsim
          allow:
            - example.com/qsim/diag
            - example.com/qsim/internal/
            - example.com/qsim/models/
            - example.com/qsim/policies$
            - example.com/qsim/report/internal/
            - example.com/qsim/study
        integrations:
          files: ["${config-path}/integrations/**"]
          list-mode: lax
          deny: *qsim
          allow:
            - example.com/qsim/diag
            - example.com/qsim/internal/
            - example.com/qsim/integrations/live/internal/
            - example.com/qsim/models
            - example.com/qsim/policies
            - example.com/qsim/report$
            - example.com/qsim/sim
            - example.com/qsim/study
        unassigned: # A new top-level directory must be given a layer before it can import qsim.
          files:
            - $all
            - "!${config-path}/{cmd,diag,examples,integrations,internal,models,policies,report,sim,study}/**"
          list-mode: lax
          deny: *qsim
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
