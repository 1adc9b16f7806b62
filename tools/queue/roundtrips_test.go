package queue_test

import (
	"fmt"
	"testing"

	"prodsec/store/storetest"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestWorklistRoundTrips(t *testing.T) {
	t.Parallel()
	if !storetest.OnPostgres() {
		t.Skip("only PostgreSQL has round trips")
	}
	f, _ := Varied(t, 1500, 1)
	proxy := f.BehindProxy()
	for _, who := range []tools.Caller{Reviewer, SecondReviewer, Admin, Alice, Bob} {
		for offset := 0; offset < 50; offset += 10 {
			arguments := fmt.Sprintf(`{"offset": %d}`, offset)
			proxy.WantAtMost(t, 10, who.Label()+arguments, func() { f.Do(who, "get_worklist", arguments) })
		}
	}
}
