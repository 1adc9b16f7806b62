package product

import (
	"bytes"
	"compress/flate"
	"encoding/gob"
	"fmt"

	"prodsec/store"
)

// changesPerBatch is how many changes are unpacked at once, and stored together.
const changesPerBatch = 10_000

// packedChanges are an import's changes, in order. They are compressed, since each takes kilobytes as it is.
type packedChanges struct {
	count      int
	packed     bytes.Buffer
	compressor *flate.Writer
	encoder    *gob.Encoder
}

func newPackedChanges() (*packedChanges, error) {
	p := &packedChanges{}
	compressor, err := flate.NewWriter(&p.packed, flate.BestSpeed)
	if err != nil {
		return nil, fmt.Errorf("pack changes: %w", err)
	}
	p.compressor = compressor
	p.encoder = gob.NewEncoder(compressor)
	return p, nil
}

func (p *packedChanges) add(change *store.ProductChange) error {
	if err := p.encoder.Encode(change); err != nil {
		return fmt.Errorf("pack a change: %w", err)
	}
	p.count++
	return nil
}

// eachBatch visits the changes in the order in which they were added.
func (p *packedChanges) eachBatch(visit func(...*store.ProductChange) error) error {
	if err := p.compressor.Flush(); err != nil {
		return fmt.Errorf("pack changes: %w", err)
	}
	decoder := gob.NewDecoder(flate.NewReader(bytes.NewReader(p.packed.Bytes())))
	for left := p.count; left > 0; left -= changesPerBatch {
		batch := make([]*store.ProductChange, min(left, changesPerBatch))
		for i := range batch {
			if err := decoder.Decode(&batch[i]); err != nil {
				return fmt.Errorf("unpack a change: %w", err)
			}
		}
		if err := visit(batch...); err != nil {
			return err
		}
	}
	return nil
}
