package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/term"

	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/sca"
)

// An Environment is everything that the program takes from outside.
type Environment struct {
	Version string
	// Dir has the settings. Relative paths start there.
	Dir     string
	Getenv  func(string) string
	Now     func() time.Time
	Stdin   io.Reader
	Stdout  io.Writer
	Stderr  io.Writer
	Network Network
	// PublicFeeds is where advisories come from by default. In tests it is empty, or on the loopback.
	PublicFeeds sca.Addresses
	// LimitMemory, if set, changes the soft limit on the memory of the whole process.
	LimitMemory func(bytes int64)
}

// A Network is how the program reaches Slack, the model and the feeds, and how it is reached.
type Network struct {
	Transport *http.Transport
	Listen    func(ctx context.Context, network, address string) (net.Listener, error)
}

func (env Environment) loadConfig() (config.Config, error) {
	return config.Load(env.Dir, env.Getenv)
}

// path resolves a file name from the command line.
func (env Environment) path(name string) string {
	return config.Resolve(env.Dir, name)
}

// statusf writes a line to standard error. It ignores errors, because a closed stream must not fail the command.
func (env Environment) statusf(format string, args ...any) {
	_, _ = fmt.Fprintf(env.Stderr, format+"\n", args...)
}

// readFile refuses a file of over limit bytes without reading it.
// A pipe has no size, so it may give one byte more than limit. The tool then refuses it.
func (env Environment) readFile(name string, limit int) (_ []byte, err error) {
	file, err := os.Open(env.path(name))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > int64(limit) {
		return nil, tools.FileTooLarge(limit)
	}

	maxSize := limit + 1
	if info.Mode().IsRegular() { // a pipe has no size
		maxSize = int(info.Size())
	}
	return tools.ReadFile(io.LimitReader(file, int64(limit)+1), maxSize)
}

// writeNewFile creates a file that only its owner can read, and fills it with write.
// It fails if the file exists. If write fails, it removes the file.
func writeNewFile(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	writeErr := write(file)
	closeErr := file.Close()
	if writeErr != nil || closeErr != nil {
		removeErr := os.Remove(path)
		return errors.Join(writeErr, closeErr, removeErr)
	}
	return nil
}

// isTerminal reports whether a person is at the other end of a stream.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
