// Package everytool has only a benchmark and its test. The benchmark times every tool through every door that
// reaches it, on a small portfolio and on a large one:
//
//	go test -run '^$' -bench EveryTool -benchtime 1x -timeout 30m ./cmd/bot/everytool -seed 7
//
// The calls are in each subject's testdata/calls.yaml. CONTRIBUTING.md says how to write one.
package everytool
