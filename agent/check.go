package agent

import (
	"encoding/json"
	"regexp"
	"strings"
)

var (
	clauseEnd   = regexp.MustCompile(`(?i)[.!?;:]\s|\n|,? (but|while|whereas|however|although) `)
	saysReady   = regexp.MustCompile(`(?i)\b(ready|good to go|can (now )?(begin|start|proceed))\b`)
	deniesReady = regexp.MustCompile(`(?i)(\bnot|n['’]t|\bnever|\bno longer)[ _*]+(yet |quite |fully |currently |be )?[_*]*(ready|good to go)\b`)
)

// claimsUnfoundedReadiness reports whether prose calls something ready that this
// turn's results do not. So does a clause that names no product at all.
func claimsUnfoundedReadiness(prose string, calls []Call) bool {
	verdicts := verdictsIn(calls)
	prose = strings.NewReplacer("_", " ", "*", "").Replace(prose)
	for _, clause := range clauseEnd.Split(deniesReady.ReplaceAllString(prose, ""), -1) {
		if saysReady.MatchString(clause) && !founded(strings.ToLower(clause), verdicts) {
			return true
		}
	}
	return false
}

type verdict struct {
	ID        string `json:"product_id"`
	Name      string `json:"product_name"`
	Readiness string `json:"readiness"`
}

func founded(clause string, verdicts []verdict) bool {
	var named []verdict
	for _, v := range verdicts {
		if strings.Contains(clause, strings.ToLower(v.ID)) || strings.Contains(clause, strings.ToLower(v.Name)) {
			named = append(named, v)
		}
	}
	for _, v := range named {
		if v.Readiness != "READY" {
			return false
		}
	}
	return len(named) > 0
}

func verdictsIn(calls []Call) (verdicts []verdict) {
	for _, call := range calls {
		var result struct {
			verdict
			Products    []verdict `json:"products"`
			Assessments []verdict `json:"assessments"`
		}
		if json.Unmarshal(call.Result, &result) != nil {
			continue
		}
		if result.Readiness != "" {
			verdicts = append(verdicts, result.verdict)
		}
		verdicts = append(append(verdicts, result.Products...), result.Assessments...)
	}
	return verdicts
}
