package sbom

import "slices"

// SPDX 2's relationships that say who needs a package.
var (
	developmentOf = []string{
		"DEV_DEPENDENCY_OF", "TEST_DEPENDENCY_OF", "BUILD_DEPENDENCY_OF",
		"DEV_TOOL_OF", "TEST_TOOL_OF", "BUILD_TOOL_OF",
	}
	neededBy = []string{"DEPENDENCY_OF", "RUNTIME_DEPENDENCY_OF", "OPTIONAL_DEPENDENCY_OF", "PREREQUISITE_FOR"}
	needs    = []string{"DEPENDS_ON", "HAS_PREREQUISITE", "STATIC_LINK", "DYNAMIC_LINK"}
)

// maxNeeds limits the memory that relationships take. In a file with more, every package counts as shipped.
const maxNeeds = 100_000

// A need is one package's need of another, by their ids.
type need struct{ user, used string }

func (n need) isShort() bool { return len(n.user) <= maxText && len(n.used) <= maxText }

// relationships visits those of one file, in SPDX 2's words. Each call reads the file again.
type relationships func(visit func(spdxRelationship) error) error

func spdx2Relationships(raw *rawDocument) relationships {
	return func(visit func(spdxRelationship) error) error {
		file := spdx{Relationships: newStream(raw, visit)}
		file.Creation.Creators = newStream(raw, func(string) error { return nil })
		return decodeSPDX2(raw, &file)
	}
}

// developmentNeeds are the needs that a file says are only for building or testing.
type developmentNeeds map[need]bool

func (d developmentNeeds) add(r spdxRelationship) {
	n := need{user: r.Related, used: r.Element}
	if len(d) < maxNeeds && n.isShort() && slices.Contains(developmentOf, r.Type) {
		d[n] = true
	}
}

// packages returns the ids of those that are for development, and of all that they need in turn.
// It leaves out each that something shipped needs too.
func (d developmentNeeds) packages(each relationships) (map[string]bool, error) {
	ids := map[string]bool{}
	if len(d) == 0 {
		return ids, nil
	}
	graph, isWhole, err := d.readOthers(each)
	if err != nil || !isWhole {
		return ids, err
	}

	var marked, shipped []string
	for n := range d {
		marked = append(marked, n.used)
	}
	ids = graph.reach(marked)
	for user := range graph {
		if !ids[user] {
			shipped = append(shipped, user)
		}
	}
	for id := range graph.reach(shipped) {
		delete(ids, id)
	}
	return ids, nil
}

// readOthers reads the needs that are not for development. Some generators give a need twice, once in general words.
func (d developmentNeeds) readOthers(each relationships) (_ needGraph, isWhole bool, _ error) {
	graph := needGraph{}
	count := 0
	isWhole = true
	add := func(r spdxRelationship) error {
		var n need
		switch {
		case slices.Contains(neededBy, r.Type):
			n = need{user: r.Related, used: r.Element}
		case slices.Contains(needs, r.Type):
			n = need{user: r.Element, used: r.Related}
		default:
			return nil
		}
		count++
		isWhole = isWhole && count <= maxNeeds && n.isShort()
		if isWhole && (!d[n] || r.Type == "RUNTIME_DEPENDENCY_OF") {
			graph[n.user] = append(graph[n.user], n.used)
		}
		return nil
	}
	err := each(add)
	return graph, isWhole, err
}

// A needGraph lists what each package needs.
type needGraph map[string][]string

// reach returns the packages, and all that they need directly or through others.
func (g needGraph) reach(from []string) map[string]bool {
	reached := map[string]bool{}
	for next := 0; next < len(from); next++ {
		if id := from[next]; !reached[id] {
			reached[id] = true
			from = append(from, g[id]...)
		}
	}
	return reached
}
