// Package service has the tools that track each kind of testing, such as DAST, in an assessment.
package service

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{updateService, handBackService}
}

// save stores a service, and puts it in the edit's facts.
func save(e *edit.Edit, s rules.Service) error {
	a := e.Assessment
	a.Services = slices.DeleteFunc(a.Services, func(old rules.Service) bool { return old.Name == s.Name })
	a.Services = append(a.Services, s)
	return e.Context.SaveService(a.ID, s)
}
