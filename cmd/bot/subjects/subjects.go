// Package subjects is the one list of the subjects.
// A new subject needs a line here, and nothing else outside its folder.
package subjects

import (
	"slices"

	"prodsec/tools"
	"prodsec/tools/admin"
	"prodsec/tools/assessment"
	"prodsec/tools/comment"
	"prodsec/tools/controls"
	"prodsec/tools/documents"
	"prodsec/tools/evidence"
	"prodsec/tools/findings"
	"prodsec/tools/intake"
	"prodsec/tools/inventory"
	"prodsec/tools/metrics"
	"prodsec/tools/owners"
	"prodsec/tools/policy"
	"prodsec/tools/product"
	"prodsec/tools/queue"
	"prodsec/tools/record"
	"prodsec/tools/release"
	"prodsec/tools/report"
	"prodsec/tools/response"
	"prodsec/tools/sca"
	"prodsec/tools/service"
	"prodsec/tools/signoff"
	"prodsec/tools/waiver"
)

// A subject is one folder's tools. Its group is the name by which "mcp --server" serves it.
type subject struct {
	group string
	tools []tools.Definition
}

// always is the group of the subjects that every command needs. No MCP client is offered their tools.
const always = ""

// list returns the subjects. The help card follows its order.
func list(process func() admin.Process) []subject {
	return []subject{
		{"assessment", assessment.Tools()},
		{"assessment", product.Tools()},
		{"assessment", owners.Tools()},
		{"assessment", inventory.Tools()},
		{"assessment", evidence.Tools()},
		{"assessment", intake.Tools()},
		{"assessment", waiver.Tools()},
		{"assessment", service.Tools()},
		{"assessment", signoff.Tools()},
		{"assessment", findings.Tools()},
		{"assessment", comment.Tools()},
		{"assessment", release.Tools()},
		{"assessment", queue.Tools()},
		{"assessment", report.Tools()},
		{"assessment", metrics.Tools()},
		{"sca", sca.Tools()},
		{"sca", response.Tools()},
		{"controls", controls.Tools()},
		{"documents", documents.Tools()},
		{"policy", policy.Tools()},
		{always, record.Tools()},
		{always, admin.Tools(process)},
	}
}

// Tools returns the tools of one group, or of all groups if the name is empty.
// It always includes the local tools, because every command adopts the policy, and those that follow each write.
// No MCP client can call either.
func Tools(group string, process func() admin.Process) []tools.Definition {
	var all []tools.Definition
	for _, s := range list(process) {
		isWanted := group == "" || s.group == group || s.group == always
		for _, tool := range s.tools {
			if isWanted || tool.Class == tools.Local || tool.AfterWrite != nil {
				all = append(all, tool)
			}
		}
	}
	return all
}

// Checks returns the subjects' periodic checks, in the order in which serve runs them.
func Checks(hasSlack bool) []tools.PeriodicCheck {
	all := slices.Concat(release.Checks(), queue.Checks(), comment.Checks())
	return slices.DeleteFunc(all, func(check tools.PeriodicCheck) bool { return check.NeedsSlack && !hasSlack })
}
