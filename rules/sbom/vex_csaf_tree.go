package sbom

import (
	"cmp"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
)

type csafTree struct {
	Branches      []csafBranch  `json:"branches"`
	Products      []csafProduct `json:"full_product_names"`
	Relationships []struct {
		Product csafProduct `json:"full_product_name"`
		Part    string      `json:"product_reference"`
		Whole   string      `json:"relates_to_product_reference"`
	} `json:"relationships"`
	// Paths are what version 2.1 has for relationships.
	Paths []struct {
		Product csafProduct `json:"full_product_name"`
		Part    string      `json:"beginning_product_reference"`
		Wholes  []struct {
			ID string `json:"next_product_reference"`
		} `json:"subpaths"`
	} `json:"product_paths"`
	Groups []struct {
		ID       string   `json:"group_id"`
		Products []string `json:"product_ids"`
	} `json:"product_groups"`
}

type csafBranch struct {
	Category string       `json:"category"`
	Name     string       `json:"name"`
	Product  csafProduct  `json:"product"`
	Branches []csafBranch `json:"branches"`
}

type csafProduct struct {
	ID     string `json:"product_id"`
	Name   string `json:"name"`
	Helper struct {
		CPE   string   `json:"cpe"`
		PURL  string   `json:"purl"`
		PURLs []string `json:"purls"`
	} `json:"product_identification_helper"`
}

// A csafNode is one product of the tree, with what the branches above it say.
type csafNode struct {
	csafProduct
	vendor, name string
	// versions has one empty string, which matches no version, for a range or a patch level.
	versions []string
}

// A csafPart is one product as a part of another.
type csafPart struct{ part, whole string }

// csafProducts is a product tree, by id.
type csafProducts struct {
	nodes  map[string]*csafNode
	parts  map[string]csafPart
	groups map[string][]string
	// steps limits the work, which groups and duplicates can multiply.
	steps budget
}

func (t csafTree) products() *csafProducts {
	p := &csafProducts{
		nodes:  map[string]*csafNode{},
		parts:  map[string]csafPart{},
		groups: map[string][]string{},
		steps:  budget{10 * MaxStatements, errTooManyStatements},
	}

	p.addBranches(t.Branches, csafNode{})
	for _, product := range t.Products {
		p.nodes[product.ID] = &csafNode{csafProduct: product}
	}
	for _, r := range t.Relationships {
		p.parts[r.Product.ID] = csafPart{r.Part, r.Whole}
	}
	for _, path := range t.Paths {
		if len(path.Wholes) > 0 {
			outermost := path.Wholes[len(path.Wholes)-1]
			p.parts[path.Product.ID] = csafPart{path.Part, outermost.ID}
		}
	}
	for _, group := range t.Groups {
		p.groups[group.ID] = group.Products
	}
	return p
}

func (t *csafProducts) addBranches(branches []csafBranch, above csafNode) {
	for _, branch := range branches {
		node := above
		switch branch.Category {
		case "vendor":
			node.vendor = branch.Name
		case "product_family", "product_name":
			node.name = branch.Name
		case "product_version":
			node.versions = []string{branch.Name}
		case "product_version_range", "patch_level", "service_pack":
			node.versions = []string{""}
		}
		if branch.Product.ID != "" {
			leaf := node
			leaf.csafProduct = branch.Product
			t.nodes[leaf.ID] = &leaf
		}
		t.addBranches(branch.Branches, node)
	}
}

func (n *csafNode) purl() string {
	if len(n.Helper.PURLs) > 0 {
		return n.Helper.PURLs[0]
	}
	return n.Helper.PURL
}

// asProduct returns a statement with the names and versions of n.
func (n *csafNode) asProduct() Statement {
	purl := n.purl()
	if versions := versionsIn(purl); len(versions) > 0 {
		return Statement{Product: []string{purl}, Versions: versions}
	}

	hasName := purl != "" || n.name != ""
	if len(n.versions) > 0 && hasName {
		names := nonEmpty(purl, n.name)
		if n.vendor != "" && n.name != "" {
			names = append(names, n.vendor+" "+n.name)
		}
		return Statement{Product: names, Versions: n.versions}
	}

	// With no branch for the version, the full name may contain one. So the branch's shorter name is not used.
	withoutVendor := strings.TrimPrefix(n.Name, n.vendor+" ")
	return Statement{Product: slices.Compact(nonEmpty(purl, n.Name, withoutVendor))}
}

// statementOn returns a statement with the product and parts that an id refers to. Both are empty if the id refers
// to nothing that can be matched. byDistro is set if a distribution speaks about its own package.
func (t *csafProducts) statementOn(id string, outcome rules.Outcome) (s Statement, byDistro bool) {
	related, isPart := t.parts[id]
	if !isPart {
		if node := t.nodes[id]; node != nil {
			return node.asProduct(), false
		}
		return Statement{}, false
	}

	// A package in an image in a product is a part of that image.
	inner, outer := t.parts[related.part], t.parts[related.whole]
	part := t.nodes[cmp.Or(inner.part, related.part)]
	whole := t.nodes[cmp.Or(inner.whole, outer.part, related.whole)]
	if part == nil || whole == nil {
		return Statement{}, false
	}

	purl := part.purl()
	if isImage(purl) && hasDigest(purl) { // it is the same image in any product
		return part.asProduct(), false
	}

	// A fixed build is fixed in all the distribution's products, such as those with extended support.
	release := distroOfCPE(whole.Helper.CPE)
	if release != "" || (outcome == rules.Fixed && distroCPE.MatchString(whole.Helper.CPE)) {
		if inRelease, ok := part.inRelease(release, outcome); ok {
			return Statement{Parts: nonEmpty(inRelease)}, true
		}
	}

	s = whole.asProduct()
	if len(s.Product) == 0 {
		return Statement{}, false
	}
	s.Parts = atVersions(cmp.Or(purl, unknownName), part.branchVersions())
	return s, false
}

// branchVersions returns the version of n's branch, unless the branch is named after the package, as in distributions.
func (n *csafNode) branchVersions() []string {
	if len(n.versions) == 1 && n.versions[0] == n.Name {
		return nil
	}
	return n.versions
}

var (
	distroCPE = lazyregexp.New(`^cpe:(?:/|2\.3:)[ao]:(?:redhat|suse|opensuse):`)
	redHatCPE = lazyregexp.New(`^cpe:(?:/|2\.3:)[ao]:redhat:enterprise_linux:(\d+)`)
	suseCPE   = lazyregexp.New(`^cpe:(?:/|2\.3:)o:suse:(?:sles|sled|sle-module-[\w-]+):(\d+)(?::sp(\d+))?`)
	otherCPE  = lazyregexp.New(`^cpe:(?:/|2\.3:)o:` +
		`(?:suse:(sle?-micro)|(opensuse:(?:leap|leap-micro|tumbleweed))):?([\d.]*)`)
	packageName = lazyregexp.New(`^[\w+.-]+$`)
)

// distroOfCPE returns the main line of a release as a package URL's distro, or "" for any other product.
func distroOfCPE(cpe string) string {
	if found := redHatCPE.FindStringSubmatch(cpe); found != nil {
		return "rhel-" + found[1]
	}
	if found := suseCPE.FindStringSubmatch(cpe); found != nil {
		return "sles-" + found[1] + "." + cmp.Or(found[2], "0")
	}
	if found := otherCPE.FindStringSubmatch(cpe); found != nil {
		id := cmp.Or(found[1], strings.ReplaceAll(found[2], ":", "-"))
		return strings.TrimSuffix(id+"-"+found[3], "-")
	}
	return ""
}

// inRelease returns the URL of an RPM in one release of a distribution, and false if n is no RPM.
// The URL is empty where it would clear more than the publisher meant.
func (n *csafNode) inRelease(release string, outcome rules.Outcome) (purl string, isRPM bool) {
	written := n.purl()
	if written == "" && packageName.MatchString(n.Name) {
		written = "pkg:rpm/" + strings.TrimSuffix(n.Name, ".src")
	}
	p, err := packageurl.FromString(written)
	if err != nil || p.Type != "rpm" {
		return "", false
	}

	// With no version, the statement would apply to every build, or to every stream of a module.
	inModule := p.Qualifiers.Map()["rpmmod"] != "" || strings.Contains(p.Namespace, "/")
	needsVersion := outcome == rules.Fixed || (outcome == rules.NotAffected && inModule)
	if needsVersion && p.Version == "" {
		return "", true
	}

	p.Qualifiers = nil
	if release != "" {
		p.Qualifiers = packageurl.Qualifiers{{Key: "distro", Value: release}}
	}
	return p.ToString(), true
}
