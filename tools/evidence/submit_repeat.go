package evidence

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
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
	if last.File.SHA256 == u.File.SHA256 {
		return last, true, nil
	}
	if read == nil {
		return rules.Evidence{}, false, nil
	}
	isSame, err := c.IsSameSBOM(last.File.ID, *read)
	if err != nil {
		return rules.Evidence{}, false, err
	}
	return last, isSame, nil
}

// lastFileLike returns the last file that was submitted with item's type and scope.
// It finds none if a link or a text has come after that.
func lastFileLike(a *rules.Assessment, item rules.Evidence) (rules.Evidence, bool) {
	if a == nil || a.Status == rules.StatusCancelled {
		return rules.Evidence{}, false
	}
	for _, other := range slices.Backward(a.Evidence) {
		if other.Type == item.Type && other.Scope == item.Scope {
			return other, item.IsFileLike(other)
		}
	}
	return rules.Evidence{}, false
}

// standsFor reports whether last can stand for an upload of the same content.
func standsFor(c *tools.Context, last rules.Evidence, u upload) bool {
	if last.Erased || !last.ValidUntil.Equal(u.ValidUntil) {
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
