package sbom

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"prodsec/rules/lazyregexp"
)

// Scope names the part of a product that the SBOM is about: its subject without any version, tag or digest.
// It stays the same between builds and between generators. It is empty if there is no subject.
func (s Subject) Scope() string {
	scope := s.scopeOfNames()
	if len(s.Aliases) == 0 {
		return scope
	}

	// A name such as image.tar says less than the image's tag or its attestation.
	isGeneric := slices.Contains(commonFolders, scope) && !s.isNamed(scope)
	if scope != "" && !isGeneric {
		return scope
	}
	alias := Subject{Names: s.Aliases[:1], Version: "latest"}
	return cmp.Or(alias.scopeOfNames(), scope)
}

func (s Subject) scopeOfNames() string {
	var (
		plain    []string // the scopes of the plain names
		packaged string   // the scope of the first package URL
	)
	for _, name := range s.Names {
		if isPURL(name) {
			packaged = cmp.Or(packaged, packageScope(name, s.Version))
		} else if scope := nameScope(name, s.Version); scope != "" {
			plain = append(plain, scope)
		}
	}
	if len(plain) == 0 {
		return printable(packaged)
	}

	// SPDX gives the document's title before its package's name, which is the better of the two.
	name, last := plain[0], plain[len(plain)-1]
	if isPURL(s.Names[0]) || strings.Contains(name, last) {
		name = last
	}
	// A package URL often has the registry or the group that the name leaves out.
	if strings.HasSuffix(packaged, "/"+name) {
		name = packaged
	}
	return printable(name)
}

func packageScope(purl, version string) string {
	p, err := packageurl.FromString(escapeNPMScope(purl))
	if err != nil {
		return ""
	}
	name := fullName(p)
	if p.Type == "oci" || p.Type == "docker" {
		name = imageName(p)
	}
	return nameScope(name, cmp.Or(p.Version, version))
}

// imageName returns an image's repository. Only some generators include the name in repository_url.
func imageName(p packageurl.PackageURL) string {
	name := fullName(p)
	address := p.Qualifiers.Map()["repository_url"]
	repository := strings.Trim(urlScheme.ReplaceAllString(address, ""), "/")
	switch {
	case repository == "" || strings.HasPrefix(name, repository+"/"):
		return name
	case strings.HasSuffix("/"+repository, "/"+name):
		return repository
	}
	return repository + "/" + name
}

const uuidPattern = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var (
	urlScheme = lazyregexp.New(`^([a-z+-]+://|` +
		`(docker|docker-daemon|docker-archive|oci-archive|oci-dir|dir|file):(\D))`)
	dockerHub = lazyregexp.New(`^((index\.|registry-1\.)?docker\.io/(library/)?|library/)`)
	// trivySuffix is what Trivy adds to an image's name: " (alpine 3.19.1)".
	trivySuffix = lazyregexp.New(` \(.*\)$`)
	// buildID is a digest, a UUID or a time.
	buildID = lazyregexp.New(`[-_@ ]?(sha(256|512)[:_-][0-9a-f]{6,}|(urn:uuid:)?` + uuidPattern +
		`|20\d\d-?[01]\d-?[0-3]\d([t_-]?\d\d:?\d\d(:?\d\d)?(\.\d+)?z?)?\b)`)
	// tag follows a colon in the last part of an image's name. In Maven's group:name:version it begins with a digit.
	tag      = lazyregexp.New(`^([^:]*|.*/[^/:]*):[^/:]*$|^([^/]*):v?\d[^/:]*$`)
	revision = lazyregexp.New(`([^/])@[^/]*$`)
	archive  = lazyregexp.New(`\.(tar(\.(gz|xz|bz2|zst))?|tgz|zip|[jwe]ar|whl|oci|sif)$`)
	// versionInName is a dotted version with its usual suffixes, or a commit.
	versionInName = lazyregexp.New(`[-_ ](v?\d+(\.\d+)+` +
		`([-.+~]?(alpha|beta|rc|pre|dev|post|snapshot|final|release|redhat|build)` +
		`|[-.+]g?[0-9a-f]{7,40}|[-.+]?\d+|[-.]?[abr]\d+)*` +
		`|[0-9a-f]{7,40})($|[-_ ])`)
	// generatedName is a random name, or one that a tool gives to everything.
	generatedName = lazyregexp.New(`^(\.*|[0-9a-f]{12,}|\d+|sbom([-_]spdx)?|bom|unknown|noassertion|` +
		`root(-component)?|tmp|temp|tmp[._-]?[0-9a-z_]{6,}|.*[^0-9.]\d{6,})$`)
	commonFolders = []string{"app", "bin", "build", "dist", "image", "out", "rootfs", "src", "target"}
)

// nameScope removes what changes with each build from the name of an image, a project, a file or a folder.
func nameScope(name, version string) string {
	name = strings.ToLower(strings.TrimSpace(strings.ReplaceAll(name, `\`, "/")))
	name = urlScheme.ReplaceAllString(name, "$3")
	name = trivySuffix.ReplaceAllString(name, "")
	name = buildID.ReplaceAllString(name, "")
	name = revision.ReplaceAllString(name, "$1")

	hasDriveLetter := strings.Index(name, ":/") == 1
	if strings.HasPrefix(name, "/") || hasDriveLetter {
		name = folderScope(name)
	}

	// If a tag or the version field gives the version, a number in the name is part of the name.
	untagged := tag.ReplaceAllString(name, "$1$2")
	hasVersionField := version != "" && !strings.HasPrefix(strings.ToLower(version), "sha")
	versionIsSeparate := untagged != name || hasVersionField

	name = strings.TrimSuffix(path.Clean(untagged), ".git")
	if archive.MatchString(name) {
		name = archive.ReplaceAllString(path.Base(name), "")
		versionIsSeparate = false
	}
	name = withoutVersionSuffix(name, version)
	if !versionIsSeparate {
		name = withoutVersion(name)
	}

	name = strings.Trim(dockerHub.ReplaceAllString(name, ""), "-_ /")
	if !strings.Contains(name, "/") && generatedName.MatchString(name) {
		return ""
	}
	return name
}

// withoutVersionSuffix removes the given version from the end of name, if it is a dotted version.
func withoutVersionSuffix(name, version string) string {
	if !strings.Contains(version, ".") {
		return name
	}
	for _, separator := range []string{"-", "_", " ", "-v", "_v", " v"} {
		name = strings.TrimSuffix(name, separator+strings.ToLower(version))
	}
	return name
}

// withoutVersion removes the first part of name that looks like a version or a commit.
func withoutVersion(name string) string {
	at := versionInName.FindStringSubmatchIndex(name)
	if at == nil {
		return name
	}
	separator, start, end := at[0], at[2], at[3]
	if !strings.ContainsAny(name[start:end], "0123456789") {
		return name
	}
	return name[:separator] + name[end:]
}

// folderScope keeps the end of an absolute path, since its start is the build machine's.
// A last part such as "dist" needs the one before it to tell two projects apart.
func folderScope(absolute string) string {
	parts := strings.Split(path.Clean(absolute), "/")[1:]
	var kept []string
	for _, part := range slices.Backward(parts) {
		if generatedName.MatchString(part) {
			break
		}
		kept = slices.Insert(kept, 0, part)
		if !slices.Contains(commonFolders, part) {
			break
		}
	}
	return strings.Join(kept, "/")
}
