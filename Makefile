PREFIX ?= /usr/local
VERSION ?= 0.0.0-dev
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X github.com/syl-tools/syl/lib/tool.Version=$(VERSION)'
COMMANDS = $(addprefix ./,$(wildcard tools/syl-* mcp/syl-*))
BENCH ?= $(filter-out eval,$(patsubst bench/%/main.go,%,$(wildcard bench/*/main.go)))

.PHONY: build demo test test-models lint bench eval docs tidy install clean

build:
	$(BUILD) -o bin/ $(COMMANDS)

demo: build
	scripts/deps.sh demo
	scripts/demo.sh $(DEMO)

test:
	scripts/deps.sh test
	CGO_ENABLED=0 go test -trimpath -count=1 -timeout 20m work

test-models:
	scripts/test-models.sh

lint:
	scripts/deps.sh lint
	scripts/lint.sh

bench: build
	scripts/deps.sh bench
	missed=0; for area in $(BENCH); do go run ./bench/$$area || missed=1; done; exit $$missed

eval: build
	scripts/deps.sh test
	go run ./bench/eval $(TASKS)

docs: build
	go run ./tools/internal/reference bin >docs/reference.md

tidy:
	scripts/tidy.sh

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/syl-* '$(DESTDIR)$(PREFIX)/bin/'

clean:
	rm -rf bin
