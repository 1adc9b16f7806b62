package sbom

import (
	"path"
	"slices"
	"strings"

	"prodsec/rules"
)

// A targetPart is the part of a product that one SBOM describes.
type targetPart struct {
	product Target
	subject Subject
}

func (t targetPart) statementsCovering(p rules.Package, statements []Statement) []Statement {
	return slices.DeleteFunc(slices.Clone(statements), func(s Statement) bool { return !t.covers(s, p) })
}

// covers reports whether a statement applies to the package p in this part of the product.
func (t targetPart) covers(s Statement, p rules.Package) bool {
	isPackage := func(name string) bool { return t.isPackage(name, p) }
	if len(s.Product) == 0 || t.isProduct(s.Product, s.Versions) {
		return len(s.Parts) == 0 || slices.ContainsFunc(s.Parts, isPackage) || slices.ContainsFunc(s.Parts, t.isSubject)
	}

	// The statement is about another product, which may be the package itself. A supplier's statement about
	// its own package applies wherever the package is used. A statement about its dependencies does not.
	isVersion := func(version string) bool { return isVersionOf(version, p) }
	atVersion := len(s.Versions) == 0 || slices.ContainsFunc(s.Versions, isVersion)
	return len(s.Parts) == 0 && atVersion && slices.ContainsFunc(s.Product, isPackage)
}

// isProduct compares only digests if both sides have one, since names and tags move between images.
func (t targetPart) isProduct(names, versions []string) bool {
	meant := digestsIn(slices.Concat(names, versions)...)
	own := t.subject.digests()
	if len(meant) > 0 && len(own) > 0 {
		return rules.ShareAnID(meant, own)
	}
	if len(versions) == 0 {
		return len(meant) == 0 && slices.ContainsFunc(names, t.isNamed)
	}
	return slices.ContainsFunc(names, t.isNamed) && slices.ContainsFunc(versions, t.hasVersion)
}

// isSubject reports whether a reference into the SBOM means the product itself.
func (t targetPart) isSubject(ref string) bool {
	if slices.Contains(t.subject.Names, ref) {
		return true
	}
	return isImage(ref) && t.isProduct([]string{ref}, versionsIn(ref))
}

func isImage(name string) bool {
	return strings.HasPrefix(name, "pkg:oci/") || strings.HasPrefix(name, "pkg:docker/")
}

func (t targetPart) isNamed(name string) bool {
	if isImage(name) {
		if same, known := t.isRepository(name); known {
			return same
		}
	}
	if t.subject.isNamed(name) || slices.Contains(t.subject.Aliases, name) {
		return true
	}
	return t.product.isNamed(plainName(name))
}

// isNamed reports whether name is the product's name, with or without its version, or the end of its repository's URL.
func (t Target) isNamed(name string) bool {
	asked := slug(name)
	if asked == slug(t.Name) || asked == slug(t.Name+" "+t.Version) {
		return true
	}

	repository := strings.ToLower(t.RepositoryURL)
	repository = strings.TrimSuffix(repository, "/")
	repository = strings.TrimSuffix(repository, ".git")
	return strings.Contains(name, "/") && strings.HasSuffix(repository, "/"+strings.ToLower(name))
}

func slug(name string) string { return strings.ReplaceAll(rules.Fold(name), " ", "-") }

// isRepository compares an image's package URL with the subject's names. Either may leave out the registry.
// known is false if the subject has no image of that name.
func (t targetPart) isRepository(purl string) (same, known bool) {
	meant := packageScope(purl, "latest")
	if meant == "" {
		return false, false
	}

	var matchesShortName, inOtherRepository bool
	for _, name := range slices.Concat(t.subject.Names, t.subject.Aliases) {
		own := repositoryOf(name)
		if path.Base(own) != path.Base(meant) {
			continue
		}
		switch {
		case strings.HasSuffix("/"+own, "/"+meant):
			return true, true
		case strings.HasSuffix("/"+meant, "/"+own):
			matchesShortName = true
		default:
			inOtherRepository = true
		}
	}

	if inOtherRepository {
		return false, true
	}
	return matchesShortName, matchesShortName
}

// repositoryOf returns an image's name without its tag or digest.
func repositoryOf(name string) string {
	if isImage(name) {
		return packageScope(name, "latest")
	}
	return nameScope(name, "latest")
}

func (t targetPart) hasVersion(version string) bool {
	known := []string{t.product.Version, t.subject.Version}
	for _, name := range slices.Concat(t.subject.Names, t.subject.Aliases) {
		if isImage(name) {
			known = append(known, versionsIn(name)...)
		} else if !isPURL(name) {
			known = append(known, tagOf(name))
		}
	}
	return slices.ContainsFunc(known, func(own string) bool { return isSameVersion(version, own) })
}

// tagOf returns the tag in an image's name, or "".
func tagOf(name string) string {
	name = trivySuffix.ReplaceAllString(name, "")
	image, _, _ := strings.Cut(name, "@")
	_, imageTag, _ := strings.Cut(path.Base(image), ":")
	return imageTag
}

func isSameVersion(a, b string) bool { return a != "" && plainVersion(a) == plainVersion(b) }

// isVersionOf reports whether version is p's. It ignores an epoch that only one side has.
func isVersionOf(version string, p rules.Package) bool {
	own := p.Version
	oneHasEpoch := strings.Contains(version, ":") != strings.Contains(own, ":")
	if oneHasEpoch && IsDistro(p.Ecosystem) {
		version, own = withoutEpoch(version), withoutEpoch(own)
	}
	return isSameVersion(version, own)
}

// isPackage reports whether a package URL or a reference means p. A URL with no version means every version.
func (t targetPart) isPackage(name string, p rules.Package) bool {
	if purl, ok := t.subject.Refs[name]; ok {
		name = purl
	}

	c := NewComponent(name, "", "")
	if c.Gap == NoPURL || !strings.EqualFold(c.Name, p.Name) {
		return false
	}
	if c.Version != "" && !isVersionOf(c.Version, p) {
		return false
	}
	return c.Ecosystem == p.Ecosystem || isOfDistro(name, p.Ecosystem)
}

// isOfDistro reports whether a package URL that gives no release is of the ecosystem's distribution.
func isOfDistro(purl, ecosystem string) bool {
	p, _ := parsePURL(purl)
	named := releaseIn(p.Namespace, p.Qualifiers.Map())
	sameDistro := named.id == "" || feedsByID[named.id] == Feed(ecosystem)
	samePackaging := IsDistro(ecosystem) && packagings[p.Type] == packagingOf(ecosystem)
	return named.version == "" && sameDistro && samePackaging
}
