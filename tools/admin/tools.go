// Package admin has the tools for whoever keeps prodsec running: its status, its tokens and the sample data.
package admin

import "prodsec/tools"

// Tools returns the subject's tools. process describes the running program.
func Tools(process func() Process) []tools.Definition {
	return []tools.Definition{statusTool(process), createToken, listTokens, revokeToken, loadSample}
}
