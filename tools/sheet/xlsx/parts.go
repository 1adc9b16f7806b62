package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"prodsec/tools/sheet/bounded"
)

// zipEntryMagic starts each entry of a zip archive's directory.
const zipEntryMagic = "PK\x01\x02"

// A relation is a part that another part refers to.
type relation struct{ kind, part string }

// listParts returns the files of a workbook's archive, by partName.
func listParts(data string) (map[string]*zip.File, error) {
	if strings.Count(data, zipEntryMagic) > maxParts {
		return nil, errParts
	}
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}

	parts := map[string]*zip.File{}
	for _, file := range archive.File {
		if file.UncompressedSize64 > maxUnzipped {
			return nil, errUnzipped
		}
		parts[partName(file.Name)] = file
	}
	return parts, nil
}

// partName normalises a part's path, which programs write in different ways.
func partName(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	return strings.ToLower(path.Join("/", name))
}

// findPart returns the name of the related part of a kind, or else its usual name.
func (b *Book) findPart(related map[string]relation, kind, usual string) string {
	for _, r := range related {
		if r.kind == kind && b.parts[partName(r.part)] != nil {
			return r.part
		}
	}
	return usual
}

// readPart calls read inside the root element of a part.
func (b *Book) readPart(name string, read func(*bounded.XML) error) error {
	file := b.parts[partName(name)]
	if file == nil {
		return fmt.Errorf("no part %.60q", name)
	}

	b.unzipped += file.UncompressedSize64 // the zip reader fails if a part is larger than it declares
	if b.unzipped > maxUnzipped {
		return errUnzipped
	}

	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()

	text := transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	x := bounded.NewXML(text, maxElements-b.elements)
	if err := x.Content(nil, func(xml.StartElement) error { return read(x) }); err != nil {
		return err
	}
	b.elements += x.Elements()
	return nil
}

func (b *Book) readOptionalPart(name string, read func(*bounded.XML) error) error {
	if b.parts[partName(name)] == nil {
		return nil
	}
	return b.readPart(name, read)
}

// relations returns, by id, the parts that a part refers to. The empty name stands for the file itself.
func (b *Book) relations(name string) (map[string]relation, error) {
	dir, base := path.Split(name)
	related := map[string]relation{}
	addRelation := func(e xml.StartElement) error {
		if len(related) == maxParts {
			return errParts
		}

		target := strings.ReplaceAll(shortAttr(e, "Target"), `\`, "/")
		if !path.IsAbs(target) {
			target = path.Join(dir, target)
		}
		related[shortAttr(e, "Id")] = relation{kind: path.Base(shortAttr(e, "Type")), part: target}
		return nil
	}

	read := func(x *bounded.XML) error { return x.Each("Relationship", addRelation) }
	if err := b.readOptionalPart(path.Join(dir, "_rels", base+".rels"), read); err != nil {
		return nil, err
	}
	return related, nil
}
