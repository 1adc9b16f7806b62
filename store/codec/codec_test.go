package codec_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"prodsec/store/codec"
)

type item struct {
	Name, Color string
	Count       int
	Done        bool
	When        time.Time
	Tags        []string
}

func codeItem(c *codec.Coder, i *item) {
	c.String(&i.Name)
	codec.Choice(c, &i.Color, []string{"", "red", "green"})
	c.Int(&i.Count)
	c.Bool(&i.Done)
	c.Time(&i.When)
	codec.List(c, &i.Tags, (*codec.Coder).String)
}

var items = []item{
	{Name: "é\x00", Color: "green", Count: -1, Done: true, When: time.Unix(-5, 7), Tags: []string{"a", ""}},
	{},
	{Count: 1 << 40, When: time.Unix(0, 0), Tags: []string{string(make([]byte, 300))}},
}

func TestWhatIsWrittenIsReadEvenIntoUsedMemory(t *testing.T) {
	var writer, reader codec.Coder
	var got []item
	for _, want := range [][]item{items, items[1:], nil, items} {
		codec.List(&writer, &want, codeItem)
		reader.Read(writer.Take())
		codec.List(&reader, &got, codeItem)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || reader.More() || reader.Err() != nil {
			t.Errorf("error %v, more %t, and (-want +got):\n%s", reader.Err(), reader.More(), diff)
		}
	}
}

func TestBytesThatEndEarlyAreDamaged(t *testing.T) {
	var c codec.Coder
	codec.List(&c, &items, codeItem)
	packed := c.Take()
	for length := range len(packed) {
		var got []item
		c.Read(packed[:length])
		codec.List(&c, &got, codeItem)
		if !errors.Is(c.Err(), codec.ErrDamaged) {
			t.Errorf("the first %d bytes gave the error %v", length, c.Err())
		}
	}
}
