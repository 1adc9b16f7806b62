// Package codec packs small values into bytes, for data that is read far too often for JSON or gob.
//
// One function names a type's fields, and serves for both directions:
//
//	func codePoint(c *codec.Coder, p *Point) {
//		c.String(&p.Name)
//		c.Int(&p.X)
//	}
//
// The bytes do not describe themselves, so they suit only data that can be built again.
package codec

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"
)

// ErrDamaged is returned for bytes that end in the middle of a value.
var ErrDamaged = errors.New("packed data is damaged")

// A Coder either writes values or reads them. The zero Coder writes.
type Coder struct {
	written   []byte
	unread    string
	isReading bool
	isDamaged bool
}

// Read makes c read packed. Strings that it reads share packed's memory.
func (c *Coder) Read(packed string) { *c = Coder{unread: packed, isReading: true} }

// More reports whether anything is left to read.
func (c *Coder) More() bool { return c.unread != "" }

// Err returns [ErrDamaged] if a value could not be read.
func (c *Coder) Err() error {
	if c.isDamaged {
		return ErrDamaged
	}
	return nil
}

// Take returns what c has written, and empties it.
func (c *Coder) Take() string {
	packed := string(c.written)
	c.written = c.written[:0]
	return packed
}

func (c *Coder) fail() {
	c.isDamaged = true
	c.unread = ""
}

// number writes n, or reads a number in its place.
func (c *Coder) number(n uint64) uint64 {
	if !c.isReading {
		c.written = binary.AppendUvarint(c.written, n)
		return n
	}
	n = 0
	for i := range min(len(c.unread), binary.MaxVarintLen64) {
		n |= uint64(c.unread[i]&0x7f) << (7 * i)
		if c.unread[i] < 0x80 {
			c.unread = c.unread[i+1:]
			return n
		}
	}
	c.fail()
	return 0
}

// length is number for the length of what follows, of which each item takes at least a byte.
func (c *Coder) length(n int) int {
	length := c.number(uint64(n))
	if c.isReading && length > uint64(len(c.unread)) {
		c.fail()
		return 0
	}
	return int(length)
}

// Int codes a number. A negative one takes ten bytes.
func (c *Coder) Int(n *int) { *n = int(c.number(uint64(*n))) }

// Bool codes true or false.
func (c *Coder) Bool(b *bool) {
	var n uint64
	if *b {
		n = 1
	}
	*b = c.number(n) == 1
}

// String codes any bytes.
func (c *Coder) String(s *string) { Text(c, s) }

// Text is [Coder.String] for any type of string.
func Text[T ~string](c *Coder, s *T) {
	length := c.length(len(*s))
	if !c.isReading {
		c.written = append(c.written, *s...)
		return
	}
	*s = T(c.unread[:length])
	c.unread = c.unread[length:]
}

// Time codes a moment exactly. It is read in UTC.
func (c *Coder) Time(t *time.Time) {
	isSet := !t.IsZero()
	c.Bool(&isSet)
	if !isSet {
		*t = time.Time{}
		return
	}
	seconds := c.number(uint64(t.Unix()))
	nanoseconds := c.number(uint64(t.Nanosecond()))
	if c.isReading {
		*t = time.Unix(int64(seconds), int64(nanoseconds)).UTC()
	}
}

// Choice codes one of a few values as its place among them. It panics if it is to write any other.
func Choice[T comparable](c *Coder, value *T, choices []T) {
	if c.isReading {
		place := c.number(0)
		if place >= uint64(len(choices)) {
			c.fail()
			return
		}
		*value = choices[place]
		return
	}
	place := slices.Index(choices, *value)
	if place < 0 {
		panic("codec: a value is not among its choices")
	}
	c.number(uint64(place))
}

// Word codes any string. One of the usual words takes only a byte.
func Word[T ~string](c *Coder, word *T, usual []T) {
	place := 0 // from 1
	if !c.isReading {
		place = slices.Index(usual, *word) + 1
	}
	c.Int(&place)
	switch {
	case place == 0:
		Text(c, word)
	case place < 0 || place > len(usual):
		c.fail()
	default:
		*word = usual[place-1]
	}
}

// List codes a list. Reading reuses the list's memory and its items', so code must name every field of an item.
func List[T any](c *Coder, list *[]T, code func(*Coder, *T)) {
	length := c.length(len(*list))
	if c.isReading {
		*list = slices.Grow((*list)[:0], length)[:length]
	}
	for i := range *list {
		code(c, &(*list)[i])
	}
}

// Pack packs a list by itself, so that a value can hold it as a string, and a reader that does not need it can skip it.
// An empty list gives an empty string.
func Pack[T any](list []T, code func(*Coder, *T)) string {
	if len(list) == 0 {
		return ""
	}
	const usualSize = 64
	c := Coder{written: make([]byte, 0, usualSize)}
	List(&c, &list, code)
	return c.Take()
}

// An Unpacker reads lists that [Pack] has made.
type Unpacker[T any] struct {
	Code func(*Coder, *T)

	coder Coder
	list  []T
}

// Unpack returns the list, which is good until the next call. It panics if packed is not one.
func (u *Unpacker[T]) Unpack(packed string) []T {
	if packed == "" {
		return nil
	}
	u.coder.Read(packed)
	List(&u.coder, &u.list, u.Code)
	if err := u.coder.Err(); err != nil {
		panic(err)
	}
	return u.list
}
