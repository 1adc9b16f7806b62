package extract

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"encoding/binary"
	"io"
	"net/url"

	"prodsec/rules/document"
)

// diagramInPNG returns the XML that draw.io keeps in a text chunk, or "" if the PNG is only a picture.
func diagramInPNG(content []byte) (string, error) {
	const (
		headerSize   = 8 // a chunk's length and type
		checksumSize = 4
	)
	rest := content[len(document.PNGMagic):]
	for len(rest) >= headerSize+checksumSize {
		size := binary.BigEndian.Uint32(rest)
		if uint64(size) > uint64(len(rest)-headerSize-checksumSize) {
			return "", io.ErrUnexpectedEOF
		}
		kind := string(rest[4:headerSize])
		keyword, value, _ := bytes.Cut(rest[headerSize:headerSize+size], []byte{0})
		rest = rest[headerSize+size+checksumSize:]

		isDiagram := string(keyword) == "mxfile" || string(keyword) == "mxGraphModel"
		switch {
		case isDiagram && kind == "tEXt":
			return unescapeXML(string(value))
		case isDiagram && kind == "zTXt" && len(value) > 0:
			return inflateChunk(value[1:])
		}
	}
	return "", nil
}

// inflateChunk reads what early releases of draw.io wrote. Some of them left out zlib's header.
func inflateChunk(deflated []byte) (string, error) {
	inflater, err := zlib.NewReader(bytes.NewReader(deflated))
	if err != nil {
		inflater = flate.NewReader(bytes.NewReader(deflated))
	}
	escaped, err := readAtMost(inflater, maxInflated)
	if err != nil {
		return "", err
	}
	return url.QueryUnescape(escaped)
}
