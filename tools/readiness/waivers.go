package readiness

import (
	"time"

	"prodsec/rules"
	"prodsec/tools"
)

// A WaiverLine is a waiver without its reason, which is restricted.
type WaiverLine struct {
	WaiverID    string    `json:"waiver_id"`
	Requirement string    `json:"requirement"`
	Title       string    `json:"title"`
	ExpiresAt   time.Time `json:"expires_at"`
}

// WaiverLineOf returns the part of w that every member may see.
func WaiverLineOf(policy *rules.Policy, w rules.Waiver) WaiverLine {
	return WaiverLine{
		WaiverID:    w.ID,
		Requirement: w.Requirement,
		Title:       policy.Title(w.Requirement),
		ExpiresAt:   w.ExpiresAt,
	}
}

func waiverLines(policy *rules.Policy, v rules.Verdict) []WaiverLine {
	return tools.Convert(v.Waivers(), func(w rules.Waiver) WaiverLine { return WaiverLineOf(policy, w) })
}
