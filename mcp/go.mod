module github.com/syl-tools/syl/mcp

go 1.26.0

require github.com/syl-tools/syl/lib v0.0.0

replace github.com/syl-tools/syl/lib => ../lib
