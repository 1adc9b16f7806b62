package release_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/findings"
	"prodsec/tools/patch"
	. "prodsec/tools/toolstest"
)

const cleanReport = `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": []}]}`

// scanScope uploads a clean SAST report as the planner's pipeline. more are further members of the arguments.
func (f fixture) scanScope(version, scope, more string) findings.Upload {
	f.t.Helper()
	const format = `{"product_id": "PROD-010", "service": "SAST", "version": %q, "scope": %q, "file_id": "FILE_ID"%s}`
	arguments := fmt.Sprintf(format, version, scope, more)
	upload, err := tools.Value[findings.Upload](
		f.TryFile(Pipeline(planner), "add_results", arguments, "a", cleanReport),
	)
	if err != nil {
		f.t.Fatal(err)
	}
	return upload
}

// signedWithScopes returns a planner that needs SAST, and was signed off after clean runs of three scopes.
// Its pipeline has begun 6.0.1 with a run of the backend.
func signedWithScopes(f fixture) fixture {
	const rule = "scoping_rules:\n  - {id: CODE-1, description: It has code, " +
		"condition: {field: has_rest_api, equals: 1}, services: [SAST]}\n"
	f.Settings.Policy = Policy(f.t, strings.Replace(string(config.DefaultPolicy), "scoping_rules:\n", rule, 1))
	f.Configure(f.Settings)
	for _, scope := range []string{"backend", "frontend", ""} {
		f.scanScope("6.0", scope, "")
	}
	f.signOff()
	f.scanScope("6.0.1", "backend", "")
	return f
}

func retirement(scope string) string {
	return `{"product_id": "PROD-010", "service": "SAST", "scope": "` + scope + `", "reason": "It is gone"}`
}

func TestAServiceCompletesOnceEachScopeHasRun(t *testing.T) {
	t.Parallel()
	f := signedWithScopes(fixture{Sample(t), t})
	Same(t, "obstacles", f.obstacles("6.0.1"),
		[]string{"SAST is not complete; it has yet to run for 2 scopes of the last sign-off"})
	f.GoldenCall(Reviewer, "get_patch_release", version("6.0.1"), "unscanned")

	before := f.preview("6.0.1").Seen
	Same(t, "left after the same again", f.scanScope("6.0.1", "backend", "").Unscanned, 2)
	Same(t, "left after a partial run", f.scanScope("6.0.1", "frontend", `, "partial": true`).Unscanned, 2)
	Same(t, "left after another version's run", f.scanScope("6.0", "frontend", "").Unscanned, 0)
	Same(t, "completed with one left", f.scanScope("6.0.1", "frontend", "").Completed, false)
	Same(t, "the product's revision", f.preview("6.0.1").Seen, before)

	Same(t, "completed by the last", f.scanScope("6.0.1", "", "").Completed, true)
	f.patch("6.0.1")
}

func TestARetiredScopeIsNeededAgainOnlyOnceItIsScanned(t *testing.T) {
	t.Parallel()
	f := signedWithScopes(fixture{Sample(t), t})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "retire_scan_scopes", About: []string{planner}, Topic: "SAST"})
	f.Refused(tools.NotFound, Reviewer, "retire_scan_scope", retirement("backend"))
	f.Do(Reviewer, "retire_scan_scope", retirement("(unnamed)"))
	Same(t, "unscanned", f.preview("6.0.1").Changes.Unscanned, patch.Unscanned{"SAST": {"frontend"}})
	f.GoldenCall(Reviewer, "retire_scan_scope", retirement("*"))
	f.patch("6.0.1")

	Same(t, "the next is completed", f.scanScope("6.0.2", "backend", "").Completed, true)
	f.scanScope("6.0.2", "frontend", "")
	f.patch("6.0.2")
	Same(t, "the one after that", f.scanScope("6.0.3", "backend", "").Completed, false)
}

func TestAScopeThatAReviewerSkipsIsStillNeededLater(t *testing.T) {
	t.Parallel()
	f := signedWithScopes(fixture{Sample(t), t})
	f.setService("SAST", "complete")
	Same(t, "warned of", f.preview("6.0.1").Changes.Unscanned, patch.Unscanned{"SAST": {"", "frontend"}})
	f.patch("6.0.1")
	Same(t, "left for the next", f.scanScope("6.0.2", "backend", "").Unscanned, 2)
}
