package review

import (
	"errors"
	"strings"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Fit is what an SBOM says that it is about, and whether that suits the product. It is restricted.
type Fit struct {
	// Subject and Version are empty if the SBOM does not give them.
	Subject string `json:"subject,omitempty"`
	Version string `json:"version,omitempty"`
	Misfit
}

// A Misfit says what does not suit the product, with none of the SBOM's words.
type Misfit struct {
	OtherSubject bool `json:"other_subject,omitempty"`
	OtherVersion bool `json:"other_version,omitempty"`
}

// FitOf compares an SBOM's subject with the product. It returns nil for other evidence, a link and an erased file.
func FitOf(c *tools.Context, f rules.Facts, item rules.Evidence) (*Fit, error) {
	if item.Type != rules.SBOMType || item.File.ID == "" || item.Erased {
		return nil, nil
	}
	var (
		file store.SBOMFile
		last acceptedSubject
	)
	err := c.Together(
		store.Into(&file, func() (store.SBOMFile, error) { return c.SBOMFile(item.File.ID) }),
		store.Into(&last, func() (acceptedSubject, error) { return lastAcceptedSubject(c, f, item) }))
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	c.Restrict()
	fit := &Fit{Subject: file.Subject.Scope(), Version: file.Subject.Release()}
	fit.OtherVersion = isOtherVersion(f, file.Subject, last)
	fit.OtherSubject, err = isOtherSubject(c, f, item, file.Subject, last.Subject)
	if err != nil {
		return nil, err
	}
	return fit, nil
}

// An acceptedSubject is that of a scope's last accepted SBOM, with the product's version then. Both may be empty.
type acceptedSubject struct {
	sbom.Subject
	productVersion string
}

func lastAcceptedSubject(c *tools.Context, f rules.Facts, item rules.Evidence) (acceptedSubject, error) {
	last, err := c.LastAccepted(f, item)
	if errors.Is(err, store.ErrNotFound) {
		return acceptedSubject{}, nil
	}
	if err != nil {
		return acceptedSubject{}, err
	}
	file, err := c.SBOMFile(last.FileID)
	if errors.Is(err, store.ErrNotFound) {
		return acceptedSubject{}, nil
	}
	if err != nil {
		return acceptedSubject{}, err
	}
	return acceptedSubject{Subject: file.Subject, productVersion: last.Version}, nil
}

// isOtherSubject allows a name that was accepted before. A part that the sender has named may have any name at first,
// except that of another product.
func isOtherSubject(c *tools.Context, f rules.Facts, item rules.Evidence, subject, last sbom.Subject) (bool, error) {
	switch {
	case subject.MayBeOf(f.Product.Name), subject.ShortName() == last.ShortName():
		return false, nil
	case !item.ScopeGiven:
		return true, nil
	case last.Scope() != "":
		return !subject.MayBeOf(item.Scope), nil
	}

	for _, name := range []string{subject.ShortName(), separators.Replace(subject.ShortName())} {
		other, err := c.Product(name)
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return false, err
		}
		return other.Product.ID != f.Product.ID, nil
	}
	return false, nil
}

var separators = strings.NewReplacer("-", " ", "_", " ")

// isOtherVersion learns from the last accepted SBOM whether a part is numbered as the product is.
func isOtherVersion(f rules.Facts, subject sbom.Subject, last acceptedSubject) bool {
	isSame, isComparable := sbom.CompareReleases(subject.Release(), f.Version.Name)
	if isSame || !isComparable {
		return false
	}
	if wasSame, wasComparable := sbom.CompareReleases(last.Release(), last.productVersion); wasComparable {
		return wasSame
	}
	return subject.IsWholeOf(f.Product.Name)
}

// Warning says in a sentence what does not fit. It returns "" if all does.
func (m Misfit) Warning() string {
	switch {
	case m.OtherSubject && m.OtherVersion:
		return "Its subject and its version do not look like this product's."
	case m.OtherSubject:
		return "Its subject does not look like this product, or a part of it."
	case m.OtherVersion:
		return "It names another version than the one that it was sent for."
	default:
		return ""
	}
}

// Warning is [Misfit.Warning] with what the SBOM says. A nil fit has none.
func (f *Fit) Warning() string {
	if f == nil || f.Misfit == (Misfit{}) {
		return ""
	}
	return f.Misfit.Warning() + " " + f.description()
}

func (f *Fit) description() string {
	if f.Subject == "" && f.Version == "" {
		return "It does not say what it describes."
	}
	return "It describes " + card.Sentences(card.Clip(f.Subject, 100), card.Clip(f.Version, 40)) + "."
}
