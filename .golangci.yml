version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - gosec
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    # Imports point one way: cmd → web → internal → recovery → process → versioning.
    # internal/problem is below them all, and imports none of them.
    depguard:
      rules:
        versioning:
          files: ["**/versioning/**", "**/internal/problem/**"]
          deny:
            - { pkg: github.com/backstitch-bpm/backstitch/process, desc: it is a layer above }
            - { pkg: github.com/backstitch-bpm/backstitch/recovery, desc: it is a layer above }
        process:
          files: ["**/process/**"]
          deny:
            - { pkg: github.com/backstitch-bpm/backstitch/recovery, desc: it is a layer above }
        internal:
          files: ["${base-path}/internal/**"]
          deny:
            - { pkg: github.com/backstitch-bpm/backstitch/web, desc: it is a layer above }
            - { pkg: github.com/labstack/echo, desc: HTTP belongs in web }
        pure:
          files: ["**/versioning/**", "**/process/**", "**/recovery/**", "**/internal/problem/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/backstitch-bpm/backstitch/internal/problem
          deny:
            - { pkg: github.com/backstitch-bpm/backstitch/internal, desc: it is a layer above }
            - { pkg: github.com/backstitch-bpm/backstitch/web, desc: it is a layer above }
            - { pkg: github.com/labstack/echo, desc: HTTP belongs in web }
            - { pkg: math/rand, desc: a log must always fold to the same state }
            - { pkg: crypto/rand, desc: a log must always fold to the same state }
            - { pkg: github.com/google/uuid, desc: a log must always fold to the same state }
        sql:
          files: ["$all", "!**/internal/store/**", "!**/migrations/**"]
          deny:
            - { pkg: gorm.io, desc: only internal/store knows SQL }
            - { pkg: database/sql, desc: only internal/store knows SQL }
            - { pkg: github.com/jackc/pgx, desc: only internal/store knows SQL }
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: '^time\.(Now|Since|Until)$', msg: a pure package is given the time }
    gosec:
      excludes:
        - G104 # errcheck does this
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    presets: [common-false-positives, std-error-handling]
    paths: [node_modules]
    rules:
      - { linters: [forbidigo], path-except: ^(versioning|process|recovery)/ }
      - { linters: [forbidigo, gosec], path: _test\.go$ }
      - { linters: [gosec], path: ^internal/servertest/ }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/backstitch-bpm/backstitch]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
