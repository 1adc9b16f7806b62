package sbom

import (
	"bytes"
	"errors"
	"strings"
)

var errOpenText = errors.New("is damaged or cut short: a <text> is never closed")

// isTagValue reports whether some line begins with the tag that gives SPDX's version.
func isTagValue(text []byte) bool {
	before, _, found := bytes.Cut(text, []byte("SPDXVersion:"))
	if !found {
		return false
	}
	before = bytes.TrimRight(before, " \t")
	return len(before) == 0 || bytes.HasSuffix(before, []byte("\n")) || bytes.HasSuffix(before, []byte("\r"))
}

// eachTag calls visit with each tag of an SPDX tag-value document, and the start of its value.
func eachTag(text []byte, visit func(tag, value []byte) error) error {
	lines := budget{maxTokens, errTooManyTokens}
	for {
		if err := lines.spend(1); err != nil {
			return err
		}
		text = bytes.TrimLeft(text, " \t\r\n")
		if len(text) == 0 {
			return nil
		}

		end := bytes.IndexAny(text, "\r\n")
		if end < 0 {
			end = len(text)
		}
		line, rest := text[:end], text[end:]
		tag, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)

		// A <text> value may span lines, unless it is in a comment.
		if bytes.HasPrefix(value, []byte("<text>")) && line[0] != '#' {
			_, opened, _ := bytes.Cut(text, []byte("<text>"))
			var closed bool
			value, rest, closed = bytes.Cut(opened, []byte("</text>"))
			if !closed {
				return errOpenText
			}
		}

		if err := visit(tag, truncate(value)); err != nil {
			return err
		}
		text = rest
	}
}

// decodeTagValue fills f as decoding JSON would. It reads only the packages if f asks for them, and otherwise the rest.
func decodeTagValue(text []byte, f *spdx) error {
	if f.Packages.visit != nil {
		return eachTaggedPackage(text, f.Packages.visit)
	}
	return eachTag(text, func(tag, value []byte) error {
		switch string(tag) {
		case "SPDXVersion":
			f.SPDXVersion = string(value)
		case "DocumentName":
			f.Name = string(value)
		case "Creator":
			return f.Creation.Creators.visit(string(value))
		case "Relationship":
			if parts := strings.Fields(string(value)); len(parts) == 3 {
				return f.Relationships.visit(spdxRelationship{Element: parts[0], Type: parts[1], Related: parts[2]})
			}
		}
		return nil
	})
}

func eachTaggedPackage(text []byte, visit func(spdxPackage) error) error {
	var (
		current *spdxPackage
		memory  budget
	)
	finish := func() error {
		if current == nil {
			return nil
		}
		return visit(*current)
	}

	err := eachTag(text, func(tag, value []byte) error {
		if string(tag) == "PackageName" {
			if err := finish(); err != nil {
				return err
			}
			current = &spdxPackage{Name: string(value)}
			memory = budget{maxItem, errItemTooLarge}
			return nil
		}
		if current == nil {
			return nil
		}

		appended := current.setTag(tag, value)
		if appended {
			return memory.spend(len(value) + elementCost)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return finish()
}

// setTag stores a tag's value, and reports whether it was appended to one of the package's lists.
func (p *spdxPackage) setTag(tag, value []byte) bool {
	switch string(tag) {
	case "SPDXID":
		if p.ID == "" { // a later id belongs to a file
			p.ID = string(value)
		}
	case "PackageVersion":
		p.Version = string(value)
	case "PrimaryPackagePurpose":
		p.Purpose = string(value)
	case "PackageSourceInfo":
		p.Source = string(value)
	case "PackageAttributionText":
		p.Attributions = append(p.Attributions, string(value))
		return true
	case "PackageChecksum":
		algorithm, sum, _ := strings.Cut(string(value), ":")
		p.Checksums = append(p.Checksums, spdxChecksum{Algorithm: algorithm, Value: sum})
		return true
	case "ExternalRef":
		if parts := strings.Fields(string(value)); len(parts) >= 3 {
			ref := spdxReference{Type: strings.Clone(parts[1]), Locator: strings.Join(parts[2:], " ")}
			p.Refs = append(p.Refs, ref)
			return true
		}
	}
	return false
}
