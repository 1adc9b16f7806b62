package sbom

// SaysLess reports whether an SBOM looks like a broken export of what an earlier one described. That is so if it has
// under half as many components that can be assessed, or still lists a package that can no longer be assessed.
// Either would take findings away although nothing was fixed.
func SaysLess(now, before []Component) bool {
	namesNow, countNow := assessable(now)
	namesBefore, countBefore := assessable(before)
	if 2*countNow < countBefore {
		return true
	}
	for _, c := range now {
		name := ShortName(c.Name)
		if namesBefore[name] && !namesNow[name] {
			return true
		}
	}
	return false
}

// assessable counts the components that have no [Gap], and returns their short names.
// Those stay the same when a component loses its package URL.
func assessable(components []Component) (names map[string]bool, count int) {
	names = map[string]bool{}
	for _, c := range components {
		if c.Gap == "" {
			names[ShortName(c.Name)] = true
			count++
		}
	}
	return names, count
}
