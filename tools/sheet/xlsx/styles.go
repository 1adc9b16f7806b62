package xlsx

import (
	"encoding/xml"

	"prodsec/tools/sheet/bounded"
)

// maxStyles is well above the 65,490 that Excel opens.
const maxStyles = 200_000

const errStyles = bounded.LimitError("it has over 200,000 styles")

// A style holds the parts of a cell's formatting that affect its meaning.
type style struct {
	format numberFormat
	bold   bool
}

func (b *Book) readStyles(x *bounded.XML) error {
	var (
		codes = map[int]string{} // of the workbook's own number formats, by id
		bold  []bool             // by font
	)

	addFormat := func(e xml.StartElement) error {
		if len(codes) == maxFormats {
			return errFormats
		}
		codes[intAttr(e, "numFmtId")] = shortAttr(e, "formatCode")
		return nil
	}

	addFont := func(xml.StartElement) error {
		if len(bold) == maxStyles {
			return errStyles
		}
		bold = append(bold, false)
		return x.Each("b", func(e xml.StartElement) error {
			bold[len(bold)-1] = bounded.Attr(e, "val") == "" || boolAttr(e, "val")
			return nil
		})
	}

	addStyle := func(e xml.StartElement) error {
		if len(b.styles) == maxStyles {
			return errStyles
		}
		id := intAttr(e, "numFmtId")
		font := intAttr(e, "fontId")
		b.styles = append(b.styles, style{
			format: numberFormat{builtIn: id, code: codes[id]},
			bold:   font >= 0 && font < len(bold) && bold[font],
		})
		return nil
	}

	return x.Content(nil, func(e xml.StartElement) error {
		switch e.Name.Local {
		case "numFmts":
			return x.Each("numFmt", addFormat)
		case "fonts":
			return x.Each("font", addFont)
		case "cellXfs":
			return x.Each("xf", addStyle)
		}
		return nil
	})
}

func (b *Book) style(index int) style {
	if index < 0 || index >= len(b.styles) {
		return style{}
	}
	return b.styles[index]
}
