package sarif

import (
	"cmp"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"prodsec/rules/sbom"
)

var errUnreadable = errors.New("is damaged or cut short: it cannot be read to its end")

func open(file io.Reader) (*jsontext.Decoder, error) {
	unpacked, err := sbom.OpenText(&limitedReader{reader: file, left: MaxSize, exceeded: ErrTooLarge})
	if err != nil {
		return nil, err
	}
	limited := &limitedReader{reader: unpacked, left: MaxSize, exceeded: errUnpacksTooLarge}
	return jsontext.NewDecoder(limited, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), nil
}

// A limitedReader fails at its limit, where an [io.LimitedReader] would seem to end. Once it has failed, it stays so.
type limitedReader struct {
	reader   io.Reader
	left     int
	exceeded error
	failed   error
}

func (r *limitedReader) Read(p []byte) (int, error) {
	if r.failed != nil {
		return 0, r.failed
	}
	n, err := r.reader.Read(p)
	r.left -= n
	switch {
	case r.left < 0:
		r.failed = r.exceeded
	case err != nil && !errors.Is(err, io.EOF):
		r.failed = cmp.Or(unreadable(err), errUnreadable)
	default:
		return n, err
	}
	return 0, r.failed
}

// unreadable returns the error of a [limitedReader] that is in err, or nil.
func unreadable(err error) error {
	for _, cause := range []error{ErrTooLarge, errUnpacksTooLarge, errUnreadable} {
		if errors.Is(err, cause) {
			return cause
		}
	}
	return nil
}
