package storetest

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

// A Trip is the statements that a client sends before it asks for the answers. One that only opens a connection, or
// only prepares statements, has none.
type Trip []string

// String gives the start of the first few statements.
func (t Trip) String() string {
	var starts []string
	for _, statement := range t[:min(len(t), 12)] {
		starts = append(starts, fmt.Sprintf("%.70s", strings.Join(strings.Fields(statement), " ")))
	}
	return fmt.Sprintf("%d statements: %s", len(t), strings.Join(starts, " | "))
}

// The kinds of a client's message, in PostgreSQL's protocol.
const (
	startup  = 0 // the first message has no kind
	password = 'p'
	query    = 'Q'
	parse    = 'P'
	bind     = 'B'
	syncKind = 'S'
	flush    = 'H'
	copyDone = 'c'
)

// A tripReader finds the round trips in one client's messages.
type tripReader struct {
	prepared map[string]string // the text of each statement, by its name
	sent     Trip
	isRead   bool // whether the last transaction to begin was read-only
}

// read takes the next message, and reports whether it asks the server to answer.
func (r *tripReader) read(kind byte, body []byte) (_ Trip, isEnd bool) {
	switch kind {
	case parse:
		name, text := twoStrings(body)
		r.prepared[name] = text
	case bind:
		_, name := twoStrings(body)
		text := r.prepared[name]
		if strings.HasPrefix(text, "BEGIN") {
			r.isRead = strings.HasSuffix(text, "READ ONLY")
		}
		r.sent = append(r.sent, text)
	case query:
		text, _ := twoStrings(body)
		if r.isRead && text == "ROLLBACK" {
			return nil, false // a timer ends a read on an idle connection, and nobody waits for that
		}
		r.sent = append(r.sent, text)
		fallthrough
	case startup, password, syncKind, flush, copyDone:
		trip := r.sent
		r.sent = nil
		return trip, true
	}
	return nil, false
}

// twoStrings returns the strings with which a message begins.
func twoStrings(body []byte) (first, second string) {
	first, rest, _ := strings.Cut(string(body), "\x00")
	second, _, _ = strings.Cut(rest, "\x00")
	return first, second
}

// passRequests hands a client's messages on. It notes each round trip before the server can answer it.
func passRequests(client *bufio.Reader, server *bufio.Writer, note func(Trip)) error {
	const lengthSize = 4
	trips := tripReader{prepared: map[string]string{}}
	for kindSize := 0; ; kindSize = 1 {
		header, err := client.Peek(kindSize + lengthSize)
		if err != nil {
			return err
		}
		kind := byte(startup)
		if kindSize > 0 {
			kind = header[0]
		}
		message := make([]byte, kindSize+int(binary.BigEndian.Uint32(header[kindSize:])))
		if _, err := io.ReadFull(client, message); err != nil {
			return err
		}

		if trip, isEnd := trips.read(kind, message[kindSize+lengthSize:]); isEnd {
			note(trip)
		}
		if _, err := server.Write(message); err != nil {
			return err
		}
		if client.Buffered() > 0 {
			continue
		}
		if err := server.Flush(); err != nil {
			return err
		}
	}
}
