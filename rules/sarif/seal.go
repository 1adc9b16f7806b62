package sarif

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash"
)

// A Sealer makes keys that may be stored. A plain hash of code would confirm a guess at a password in it, so each is
// hashed again with a secret that is not in the database. It is not safe for concurrent use.
type Sealer struct {
	mac    hash.Hash
	buffer []byte
	id     uint32
}

// NewSealer returns a sealer whose keys are the same for as long as its secret is.
func NewSealer(secret []byte) *Sealer {
	s := &Sealer{mac: hmac.New(sha256.New, secret)}
	s.id = uint32(s.seal(1))
	return s
}

func (s *Sealer) seal(plain Key) Key {
	if plain == 0 {
		return 0
	}
	s.buffer = binary.BigEndian.AppendUint64(s.buffer[:0], uint64(plain))
	s.mac.Reset()
	s.mac.Write(s.buffer)
	s.buffer = s.mac.Sum(s.buffer[:0])
	return Key(binary.BigEndian.Uint64(s.buffer))
}

func (s *Sealer) sealAll(plain hashes) hashes {
	return hashes{Fingerprint: s.seal(plain.Fingerprint), Code: s.seal(plain.Code), Message: s.seal(plain.Message)}
}

// Seal gives the results their keys.
func (s *Sealer) Seal(results []Result) {
	for i := range results {
		results[i].Keys = Keys{hashes: s.sealAll(results[i].plain), sealer: s.id, edition: currentEdition}
	}
}

// Adopt seals keys that an earlier release stored as plain hashes. It returns any others as they are.
func (s *Sealer) Adopt(k Keys) Keys {
	if k.edition != plainEdition {
		return k
	}
	return Keys{hashes: s.sealAll(k.hashes), sealer: s.id, edition: formerEdition}
}

// IsForeign reports whether the keys were sealed with another secret, so that they cannot be compared.
func (s *Sealer) IsForeign(k Keys) bool { return k.edition != plainEdition && k.sealer != s.id }

// Blank returns keys that match no result.
func (s *Sealer) Blank() Keys {
	return Keys{hashes: hashes{Message: 1}, sealer: s.id, edition: currentEdition}
}

// Keys stay the same when a result's line moves.
type Keys struct {
	hashes
	// sealer tells which secret they were sealed with.
	sealer  uint32
	edition edition
}

// IsOfOtherCode reports whether the two can be compared, and differ in their code.
func (k Keys) IsOfOtherCode(other Keys) bool {
	return k.sealer == other.sealer && k.edition == other.edition && k.Code != other.Code
}

// An edition says how keys were made.
type edition uint8

const (
	// plainEdition and formerEdition hash the code as in former.go. Only the second is sealed.
	plainEdition edition = iota
	formerEdition
	currentEdition
)

const (
	plainSize  = 3 * 8
	sealedSize = plainSize + 4 + 1
)

// String returns the keys as they are stored.
func (k Keys) String() string {
	var raw [sealedSize]byte
	binary.BigEndian.PutUint64(raw[0:], uint64(k.Fingerprint))
	binary.BigEndian.PutUint64(raw[8:], uint64(k.Code))
	binary.BigEndian.PutUint64(raw[16:], uint64(k.Message))
	binary.BigEndian.PutUint32(raw[plainSize:], k.sealer)
	raw[sealedSize-1] = byte(k.edition)
	return base64.RawStdEncoding.EncodeToString(raw[:])
}

// ParseKeys is the reverse of [Keys.String]. Any other text gives no keys.
func ParseKeys(stored string) Keys {
	raw, err := base64.RawStdEncoding.DecodeString(stored)
	if err != nil || len(raw) != plainSize && len(raw) != sealedSize {
		return Keys{}
	}
	k := Keys{hashes: hashes{
		Fingerprint: Key(binary.BigEndian.Uint64(raw[0:])),
		Code:        Key(binary.BigEndian.Uint64(raw[8:])),
		Message:     Key(binary.BigEndian.Uint64(raw[16:])),
	}}
	if len(raw) == sealedSize {
		k.sealer = binary.BigEndian.Uint32(raw[plainSize:])
		k.edition = edition(raw[sealedSize-1])
	}
	return k
}
