package sbom

import (
	"slices"
	"strings"
)

// A Pattern selects packages by name. It is a name such as torch, or a package URL with no version.
// A * at its end stands for any rest of the name.
type Pattern struct {
	// kind is the package URL's type, or "" for any.
	kind     string
	name     string
	isPrefix bool
}

// NewPattern reads a pattern. One that is malformed matches nothing.
func NewPattern(text string) Pattern {
	var p Pattern
	text, p.isPrefix = strings.CutSuffix(text, "*")
	if rest, isURL := strings.CutPrefix(text, "pkg:"); isURL {
		p.kind, text, _ = strings.Cut(rest, "/")
		p.kind = strings.ToLower(p.kind)
	}
	p.name = patternForm(strings.ReplaceAll(text, "%40", "@"))
	return p
}

var patternSeparators = strings.NewReplacer(":", "/", "_", "-")

func patternForm(name string) string {
	return majorSuffix.ReplaceAllString(patternSeparators.Replace(strings.ToLower(name)), "")
}

// A Candidate is a component, ready to be compared with many patterns.
type Candidate struct {
	*Component
	name string
}

// Candidates returns the shipped components, without the product itself and Go's standard library.
func (d Document) Candidates() []Candidate {
	all := make([]Candidate, 0, len(d.Components))
	for i, c := range d.Components {
		if c.IsShipped() && c.Name != "stdlib" && !d.Subject.isNamed(c.Name) {
			all = append(all, Candidate{Component: &d.Components[i], name: patternForm(c.Name)})
		}
	}
	return all
}

// Matches reports whether the pattern selects c. A component with no package URL is selected by its whole name.
func (p Pattern) Matches(c Candidate) bool {
	hasName := func(name string) bool { return name == p.name || p.isPrefix && strings.HasPrefix(name, p.name) }
	switch {
	case p.kind == "":
		return hasName(c.name) || c.Ecosystem == maven && hasName(c.name[strings.LastIndex(c.name, "/")+1:])
	case !hasName(c.name):
		return false
	case c.Ecosystem == "":
		return p.name != ""
	case packagings[p.kind] != "":
		return distros[Feed(c.Ecosystem)].packaging == packagings[p.kind] || c.Ecosystem == p.kind
	default:
		return slices.Contains([]string{p.kind, languages[p.kind]}, c.Ecosystem)
	}
}

// AsWritten returns the part of the component's name that every format writes in one piece.
func (c Component) AsWritten() string {
	if c.Ecosystem == maven {
		return c.Name[strings.LastIndex(c.Name, ":")+1:]
	}
	return strings.TrimPrefix(c.Name, "@") // a package URL escapes it
}
