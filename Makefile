GOLANGCI_LINT ?= golangci-lint
# Its cache keeps findings with the paths of the checkout that made them. In another checkout,
# the rules in .golangci.yml that go by path would not match those. So each has its own cache.
export GOLANGCI_LINT_CACHE := $(or $(XDG_CACHE_HOME),$(or $(HOME),/tmp)/.cache)/backstitch/lint$(CURDIR)

EVALUATORS := process/internal/dialect/testdata
MAVEN := mvn --quiet --batch-mode --file $(EVALUATORS)/pom.xml

.PHONY: bench build dist evaluators export-fixture generate kills screenshot test lint

# Writes bin/backstitch.
build:
	CGO_ENABLED=0 go build -trimpath -o bin/backstitch ./cmd/backstitch

# Writes release archives and their checksums to dist/. VERSION and PLATFORMS may be set.
dist:
	@scripts/dist

# Turns .templ files into Go. Commit the result, so that building needs only Go.
generate:
	go tool templ fmt web
	go tool templ generate

# Writes docs/incident.png from the demo.
screenshot: node_modules
	npx playwright test --config e2e/screenshot/config.js
	go run e2e/screenshot/shrink.go docs/incident.png

# Writes the export of today's schema, which every later version must open.
export-fixture:
	go test ./web/api -count=1 -run TestEveryOldExportOpens -write-export

# Fetches the real evaluators of JUEL and FEEL, which the tests of conditions compare with. It needs Maven and npm.
evaluators: node_modules $(EVALUATORS)/target/dependency

# Runs every suite whose programs are installed, and says which it left out.
test:
	@scripts/test

# Kills the server under load 50 times on each database, where `make test` does it 5 times.
kills:
	go test ./cmd/backstitch -count=1 -v -timeout 30m -run KillsUnderLoad -kills 50

# Measures everything in docs/performance.md. It needs PostgreSQL and a quiet machine.
bench:
	CGO_ENABLED=0 go test ./bench -run - -bench . -benchtime 1x -timeout 1h
	go test -p 1 ./internal/cases ./internal/casefile ./process -run - -bench 'CommitsWithRules|RepeatedWork|IfChanged|Rows|WithoutFlows'

lint: node_modules connectors/bpmn-engine/node_modules
	$(GOLANGCI_LINT) run
	go vet ./...
	cd connectors/temporal && $(GOLANGCI_LINT) run && go vet ./...
	npm run --silent lint
	$(MAVEN) checkstyle:check
	mvn --quiet --batch-mode --file connectors/operaton/pom.xml fmt:check checkstyle:check

node_modules: package-lock.json
	npm ci
	@touch $@

$(EVALUATORS)/target/dependency: $(EVALUATORS)/pom.xml
	rm -rf $@
	$(MAVEN) dependency:copy-dependencies

connectors/bpmn-engine/node_modules: connectors/bpmn-engine/package-lock.json
	cd $(@D) && npm ci
	@touch $@
