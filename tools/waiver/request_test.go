package waiver_test

import (
	"testing"
	"time"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestWaiverDeadlines(t *testing.T) {
	f := Sample(t)
	f.Settings.Zone = time.FixedZone("", 3600)
	f.Configure(f.Settings)
	for _, expires := range []string{"2027-01-03", "2027-07-04", "2027-07-03T08:00:01Z", "soon"} {
		arguments := `{"product_id": "PROD-001", "requirement": "DAST", "reason": "x", "expires": "` + expires + `"}`
		refusal := f.Refused(tools.Invalid, Alice, "request_waiver", arguments)
		Same(t, expires, refusal.Field, "expires")
	}

	f.Do(Reviewer, "decide_waiver", f.RequestWaiver(Alice, "PROD-001", "SBOM Review", "2027-07-03"))
	f.Do(Reviewer, "decide_waiver", f.RequestWaiver(Alice, "PROD-001", "dast", "2027-01-04"))
	f.Advance(15*time.Hour - time.Millisecond)
	Same(t, "progress at the end of the last day, in the zone", *f.Readiness("PROD-001").Progress, 71)
	f.Advance(time.Millisecond)
	Same(t, "progress a moment later", *f.Readiness("PROD-001").Progress, 57)
}

func TestTheSameRequestIsStoredOnce(t *testing.T) {
	f := Sample(t)
	first := f.RequestWaiver(Alice, "PROD-001", "DAST", "2027-02-01")
	Same(t, "the second request", f.RequestWaiver(Alice, "PROD-001", "DAST", "2027-02-01"), first)

	const longer = `{"product_id": "PROD-001", "requirement": "DAST", "reason": "later", "expires": "2027-03-01"}`
	Same(t, "the field", f.Refused(tools.Conflict, Alice, "request_waiver", longer).Field, "requirement")
}
