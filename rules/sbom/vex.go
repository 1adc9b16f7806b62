package sbom

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
)

var errNotVEX = errors.New("is not a VEX document with a statement in it; " +
	"the formats are OpenVEX, CycloneDX, CSAF and SPDX 3")

// unknownName replaces a name that could not be read. It matches nothing, whereas an empty list would match all.
const unknownName = "?"

// A Statement is what a VEX file says about one vulnerability in one product.
type Statement struct {
	IDs []string `json:"ids"`
	// Product holds the names under which the product is given. It is empty if the file names none.
	Product []string `json:"product,omitempty"`
	// Versions, if not empty, limits the statement to these versions of the product.
	Versions []string `json:"versions,omitempty"`
	// Parts, if not empty, limits the statement to these components. They are package URLs or an SBOM's references.
	Parts   []string      `json:"parts,omitempty"`
	Outcome rules.Outcome `json:"outcome"`
	Reason  string        `json:"reason"`
	// Date is when it was last made or changed. It is zero if that is not known.
	Date time.Time `json:"date,omitzero"`
}

// IsNewerThan reports whether both statements have a date, and s has the later one.
func (s Statement) IsNewerThan(other Statement) bool {
	return !other.Date.IsZero() && s.Date.After(other.Date)
}

// ReadVEX reads the statements of every OpenVEX, CycloneDX, CSAF and SPDX 3 document in a file.
func ReadVEX(content []byte) ([]Statement, error) {
	list := statementList{
		count: budget{MaxStatements, errTooManyStatements},
		size:  budget{maxVEX, errTooManyStatements},
	}
	err := eachDocument(content, list.read)
	if errors.Is(err, errUnknown) {
		return nil, errNotVEX
	}
	if err != nil {
		return nil, err
	}
	if len(list.statements) == 0 {
		return nil, errNotVEX
	}
	return list.statements, nil
}

// A statementList collects what the readers find, within the limits.
type statementList struct {
	statements  []Statement
	count, size budget
}

func (l *statementList) read(raw *rawDocument) error {
	switch raw.format {
	case formatOpenVEX:
		return l.readOpenVEX(raw)
	case formatCycloneDX:
		return l.readCycloneDX(raw)
	case formatCSAF:
		return l.readCSAF(raw)
	case formatSPDX3:
		return l.readSPDX3(raw)
	default:
		return nil
	}
}

func (l *statementList) add(s Statement) error {
	s.Reason = printable(s.Reason)
	if err := l.count.spend(1); err != nil {
		return err
	}

	// Statements share their lists in memory, but each is stored with its own copy.
	for _, texts := range [][]string{s.IDs, s.Product, s.Versions, s.Parts, {s.Reason}} {
		for _, text := range texts {
			if err := l.size.spend(storedSize(text)); err != nil {
				return err
			}
		}
	}

	l.statements = append(l.statements, s)
	return nil
}

// storedSize estimates the memory that a text in a list takes, including JSON's escapes.
func storedSize(text string) int {
	const header, escape = 16, 5
	size := header + len(text)
	for _, r := range text {
		if r < ' ' || strings.ContainsRune("<>&\"\\\u2028\u2029\ufffd", r) {
			size += escape
		}
	}
	return size
}

// attestedProducts names what the envelope says that a document is about, for a statement that names no product.
func (raw *rawDocument) attestedProducts() (names []string) {
	for _, subject := range raw.attested {
		name, _, _ := strings.Cut(subject.Name, "@sha256:")
		if subject.Digest.SHA256 != "" {
			name += "@sha256:" + subject.Digest.SHA256
		}
		names = appendNew(names, name)
	}
	return names
}

var dateLayouts = []string{
	time.RFC3339,
	"2006-01-02T15:04:05Z0700",
	"2006-01-02T15:04:05",
	time.DateTime,
	time.DateOnly,
}

// firstDate parses the first text that is not empty. It returns the zero time if that text is invalid.
func firstDate(texts ...string) time.Time {
	text := strings.ToUpper(strings.TrimSpace(cmp.Or(texts...)))
	for _, layout := range dateLayouts {
		t, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		if year := t.UTC().Year(); year > 0 && year <= 9999 {
			return t.UTC()
		}
	}
	return time.Time{}
}

// versionsIn returns a package URL's version and, for an image, its tag.
func versionsIn(name string) []string {
	p, _ := parsePURL(name) // a plain name has neither
	return nonEmpty(NewComponent(name, "", "").Version, p.Qualifiers.Map()["tag"])
}

// joinReasons joins a justification and its detail, either of which may be empty.
func joinReasons(reasons ...string) string {
	return strings.Join(slices.Compact(nonEmpty(reasons...)), ": ")
}

// atVersions returns a package URL for each version. It does not change a reference, or a URL that has a version.
func atVersions(part string, versions []string) []string {
	if len(versions) == 0 || !isPURL(part) || NewComponent(part, "", "").Version != "" {
		return []string{part}
	}
	bare, _, _ := strings.Cut(part, "?")
	parts := make([]string, len(versions))
	for i, version := range versions {
		parts[i] = bare + "@" + url.PathEscape(cmp.Or(version, "none"))
	}
	return parts
}
