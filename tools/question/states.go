package question

// The names of the states, whose words are in phrases.txt.
// What a state means depends on what it is said of: a product, a service or a control.
const (
	Ready        = "ready"
	ReadyToStart = "ready_to_start" // and no testing has begun
	Intake       = "intake"
	Scoping      = "scoping"
	Testing      = "testing"
	SignOffDue   = "sign_off_due"
	SignedOff    = "signed_off"
	AtRisk       = "at_risk"
	Retired      = "retired"
	Cancelled    = "cancelled"
	Assessed     = "assessed"
	Open         = "open"
	Blocked      = "blocked"
	OnSecurity   = "on_security"
	OnTeam       = "on_team"
	Overdue      = "overdue"
	Due          = "due"
	Vulnerable   = "vulnerable"
	Severe       = "severe"
	Unanswered   = "unanswered"
	Questions    = "questions" // said of the intake questions, in words that are not understood

	Someones = "someones" // the owner is only called "she" or "they"

	Required  = "required"
	Missing   = "missing"
	Submitted = "submitted"
	Pending   = "pending"
	Accepted  = "accepted"
	Rejected  = "rejected"
	Expired   = "expired"
	Waived    = "waived"
	Started   = "started"
	Running   = "running"
	Failed    = "failed"
	Complete  = "complete"

	Implemented = "implemented"
	Partial     = "partial"
	Gap         = "gap"
)
