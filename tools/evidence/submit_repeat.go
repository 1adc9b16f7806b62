package evidence

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// takesEffect reports whether item is accepted with no review: it is a trusted SBOM of an accepted scope, and
// does not say much less than the last one. Other evidence always waits, because only a person can tell whether it
// is good. read is nil unless item is an SBOM file.
func takesEffect(c *tools.Context, f rules.Facts, item rules.Evidence, read *sbom.Document) (bool, error) {
	if read == nil || !c.IsTrusted(f.Product) {
		return false, nil
	}
	accepted, err := c.AcceptedComponents(f, item.Scope)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return !sbom.SaysLess(read.Components, accepted), nil
}

// findRepeated returns the submission that an upload only repeats, so that nothing is to be changed.
// read is nil unless the upload is an SBOM.
func findRepeated(c *tools.Context, f rules.Facts, u upload, read *sbom.Document) (rules.Evidence, bool, error) {
	last, found := lastFileLike(f.Assessment, u.Evidence)
	if !found || !standsFor(c, last, u) {
		return rules.Evidence{}, false, nil
	}
	isSame, err := hasSameContent(c, last, u.Evidence, read)
	if err != nil {
		return rules.Evidence{}, false, err
	}
	return last, isSame, nil
}

func hasSameContent(c *tools.Context, last, item rules.Evidence, read *sbom.Document) (bool, error) {
	if last.File.SHA256 == item.File.SHA256 {
		return true, nil
	}
	if read == nil {
		return false, nil
	}
	return c.IsSameSBOM(last.File.ID, *read)
}

// isUnnamed reports whether item is an SBOM that may be of another build than the live version's.
// One that only repeats the version's accepted SBOM is not, so it can renew that.
func isUnnamed(e *edit.Edit, item rules.Evidence, read *sbom.Document) (bool, error) {
	if !e.IsUnnamed || read == nil {
		return false, nil
	}
	last, found := lastFileLike(e.Assessment, item)
	if !found || last.Unnamed || last.Erased || last.Review != rules.ReviewAccepted {
		return true, nil
	}
	isSame, err := hasSameContent(e.Context, last, item, read)
	return !isSame, err
}

// lastFileLike returns the last file that was submitted with item's type and scope.
// It finds none if a link or a text has come after that.
func lastFileLike(a *rules.Assessment, item rules.Evidence) (rules.Evidence, bool) {
	if a == nil || a.Status == rules.StatusCancelled {
		return rules.Evidence{}, false
	}
	for _, other := range slices.Backward(a.Evidence) {
		if other.Type == item.Type && other.Scope == item.Scope && other.Review != rules.ReviewRetracted {
			return other, item.IsFileLike(other)
		}
	}
	return rules.Evidence{}, false
}

// standsFor reports whether last can stand for an upload of the same content.
func standsFor(c *tools.Context, last rules.Evidence, u upload) bool {
	if last.Erased || last.Unnamed && !u.Unnamed || !last.ValidUntil.Equal(u.ValidUntil) {
		return false
	}
	// A person may ask for a second look at what has been decided. A pipeline would ask with every build.
	isPipeline := c.Caller.Pipeline != ""
	switch last.Review {
	case rules.ReviewPending:
		return !u.takesEffect && !c.Policy.Expired(last, c.Now)
	case rules.ReviewAccepted:
		return (isPipeline || last.Type == rules.SBOMType) && !isDueForRenewal(c, last)
	default:
		return isPipeline
	}
}

// isDueForRenewal reports whether half of the time for which evidence is valid has passed.
// The same content then counts as new, so that evidence which is uploaded regularly never lapses.
func isDueForRenewal(c *tools.Context, item rules.Evidence) bool {
	expiry := c.Policy.Expiry(item)
	if expiry.IsZero() {
		return false
	}
	halfway := item.DatedAt.Add(expiry.Sub(item.DatedAt) / 2)
	return !c.Now.Before(halfway)
}
