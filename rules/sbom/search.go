package sbom

import (
	"regexp"
	"strings"
)

var majorSuffix = regexp.MustCompile(`/v\d+$`)

// searchForms makes the spellings of one name alike.
var searchForms = strings.NewReplacer("_", "-", ".", "-", ":", "/")

func searchForm(name string) string { return searchForms.Replace(strings.ToLower(name)) }

// ShortName is the last part of a name, by which people mostly ask for it: log4j-core, or jwt for …/jwt/v5.
func ShortName(name string) string {
	name = majorSuffix.ReplaceAllString(searchForm(name), "")
	return name[strings.LastIndex(name, "/")+1:]
}

// IsCalled reports whether name is the component's whole name or its last parts. For Go, the major version may be left out.
func (c Component) IsCalled(name string) bool {
	own, asked := "/"+searchForm(c.Name), "/"+searchForm(name)
	return strings.HasSuffix(own, asked) || strings.HasSuffix(majorSuffix.ReplaceAllString(own, ""), asked) || c.Source != "" && "/"+searchForm(c.Source) == asked
}
