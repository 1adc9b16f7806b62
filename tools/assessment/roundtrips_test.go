package assessment_test

import (
	"testing"

	. "prodsec/tools/toolstest"
)

func TestReadinessRoundTrips(t *testing.T) {
	f := Sample(t)
	proxy := f.BehindProxy()
	f.Readiness("PROD-002")
	proxy.WantAtMost(t, 14, "readiness", func() { f.Readiness("PROD-002") })
}
