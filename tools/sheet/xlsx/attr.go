package xlsx

import (
	"encoding/xml"
	"fmt"
	"strconv"

	"prodsec/tools/sheet/bounded"
)

// shortAttr returns an attribute that will be kept in memory. It cuts one that is longer than any spreadsheet writes.
func shortAttr(e xml.StartElement, name string) string {
	return fmt.Sprintf("%.500s", bounded.Attr(e, name))
}

func boolAttr(e xml.StartElement, name string) bool {
	value := bounded.Attr(e, name)
	return value == "1" || value == "true"
}

// intAttr returns 0, which is the format's default, for an attribute that is missing or is not a number.
func intAttr(e xml.StartElement, name string) int {
	value := bounded.Attr(e, name)
	if value == "" { // the usual case, in which Atoi would allocate an error
		return 0
	}
	n, _ := strconv.Atoi(value)
	return n
}
