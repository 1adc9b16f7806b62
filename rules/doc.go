// Package rules holds the domain's types, the policy language and the
// evaluator. It does no I/O and reads no clock.
//
// [Policy.Evaluate] is the only place where a verdict is made. It fails closed:
// an answer that is not known is neither yes nor no, and it blocks whenever it
// could add a requirement, so losing information never improves a verdict.
package rules
