package catalog

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"

	"prodsec/tools/sheet/bounded"
)

// readXML reads an OSCAL catalog into the form that it has in JSON.
func (f *File) readXML(text string) error {
	x := bounded.NewXML(strings.NewReader(text), maxValues/2)
	var (
		root    string
		catalog oscalCatalog
	)
	err := x.Content(nil, func(e xml.StartElement) error {
		root = e.Name.Local
		if root != "catalog" {
			return nil
		}
		return catalog.read(x)
	})
	if _, tooLarge := errors.AsType[bounded.LimitError](err); tooLarge {
		return err
	}
	if err != nil {
		return fmt.Errorf("line %d is not valid XML: %.200s", x.Line(), err.Error())
	}

	switch root {
	case "catalog":
		return f.readOSCAL(catalog)
	case "profile":
		return errProfile
	}
	return fmt.Errorf("the XML must be an OSCAL catalog, and this is a %.60q", root)
}

func (c *oscalCatalog) read(x *bounded.XML) error {
	readTitle := func(xml.StartElement) error { return readMarkup(x, &c.Metadata.Title) }
	return x.Content(nil, func(e xml.StartElement) error {
		if e.Name.Local == "metadata" {
			return x.Each("title", readTitle)
		}
		return c.readChild(x, e)
	})
}

// readNode adds the element that has just begun to siblings.
func readNode(x *bounded.XML, e xml.StartElement, siblings *[]oscalNode) error {
	n := oscalNode{ID: bounded.Attr(e, "id"), Name: bounded.Attr(e, "name")}
	var prose strings.Builder
	err := x.Content(nil, func(e xml.StartElement) error {
		if _, isProse := markdown[e.Name.Local]; isProse {
			return writeElement(x, e, &prose)
		}
		return n.readChild(x, e)
	})
	if err != nil {
		return err
	}

	n.Prose = prose.String()
	*siblings = append(*siblings, n)
	return nil
}

func (n *oscalNode) readChild(x *bounded.XML, e xml.StartElement) error {
	switch e.Name.Local {
	case "title":
		return readMarkup(x, &n.Title)
	case "prop":
		n.Props = append(n.Props, oscalProp{
			Name:  bounded.Attr(e, "name"),
			Value: bounded.Attr(e, "value"),
			Class: bounded.Attr(e, "class"),
		})
	case "param":
		param := oscalParam{ID: bounded.Attr(e, "id")}
		if err := param.read(x); err != nil {
			return err
		}
		n.Params = append(n.Params, param)
	case "part":
		return readNode(x, e, &n.Parts)
	case "group":
		return readNode(x, e, &n.Groups)
	case "control":
		return readNode(x, e, &n.Controls)
	}
	return nil
}

func (p *oscalParam) read(x *bounded.XML) error {
	addChoice := func(xml.StartElement) error { return appendMarkup(x, &p.Select.Choice) }
	return x.Content(nil, func(e xml.StartElement) error {
		switch e.Name.Local {
		case "label":
			return readMarkup(x, &p.Label)
		case "value":
			return appendMarkup(x, &p.Values)
		case "select":
			return x.Each("choice", addChoice)
		}
		return nil
	})
}
