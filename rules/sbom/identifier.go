package sbom

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"prodsec/rules"
)

// PackageURLs are the package URLs that an SBOM gives its components, without their qualifiers.
// Scanners differ in the qualifiers that they add, and a URL with none matches them all.
type PackageURLs map[packageInFile][]string

// A packageInFile has no ecosystem if it is a distribution's, since its release may be given elsewhere in the file.
type packageInFile rules.Package

func inFile(p rules.Package, isOfDistro bool) packageInFile {
	if isOfDistro {
		p.Ecosystem = ""
	}
	return packageInFile(p)
}

// Of returns the URLs of a package that [Read] found in the same file.
func (urls PackageURLs) Of(p rules.Package) []string { return urls[inFile(p, IsDistro(p.Ecosystem))] }

func (urls PackageURLs) add(e entry) {
	p, ok := parsePURL(e.PURL)
	if !ok {
		return
	}
	c, d := e.component()
	p.Qualifiers = nil
	p.Version = cmp.Or(p.Version, c.Version) // a URL with no version would match every version

	key := inFile(c.Package, d.packaging != "" || IsDistro(c.Ecosystem))
	if url := p.ToString(); !slices.Contains(urls[key], url) {
		urls[key] = append(urls[key], url)
	}
}

// ReadPackageURLs reads a file that [Read] accepts.
func ReadPackageURLs(content []byte) (PackageURLs, error) {
	urls := PackageURLs{}
	limits := newListLimits()
	err := eachDocument(content, func(raw *rawDocument) error {
		b := builder{listLimits: &limits, urls: urls}
		err := b.read(raw)
		if errors.Is(err, ErrIsVEX) || errors.Is(err, errNoComponent) {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return urls, nil
}

// Identifiers returns the package URLs by which scanners know the subject. There is at least one.
// The product's name and version stand in for what the SBOM leaves out.
func (s Subject) Identifiers(product, version string) []string {
	version = cmp.Or(s.Version, version)
	var ids []string
	add := func(p packageurl.PackageURL) {
		if id := p.ToString(); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}

	for _, name := range s.Names {
		if p, ok := parsePURL(name); ok {
			p.Qualifiers = nil
			p.Version = cmp.Or(p.Version, version)
			add(p)
		}
	}
	if scope := s.Scope(); scope != "" {
		for _, digest := range s.digests() {
			add(packageurl.PackageURL{Type: packageurl.TypeOCI, Name: path.Base(scope), Version: digest})
		}
	}

	// This is how Grype names anything but an image.
	folder, name := path.Split(strings.ToLower(cmp.Or(s.plainName(), product)))
	add(packageurl.PackageURL{
		Type:      packageurl.TypeGeneric,
		Namespace: strings.Trim(folder, "/"),
		Name:      name,
		Version:   version,
	})
	return ids
}

// plainName returns the subject's first name that is not a package URL, or "".
func (s Subject) plainName() string {
	for _, name := range s.Names {
		if name = strings.Trim(name, "/. "); name != "" && !isPURL(name) {
			return name
		}
	}
	return ""
}
