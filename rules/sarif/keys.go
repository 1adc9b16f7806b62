package sarif

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
)

// An Identity is what tells one result from the others of its tool and scope.
type Identity struct {
	Rule, Path string
	// Line is 0 if the result has none.
	Line int
	Keys Keys
}

// Keys stay the same when a result's line moves. None gives away a secret; see [valueMark].
type Keys struct{ Fingerprint, Code, Message Key }

// A Key is a hash. Zero means that there was nothing to hash. Keys are stored, so how they are made must not change.
type Key uint64

func keyOf(text string) Key {
	if text == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(text))
	return Key(binary.BigEndian.Uint64(sum[:]))
}

var position = regexp.MustCompile(`\b([Ll]ines?|[Cc]olumn) \d+(-\d+)?`)

// messageKey leaves out the line numbers that a message gives.
func messageKey(message string) Key {
	if strings.Contains(message, "ine ") || strings.Contains(message, "ines ") {
		message = position.ReplaceAllString(message, "$1")
	}
	return keyOf(message)
}

// fingerprint joins the scanner's own. It skips a phrase in place of one, such as Semgrep's "requires login".
func (e *resultEntry) fingerprint() Key {
	all := slices.Concat(e.Fingerprints, e.PartialFingerprints)
	slices.SortFunc(all, func(a, b member[text]) int { return cmp.Compare(a.name, b.name) })

	var joined strings.Builder
	for _, m := range all {
		if m.value != "" && !strings.Contains(string(m.value), " ") {
			joined.WriteString(m.name + "=" + string(m.value) + "\n")
		}
	}
	return keyOf(joined.String())
}

// dropSharedFingerprints clears each fingerprint that two results of one rule and path have, since it names neither.
func dropSharedFingerprints(results []Result) {
	firstWith := make(map[match]int)
	for i, result := range results {
		if result.Keys.Fingerprint == 0 {
			continue
		}
		m := match{result.Rule, result.Path, Keys{Fingerprint: result.Keys.Fingerprint}}
		earlier, isShared := firstWith[m]
		if !isShared {
			firstWith[m] = i
			continue
		}
		results[earlier].Keys.Fingerprint = 0
		results[i].Keys.Fingerprint = 0
	}
}

// String returns the keys as they are stored.
func (k Keys) String() string {
	var raw [keysSize]byte
	binary.BigEndian.PutUint64(raw[0:], uint64(k.Fingerprint))
	binary.BigEndian.PutUint64(raw[8:], uint64(k.Code))
	binary.BigEndian.PutUint64(raw[16:], uint64(k.Message))
	return base64.RawStdEncoding.EncodeToString(raw[:])
}

const keysSize = 3 * 8

// ParseKeys is the reverse of [Keys.String]. Any other text gives no keys.
func ParseKeys(stored string) Keys {
	raw, err := base64.RawStdEncoding.DecodeString(stored)
	if err != nil || len(raw) != keysSize {
		return Keys{}
	}
	return Keys{
		Fingerprint: Key(binary.BigEndian.Uint64(raw[0:])),
		Code:        Key(binary.BigEndian.Uint64(raw[8:])),
		Message:     Key(binary.BigEndian.Uint64(raw[16:])),
	}
}
