package sbom

import (
	"strings"

	"prodsec/rules/lazyregexp"
)

var majorSuffix = lazyregexp.New(`/v\d+$`)

// searchForms normalises the separators in a name.
var searchForms = strings.NewReplacer("_", "-", ".", "-", ":", "/")

func searchForm(name string) string { return searchForms.Replace(strings.ToLower(name)) }

// ShortName is the last part of a name, which people usually search for: log4j-core, or jwt for …/jwt/v5.
func ShortName(name string) string {
	name = majorSuffix.ReplaceAllString(searchForm(name), "")
	return name[strings.LastIndex(name, "/")+1:]
}

// HasName reports whether name is the component's whole name, its last parts, or its source package's name.
// For Go, the major version may be left out.
func (c Component) HasName(name string) bool {
	own := "/" + searchForm(c.Name)
	asked := "/" + searchForm(name)
	if strings.HasSuffix(own, asked) {
		return true
	}
	if withoutMajor := majorSuffix.ReplaceAllString(own, ""); strings.HasSuffix(withoutMajor, asked) {
		return true
	}
	return c.Source != "" && "/"+searchForm(c.Source) == asked
}
