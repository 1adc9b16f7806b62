package release_test

import (
	"fmt"
	"testing"

	"prodsec/tools/release"
)

// withLiveVersions has a planner that keeps 100 live versions, each with an SBOM.
func withLiveVersions(b *testing.B) fixture {
	f := signedWithSBOM(b, router)
	f.save(`"keeps_versions": true`)
	for i := range 99 {
		name := fmt.Sprint("6.0.", i+1)
		f.start(name)
		f.review(f.sendSBOM(planner, router), "accept")
		f.patch(name)
	}
	return f
}

func BenchmarkCheckRisks(b *testing.B) {
	f := withLiveVersions(b)
	for b.Loop() {
		if err := release.CheckRisks(b.Context(), f.DB, f.Gate); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkGetPatchRelease(b *testing.B) {
	f := withLiveVersions(b)
	for b.Loop() {
		f.preview("6.0.100")
	}
}
