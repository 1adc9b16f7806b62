// Package service has the tools that track each kind of testing, such as DAST, in an assessment.
package service

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{updateService, handBackService}
}
