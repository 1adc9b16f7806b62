package portfolio

import (
	"prodsec/rules"
	"prodsec/store/codec"
	"prodsec/tools"
)

// A ServiceCount counts the products in service whose current version requires a service.
type ServiceCount struct {
	Required int
	// Complete and Waived are parts of Required.
	Complete, Waived int
}

// CountServices returns the count of each service that any product requires, by its name.
func CountServices(c *tools.Context) (map[string]ServiceCount, error) {
	counts := map[string]ServiceCount{}
	unpacker := codec.Unpacker[requirement]{Code: codeRequirement(serviceKind.names(c.Policy))}
	err := standings.Each(c, func(_ string, all []standing) {
		for i := range all {
			if !all[i].isCurrent || all[i].stage == rules.StageRetired {
				continue
			}
			for _, r := range unpacker.Unpack(all[i].services.required) {
				counts[r.name] = counts[r.name].with(r)
			}
		}
	})
	return counts, err
}

func (n ServiceCount) with(r requirement) ServiceCount {
	if r.isDropped {
		return n
	}
	n.Required++
	switch r.state {
	case string(rules.ServiceComplete):
		n.Complete++
	case waived:
		n.Waived++
	}
	return n
}
