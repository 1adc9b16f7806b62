package tools

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
)

// MaxFileSize is the size of the largest file that is stored, except for an SBOM. A larger file is given as a link.
const MaxFileSize = 25 << 20

// FileTooLarge is the refusal of a file over limit bytes.
func FileTooLarge(limit int) *Refusal {
	const advice = "Put it somewhere that security can read, and submit the link."
	return BadArgument("file_id", "That file is over the limit of %d MB. %s", limit>>20, advice)
}

type attachment struct {
	file    rules.File
	content []byte
	// stream is set in place of content for a file that is read once.
	stream io.Reader
	// aside is set in place of content by [Settings.SetAttachmentAside].
	aside *os.File
	// readSBOM reads the content as an SBOM, only once.
	readSBOM func() (sbom.Document, error)
}

type attachmentKey struct{}

// Attach makes a file available to the calls made under the returned context, and returns the id to pass to them.
// Only a call that succeeds stores the file. So a refused upload leaves nothing behind, and nobody can name the file
// of another person.
func Attach(ctx context.Context, name string, content []byte) (_ context.Context, fileID string) {
	return AttachSBOM(ctx, name, content, sbom.ReadOnce(content))
}

// AttachSBOM is [Attach] for a door that also reads the file as an SBOM. read is from [sbom.ReadOnce].
func AttachSBOM(
	ctx context.Context,
	name string,
	content []byte,
	read func() (sbom.Document, error),
) (_ context.Context, fileID string) {
	a := newAttachment(name, content)
	a.readSBOM = read
	return hold(ctx, a)
}

func hold(ctx context.Context, a *attachment) (_ context.Context, fileID string) {
	held := new(atomic.Pointer[attachment])
	held.Store(a)
	return context.WithValue(ctx, attachmentKey{}, held), a.file.ID
}

// AttachStream is [Attach] for a tool that reads its file with [Settings.TakeAttached], and stores none of it.
// The file need not fit in memory.
func AttachStream(ctx context.Context, file io.Reader) (_ context.Context, fileID string) {
	return hold(ctx, &attachment{file: rules.File{ID: "FILE-stream"}, stream: file, readSBOM: sbom.ReadOnce(nil)})
}

// Detach releases the file in ctx, if it has one. A stopped timer can keep a context in memory long after its call.
func Detach(ctx context.Context) {
	if held, ok := ctx.Value(attachmentKey{}).(*atomic.Pointer[attachment]); ok {
		held.Store(nil)
	}
}

func newAttachment(name string, content []byte) *attachment {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || r == '/' || r == '\\' {
			return '_'
		}
		return r
	}, name)
	sum := sha256.Sum256(content)
	id := sha256.Sum256(append(sum[:], name...))
	file := rules.File{
		ID:     "FILE-" + hex.EncodeToString(id[:12]),
		Name:   name,
		Size:   len(content),
		SHA256: hex.EncodeToString(sum[:]),
	}
	return &attachment{file: file, content: content}
}

func attachmentFrom(ctx context.Context) *attachment {
	if held, ok := ctx.Value(attachmentKey{}).(*atomic.Pointer[attachment]); ok {
		return held.Load()
	}
	return nil
}

// Attached returns the content of the file that came with the call under this id.
func (s Settings) Attached(fileID string) ([]byte, bool) {
	if s.attachment == nil || s.attachment.file.ID != fileID {
		return nil, false
	}
	return s.attachment.content, true
}

// AttachedSBOM reads, as an SBOM, the file that [Settings.Attached] has found. The caller must not change the result.
func (s Settings) AttachedSBOM() (sbom.Document, error) { return s.attachment.readSBOM() }

// TakeAttached opens the file that came with the call under this id, and lets go of it. So nothing can store it
// afterwards, and its memory is free once it has been read.
func (s Settings) TakeAttached(fileID string) (io.Reader, bool) {
	a := s.attachment
	if a == nil || a.file.ID != fileID {
		return nil, false
	}
	file := a.stream
	if file == nil {
		file = a.open()
	}
	*a = attachment{}
	return file, true
}

// Attachment returns the content of whatever file came with the call, or nil.
func (s Settings) Attachment() []byte {
	if s.attachment == nil {
		return nil
	}
	return s.attachment.content
}

// AttachmentName returns the name of whatever file came with the call, or "".
func (s Settings) AttachmentName() string {
	if s.attachment == nil {
		return ""
	}
	return s.attachment.file.Name
}

// AttachedFile describes the file that came with the call under this id. It refuses if none did, or if it is empty.
func (s Settings) AttachedFile(fileID string) (rules.File, error) {
	a := s.attachment
	if a == nil || a.file.ID != fileID {
		const message = "No such file came with this call. Drop it on the bot in Slack, or use prodsec evidence add."
		return rules.File{}, Refuse(NotFound, message).On("file_id")
	}
	if a.file.Size == 0 {
		return rules.File{}, BadArgument("file_id", "That file is empty.")
	}
	return a.file, nil
}

// KeepAttachment stores the file that came with the call under this id. The tool must have checked its size.
func (c *Context) KeepAttachment(fileID string) (rules.File, error) {
	if _, err := c.AttachedFile(fileID); err != nil {
		return rules.File{}, err
	}
	return c.keep(c.attachment)
}

// KeepFile stores a file that the tool has made. It must not be empty.
func (c *Context) KeepFile(name string, content []byte) (rules.File, error) {
	return c.keep(newAttachment(name, content))
}

func (c *Context) keep(a *attachment) (rules.File, error) {
	c.Note("sha256 " + a.file.SHA256)
	err := c.AddFileFrom(a.file, a.open(), c.Caller.Person)
	if errors.Is(err, store.ErrErased) {
		const message = "An admin has erased that very file, so it is not stored again. " +
			"Take out what had to be erased, and send the new file."
		return rules.File{}, BadArgument("file_id", message)
	}
	if err != nil {
		return rules.File{}, err
	}
	return a.file, nil
}

// A Download is a file for the caller.
type Download struct {
	rules.File
	Content []byte `json:"content"`
}
