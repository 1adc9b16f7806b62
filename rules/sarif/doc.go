// Package sarif reads scanners' reports in SARIF 2.1.0, and tells which of their results were seen before.
//
// [Read] streams a report. It returns no snippet, and of the report's other texts only those that are known not to come
// from the scanned code, so what it returns may be stored. [Pair] matches its results with earlier ones, one to one.
//
//	read.go, open.go              the file and its limits
//	detect.go, archive.go         whether a file is a report, or may hold one
//	json.go, schema.go            the parts of the format that are read
//	run.go, rule.go, result.go    from a run's rules and results to findings
//	severity.go                   how bad a result is
//	scanners.go                   which of each scanner's texts are kept
//	message.go, path.go           how they are cleaned
//	secrets.go                    which results are about a secret
//	keys.go, storedkeys.go        identity
//	pair.go                       which results were seen before
//	former.go, upgrade.go         what earlier releases stored
package sarif
