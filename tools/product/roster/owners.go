package roster

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet"
)

var (
	// ownerEntry matches the text between semicolons that are not in quotes.
	ownerEntry = lazyregexp.New(`(?:"[^"]*"|[^;])+`)

	// nameAndAddress matches a name (group 1) and the address after it (one of the other groups). Words in
	// capitals look like Slack ids, so a bare id needs a digit or an underscore, and one in round brackets
	// is only a remark.
	nameAndAddress = lazyregexp.New(`^((?:"[^"]*"|[^"])*?)(?:` +
		`<\s*(?:mailto:|@)?([^<>]+)>|` + // <address or id>
		`\(([^\s()]+@[^\s()]+)\)|` + // (address)
		`(?:mailto:)?([^\s,<>():"]+@[^\s,<>()"]+)|` + // a bare address
		`@?\b([UW][A-Z]*[\d_][A-Z\d_]{3,})(?:$|[\s,]))`) // a bare Slack id

	nameSeparator = lazyregexp.New(`,|/|&| and `)
)

// maxOwnersCell limits the time that a cell takes to parse.
const maxOwnersCell = 10_000

// owners reads a row's owners from all of its owner columns. If there is a
// column of addresses, the column of owners may hold their names.
func (l layout) owners(r sheet.Row) ([]rules.Person, error) {
	var (
		people      []rules.Person
		names       []string
		namesHeader string
	)
	for _, field := range []string{fieldOwnerEmail, fieldOwners, fieldOwnerName} {
		header := l.Columns[field].Header
		cell := l.Cell(r, field)
		if len(cell) > maxOwnersCell {
			return nil, fmt.Errorf("the cell under %q is far too long for a list of owners", header)
		}

		list := cellValue(field, strings.ReplaceAll(cell, "\n", ";"))
		found, bareNames, err := parseOwners(list)
		if err != nil {
			return nil, fmt.Errorf("under %q, %w", header, err)
		}

		if len(bareNames) > 0 {
			if field == fieldOwnerEmail || len(found) > 0 {
				return nil, noAddressError(bareNames, header)
			}
			names = bareNames
			namesHeader = header
		}
		people, err = mergePeople(people, found)
		if err != nil {
			return nil, err
		}
	}

	if len(names) > len(people) {
		return nil, noAddressError(names, namesHeader)
	}
	if len(names) == len(people) { // fewer names, such as a team's, belong to nobody
		for i, name := range names {
			people[i].Name = name
		}
	}
	return people, nil
}

// mergePeople adds to people those who are new, and fills in missing names.
func mergePeople(people, more []rules.Person) ([]rules.Person, error) {
	for _, p := range more {
		i := slices.IndexFunc(people, p.Is)
		if i < 0 {
			people = append(people, p)
		} else if people[i].Name == "" {
			people[i].Name = p.Name
		}
		if len(people) > rules.MaxOwners {
			return nil, fmt.Errorf("a product can have at most %d owners", rules.MaxOwners)
		}
	}
	return people, nil
}

func noAddressError(names []string, header string) error {
	flag := header + "=" + sheet.Ignore
	if strings.ContainsAny(header, " ()'?*&") {
		flag = `"` + flag + `"`
	}
	return fmt.Errorf("owners come by e-mail, and %.60q names someone without an address; "+
		"write Name <address>, or ignore the column with --map %s", strings.Join(names, ", "), flag)
}

// parseOwners returns the people in a cell, and the names that have no address.
func parseOwners(cell string) (people []rules.Person, bareNames []string, err error) {
	for _, rest := range ownerEntry.FindAllString(cell, -1) {
		for rest != "" {
			match := nameAndAddress.FindStringSubmatch(rest)
			if match == nil {
				bareNames = append(bareNames, splitNames(trimSeparators(rest))...)
				break
			}
			rest = rest[len(match[0]):]

			address := strings.Join(match[2:], "") // only one of these groups is filled
			p, err := rules.ParsePerson(address)
			if err != nil {
				return nil, nil, err
			}

			name := trimSeparators(match[1])
			switch {
			case isQuoted(name):
				p.Name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
			case strings.Contains(name, ",") && !isSurnameFirst(name):
				bareNames = append(bareNames, splitNames(name)...)
			default:
				p.Name = name
			}
			people = append(people, p)
		}
	}
	return people, bareNames, nil
}

func isQuoted(text string) bool {
	return len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"'
}

// trimSeparators removes what joins a name to the owner before it and to its address.
func trimSeparators(name string) string {
	name = strings.TrimLeft(name, " ,/|&")
	name = strings.TrimPrefix(name, "and ")
	return strings.TrimRight(name, " :–-")
}

// splitNames returns the names in a list of them, without placeholders.
func splitNames(list string) []string {
	if isPlaceholder(list) {
		return nil
	}
	if isSurnameFirst(list) {
		return []string{list}
	}

	var names []string
	for _, name := range nameSeparator.Split(list, -1) {
		name = strings.TrimSpace(name)
		if !isPlaceholder(name) {
			names = append(names, name)
		}
	}
	return names
}

// isSurnameFirst reports whether text is like "Chen, Alice" and unlike
// "Alice Chen, Bob Martinez".
func isSurnameFirst(text string) bool {
	last, first, _ := strings.Cut(text, ",")
	if strings.Contains(first, ",") {
		return false
	}
	fewestWords := min(len(strings.Fields(last)), len(strings.Fields(first)))
	return fewestWords == 1
}

// formatOwners returns a cell that parseOwners reads back. It leaves out people
// known only by a local account, who have no written form.
func formatOwners(people []rules.Person) string {
	var entries []string
	for _, p := range people {
		if p.Email == "" && p.SlackID == "" {
			continue
		}

		text := p.String()
		if needsQuotes(text) {
			text = `"` + strings.ReplaceAll(p.Name, `"`, `""`) + `" <` + p.ID() + ">"
		}
		entries = append(entries, text)
	}
	return strings.Join(entries, "; ")
}

// needsQuotes reports whether parseOwners would misread one owner's text.
func needsQuotes(text string) bool {
	if strings.Contains(text, `"`) {
		return true
	}

	people, bareNames, err := parseOwners(text)
	if err != nil {
		return true
	}
	return len(bareNames) > 0 || len(people) != 1 || people[0].String() != text
}
