// Package sarif reads scanners' reports in SARIF 2.1.0, and tells which of their results were seen before.
//
// [Read] streams a report and keeps a few short texts of each result. It keeps no snippet, and cleans every text, so
// what it returns may be stored. [Pair] matches a run's results with earlier ones, one to one.
//
//	read.go, open.go, detect.go   the file and its limits
//	json.go, schema.go            the parts of the format that are read
//	run.go, rule.go, result.go    from a run's rules and results to findings
//	severity.go                   how bad a result is
//	message.go, path.go           the texts that are kept
//	secrets.go, snippet.go        what is left out of texts and keys
//	keys.go, pair.go              identity
package sarif
