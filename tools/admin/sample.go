package admin

import (
	"prodsec/config"
	"prodsec/store"
	"prodsec/tools"
)

// SampleLoaded is the result of load_sample.
type SampleLoaded struct {
	Products int `json:"products"`
}

var loadSample = tools.Define(tools.Tool[struct{}, SampleLoaded]{
	Name:        "load_sample",
	Description: "Fill an empty database with fictional products.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         addSample,
})

func addSample(c *tools.Context, _ struct{}) (SampleLoaded, error) {
	if err := checkEmpty(c); err != nil {
		return SampleLoaded{}, err
	}
	if err := c.AddSampleFeed(config.SampleAdvisories()); err != nil {
		return SampleLoaded{}, err
	}
	products := config.Sample(c.Now)
	for _, f := range products {
		if err := addSampleProduct(c, f); err != nil {
			return SampleLoaded{}, err
		}
	}
	if err := addSampleLibrary(c); err != nil {
		return SampleLoaded{}, err
	}
	return SampleLoaded{Products: len(products)}, nil
}

func checkEmpty(c *tools.Context) error {
	products, err := c.ListingsWithRetired()
	if err != nil {
		return err
	}
	controls, err := c.Controls()
	if err != nil {
		return err
	}
	guides, err := c.DocumentsOn(store.Guides)
	if err != nil {
		return err
	}
	if len(products) > 0 || len(controls) > 0 || len(guides) > 0 {
		return tools.Refuse(tools.Conflict,
			"The database already holds products, controls or guides, and sample data is never mixed with real data.")
	}
	return nil
}

func addSampleLibrary(c *tools.Context) error {
	for _, control := range config.SampleControls() {
		if err := c.SaveControls(control); err != nil {
			return err
		}
	}
	for name, text := range config.SampleGuides {
		file, err := c.KeepFile(name, text)
		if err != nil {
			return err
		}
		if _, err := c.AddGuide(file); err != nil {
			return err
		}
	}
	return nil
}
