package documents

import (
	"prodsec/rules/document"
	"prodsec/tools"
	"prodsec/tools/extract"
)

// NewGuide is the arguments of add_guide.
type NewGuide struct {
	FileID string `json:"file_id"`

	reading document.Reading
}

var addGuide = tools.Define(tools.Tool[NewGuide, Revision]{
	Name:        "add_guide",
	Description: "Add a guide that every member may read, or a new revision of the one with its name.",
	Class:       tools.Local,
	Needs:       tools.Reviewer,
	Changes:     true,
	Prepare:     readGuide,
	Run:         add,
	Card:        revisionCard,
})

// readGuide reads and scans the file before the write holds the database.
func readGuide(s tools.Settings, in *NewGuide) error {
	if len(s.Attachment()) > tools.MaxFileSize {
		return tools.Refuse(tools.Invalid, "That document is over the limit of %d MB.", tools.MaxFileSize>>20)
	}
	in.reading = extract.Attachment(s)
	if in.reading.Format != "" {
		return nil
	}
	_, err := decodeText(s.Attachment())
	return err
}

func add(c *tools.Context, in NewGuide) (Revision, error) {
	c.PreloadDocument(in.reading)
	file, err := c.KeepAttachment(in.FileID)
	if err != nil {
		return Revision{}, err
	}

	sameName, err := c.DocumentsByName(file.Name)
	if err != nil {
		return Revision{}, err
	}
	for _, d := range sameName {
		if isGuide(d) && d.FileID == file.ID {
			return newRevision(c, d), nil
		}
	}

	guide, err := c.AddGuide(file)
	if err != nil {
		return Revision{}, err
	}
	return newRevision(c, guide, added("revision %d", guide.Revision)), nil
}
