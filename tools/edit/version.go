package edit

import (
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// ForUpload begins an edit of the version that an upload names, if the caller may contribute to the product.
// A pipeline starts a new version by naming it. A person is refused instead, since that may be a typing error.
func ForUpload(c *tools.Context, ref, version string) (*Edit, error) {
	if c.Caller.Pipeline == "" {
		f, err := c.LoadLive(tools.Contribute, ref, version)
		if err != nil {
			return nil, err
		}
		return New(c, f), nil
	}
	if err := makeRoomForBuild(c, ref, version); err != nil {
		return nil, err
	}
	f, err := c.Load(tools.Contribute, "product_id", ref)
	if err != nil {
		return nil, err
	}
	e, err := ForVersion(c, f, version)
	if err != nil {
		return nil, err
	}
	if e.Assessment.IsLive() {
		e.IsUnnamed = tools.OneLine(version) == "" && !strings.EqualFold(ref, e.Assessment.ID)
	}
	return e, nil
}

// ForVersion begins an edit of a version of f's product. An empty name means f's own, and a name that the product
// never had starts a new version. It refuses a version that is not in use; see [tools.CheckInUse].
func ForVersion(c *tools.Context, f rules.Facts, version string) (*Edit, error) {
	named, found, err := c.LoadVersion(f, version)
	if err != nil {
		return nil, err
	}
	if !found {
		return startVersion(c, f.Product.ID, tools.OneLine(version))
	}
	if err := tools.CheckInUse(named); err != nil {
		return nil, err
	}
	return New(c, named), nil
}

// startVersion moves a product to a new version, with the current one's answers.
func startVersion(c *tools.Context, productID, name string) (*Edit, error) {
	if err := tools.CheckText("version", name, tools.MaxLine); err != nil {
		return nil, err
	}
	if rules.Fold(name) == tools.PreviousVersion {
		return nil, tools.Refuse(tools.NotFound, "The product has no previous version.").On("version")
	}
	current, err := c.Product(productID)
	if err != nil {
		return nil, err
	}

	product := current.Product
	product.Version = name
	version := rules.Version{Name: name, Answers: current.Version.Answers, CreatedAt: c.Now}
	event := VersionChanged{From: current.Version.Name, To: name}
	isOpen := current.Assessment != nil && current.Assessment.Status.Open()
	isUnnamed := current.Version.Name == "" && (isOpen || current.Assessment == nil)
	switch {
	case isUnnamed: // the first name that a pipeline gives is the name of what is being assessed
		version.CreatedAt = current.Version.CreatedAt
		if err := c.NameVersion(productID, version); err != nil {
			return nil, err
		}
	case isOpen:
		event.LeftOpen = current.Assessment.ID
	}
	if err := c.SaveProduct(product, version, product.Owners); err != nil {
		return nil, err
	}

	started, err := c.Product(productID)
	if err != nil {
		return nil, err
	}
	e := New(c, started)
	if err := e.Record(event, ""); err != nil {
		return nil, err
	}
	return e, nil
}

// EnsureTakes is [Edit.EnsureOpen] for a piece of evidence. A live version still takes an SBOM or a VEX file.
func (e *Edit) EnsureTakes(item rules.Evidence) error {
	if item.IsWatched() && e.Assessment.IsLive() {
		return nil
	}
	return e.EnsureOpen()
}

// VersionChanged is the event of a product that moves to another version.
type VersionChanged struct {
	From string `json:"from"`
	To   string `json:"to"`
	// LeftOpen is the id of the old version's assessment, if that is still open.
	LeftOpen string `json:"left_open,omitempty"`
}

// Describe implements [tools.Event].
func (e VersionChanged) Describe(t tools.Tense) store.Event {
	summary := t.Verb("moved", "move") + " to version " + e.To
	if e.LeftOpen != "" {
		summary += ", leaving " + e.LeftOpen + " open for " + e.From
	}
	return store.Event{Action: "version_changed", Kind: store.EventVersion, Summary: summary}
}

// endEarlierVersions ends the live versions that the new sign-off succeeds. If the product keeps its versions,
// that is only an earlier sign-off of the same version.
func (e *Edit) endEarlierVersions() error {
	c := e.Context
	live, err := c.LiveVersions(e.Product.ID)
	if err != nil {
		return err
	}
	for _, earlier := range live {
		if earlier.Assessment.ID == e.Assessment.ID {
			break
		}
		if e.Product.KeepsVersions && earlier.Version.Name != e.Version.Name {
			continue
		}
		if err := c.EndVersion(earlier.Assessment.ID, e.Assessment.ID, c.Now); err != nil {
			return err
		}
	}
	return nil
}
