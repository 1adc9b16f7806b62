// Package extract takes the text out of files. It can take seconds, so call it before a transaction begins.
package extract

import (
	"prodsec/rules/document"
	"prodsec/tools"
)

// Attachment reads the file that came with a call. Call it in a tool's Prepare.
func Attachment(s tools.Settings) document.Reading { return Read(s.AttachmentName(), s.Attachment()) }

// Read reads and scans a file. It does not fail: the result's coverage says what is unread, and why.
func Read(name string, content []byte) document.Reading {
	extraction := extract(name, content)
	reading := document.Read(name, extraction.Source)
	reading.Extraction = extraction
	return reading
}

func extract(_ string, content []byte) document.Extraction {
	if len(content) > document.MaxSize {
		return document.Extraction{Coverage: document.Coverage{Gap: document.OverLimit}}
	}
	source, err := document.Decode(content)
	if err != nil {
		return document.Extraction{Coverage: document.Coverage{Gap: document.Unsupported}}
	}
	return document.Extraction{Source: source}
}
