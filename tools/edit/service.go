package edit

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/tools"
)

// FindService takes a service's name as people type it. The assessment may have services that the policy has dropped.
func FindService(c *tools.Context, f rules.Facts, typed string) (string, error) {
	var names []string
	if f.Assessment != nil {
		names = tools.Convert(f.Assessment.Services, func(s rules.Service) string { return s.Name })
	}
	for _, name := range append(names, c.Policy.Services()...) {
		if rules.Fold(name) == rules.Fold(typed) {
			return name, nil
		}
	}
	return "", tools.BadArgument("service", "There is no service %q; %s", typed, spell.Hint(typed, c.Policy.Services()))
}

// SaveService stores a service, and puts it in the edit's facts.
func (e *Edit) SaveService(s rules.Service) error {
	a := e.Assessment
	a.Services = slices.DeleteFunc(a.Services, func(old rules.Service) bool { return old.Name == s.Name })
	a.Services = append(a.Services, s)
	return e.Context.SaveService(a.ID, s)
}

// MarkService stores a service's new status, records that, and starts the assessment if it must.
func (e *Edit) MarkService(s rules.Service) error {
	if err := e.SaveService(s); err != nil {
		return err
	}
	a := e.Assessment
	notBegun := a.Status == rules.StatusIntake || a.Status == rules.StatusScoping
	if notBegun && s.Status != rules.ServiceNotStarted {
		a.Status = rules.StatusInProgress
		if err := e.Context.UpdateAssessment(a); err != nil {
			return err
		}
	}
	return e.Record(ServiceMarked{Service: s.Name, Status: s.Status}, s.Changed.Reason)
}
