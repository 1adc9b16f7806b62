package evidence

import (
	"errors"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

var getFile = tools.Define(tools.Tool[edit.EvidenceRef, tools.Download]{
	Name:        "get_evidence_file",
	Description: "The content of a piece of evidence, as a file.",
	Class:       tools.Direct,
	Run:         runGetFile,
})

func runGetFile(c *tools.Context, in edit.EvidenceRef) (tools.Download, error) {
	_, item, err := in.Load(c)
	if err != nil {
		return tools.Download{}, err
	}
	c.Restrict()
	if item.File.ID == "" {
		text := item.URL + item.Text
		return tools.Download{File: rules.File{Name: item.ID + ".txt", Size: len(text)}, Content: []byte(text)}, nil
	}
	content, err := c.FileContent(item.File.ID)
	if errors.Is(err, store.ErrErased) {
		err = tools.Refuse(tools.NotFound, "An admin has erased the content of %s.", item.ID)
	}
	return tools.Download{File: item.File, Content: content}, err
}
