package sarif

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
)

// A Key is a hash of 16 bits. Zero means that there was nothing to hash. How keys are made must not change.
//
// It is short because the text may hold a password: one wrong guess in 65,536 has the same key. That is still enough
// to tell apart the results of one rule in one file. It has no salt, since a password that is found in several places
// would then give away more bits in each.
type Key uint16

func digest(text string) uint64 {
	if text == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}

func shorten(hash uint64) Key {
	if hash == 0 {
		return 0
	}
	return max(1, Key(hash>>48))
}

func keyOf(text string) Key { return shorten(digest(text)) }

// hashes are what a result says of itself.
type hashes struct{ Fingerprint, Code, Message Key }

// Keys stay the same when a result's line moves.
type Keys struct {
	hashes
	edition edition
}

// An edition says how keys were made.
type edition uint8

const (
	// formerEdition is as in former.go.
	formerEdition edition = iota
	// missedEdition is the same, for a finding that a whole run has not found since.
	missedEdition
	currentEdition
)

// IsOfOtherCode reports whether the two can be compared, and differ in their code.
func (k Keys) IsOfOtherCode(other Keys) bool {
	return k.isFormer() == other.isFormer() && k.Code != other.Code
}

func (k Keys) isFormer() bool { return k.edition == formerEdition || k.edition == missedEdition }

// Missed returns the keys of a finding that a whole run has not found. It is never again paired by its place alone,
// which would take its decision to whatever is next found in that file.
func (k Keys) Missed() Keys {
	k.edition = max(k.edition, missedEdition)
	return k
}

const (
	storedSize = 3*2 + 1
	formerSize = 3 * 8
)

// String returns the keys as they are stored.
func (k Keys) String() string {
	var raw [storedSize]byte
	binary.BigEndian.PutUint16(raw[0:], uint16(k.Fingerprint))
	binary.BigEndian.PutUint16(raw[2:], uint16(k.Code))
	binary.BigEndian.PutUint16(raw[4:], uint16(k.Message))
	raw[6] = byte(k.edition)
	return base64.RawStdEncoding.EncodeToString(raw[:])
}

// ParseKeys is the reverse of [Keys.String]. It shortens an earlier release's keys. Any other text gives no keys.
func ParseKeys(stored string) Keys {
	raw, err := base64.RawStdEncoding.DecodeString(stored)
	if err != nil {
		return Keys{}
	}
	switch len(raw) {
	case storedSize:
		key := func(i int) Key { return Key(binary.BigEndian.Uint16(raw[2*i:])) }
		return Keys{hashes: hashes{key(0), key(1), key(2)}, edition: edition(raw[6])}
	case formerSize:
		key := func(i int) Key { return shorten(binary.BigEndian.Uint64(raw[8*i:])) }
		return Keys{hashes: hashes{key(0), key(1), key(2)}}
	default:
		return Keys{}
	}
}
