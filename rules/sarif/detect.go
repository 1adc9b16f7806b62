package sarif

import (
	"bytes"
	"errors"
	"io"
	"strings"
)

// HasReportName reports whether a file is named as scanners name their reports, such as scan.sarif.json.
func HasReportName(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), "sarif")
}

var errDetected = errors.New("is SARIF")

// Is reports whether a file is SARIF, even if it is damaged further on. It reads only as far as it must.
func Is(content []byte) bool { return isReport(bytes.NewReader(content)) }

func isReport(file io.Reader) bool {
	decoder, err := open(file)
	if err != nil {
		return false
	}

	// The first member that only a tool or a result has settles it.
	detect := func(name string) error {
		if name == "driver" || name == "ruleId" || name == "locations" {
			return errDetected
		}
		return decoder.SkipValue()
	}
	inRun := func(name string) error {
		switch name {
		case "tool":
			return eachMember(decoder, detect)
		case "results":
			return eachItem(decoder, func() error { return eachMember(decoder, detect) })
		default:
			return decoder.SkipValue()
		}
	}
	err = eachMember(decoder, func(name string) error {
		switch name {
		case "runs":
			return eachItem(decoder, func() error { return eachMember(decoder, inRun) })
		case "bomFormat", "spdxVersion", "components", "packages", "@graph": // a large SBOM need not be read to its end
			return errNotSARIF
		default:
			return decoder.SkipValue()
		}
	})
	return errors.Is(err, errDetected)
}
