module github.com/syl-tools/syl/bench

go 1.26.0

require github.com/syl-tools/syl/lib v0.0.0

require (
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	github.com/tidwall/gjson v1.21.3 // indirect
	github.com/tidwall/match v1.2.0 // indirect
	github.com/tidwall/pretty v1.3.1 // indirect
)

replace github.com/syl-tools/syl/lib => ../lib
