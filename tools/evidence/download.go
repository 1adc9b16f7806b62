package evidence

import (
	"errors"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

var getEvidenceFile = tools.Define(tools.Tool[edit.EvidenceRef, tools.Download]{
	Name:        "get_evidence_file",
	Description: "The content of a piece of evidence, as a file.",
	Class:       tools.Direct,
	Run:         download,
})

func download(c *tools.Context, in edit.EvidenceRef) (tools.Download, error) {
	_, item, err := in.Load(c)
	if err != nil {
		return tools.Download{}, err
	}
	if item.File.ID == "" {
		text := item.URL + item.Text // only one of them is set
		file := rules.File{Name: item.ID + ".txt", Size: len(text)}
		return tools.Download{File: file, Content: []byte(text)}, nil
	}

	content, err := c.FileContent(item.File.ID)
	if errors.Is(err, store.ErrErased) {
		return tools.Download{}, tools.Refuse(tools.NotFound, "An admin has erased the content of %s.", item.ID)
	}
	if err != nil {
		return tools.Download{}, err
	}
	return tools.Download{File: item.File, Content: content}, nil
}
