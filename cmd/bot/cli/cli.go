// Package cli is the prodsec program: it parses commands and wires the other packages together.
//
// A command is a struct whose fields are its flags, with a Run method. commands.go lists them all.
// Most commands call [withApp], which loads the settings and opens the database, and then make one tool call.
//
// Tests call [Run] with an [Environment] of their own, so they start the same program as main does.
package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"prodsec/bot/terminal"
	"prodsec/tools/sca"
)

// The exit statuses.
const (
	ExitOK       = 0
	ExitNegative = 1
	ExitError    = 2
)

// shutdownTimeout is less than the 30 seconds that supervisors usually allow.
const shutdownTimeout = 25 * time.Second

// softMemoryLimit makes Go collect garbage sooner while a large file is in memory. By default the heap
// grows to twice what is in use. The program's file and SQLite's caches come on top, and with them the largest
// SBOM takes under 400 MB. GOMEMLIMIT overrides it.
const softMemoryLimit = 272 << 20

// errNegative is returned by a command that has printed a negative verdict or a failed check.
var errNegative = errors.New("negative verdict")

func limitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}

// Main runs the process's command line, and exits.
func Main(version string, publicFeeds sca.Addresses, now func() time.Time) {
	limitMemory(softMemoryLimit)
	go freeMemoryWhenIdle()
	env := Environment{
		Version: version,
		Dir:     ".",
		Getenv:  os.Getenv,
		Now:     now,
		Stdin:   os.Stdin,
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Network: Network{
			Transport: http.DefaultTransport.(*http.Transport),
			Listen:    new(net.ListenConfig).Listen,
		},
		PublicFeeds: publicFeeds,
		LimitMemory: limitMemory,
	}
	os.Exit(Run(handleSignals(), env, os.Args[1:]))
}

// handleSignals returns a context that ends when the process is told to stop.
func handleSignals() context.Context {
	// A write to a closed pipe must return an error. If it killed the process, attached servers would keep running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, func() {
		stop() // a second signal now ends the process at once

		// Exit even if the database has stopped answering. Everything that was acknowledged is already stored.
		time.Sleep(shutdownTimeout)
		os.Exit(ExitError)
	})
	return ctx
}

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, env Environment, args []string) int {
	err := runCommand(ctx, env, args)
	if err == nil {
		return ExitOK
	}
	if errors.Is(err, errNegative) {
		return ExitNegative
	}
	if _, isPrinted := errors.AsType[terminal.UnansweredError](err); !isPrinted {
		env.statusf("prodsec: %s", terminal.Printable(err.Error()))
	}
	return ExitError
}

func runCommand(ctx context.Context, env Environment, args []string) error {
	// This is not a flag of the parser's, because some commands have a --version of their own.
	if len(args) > 0 && args[0] == "--version" {
		_, err := fmt.Fprintln(env.Stdout, "prodsec", env.Version)
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}

	showedHelp := false
	parser := newParser(ctx, env, grammarFor(args[0]), func(int) { showedHelp = true })
	command, err := parser.Parse(args)
	if showedHelp {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w (see prodsec --help)", err)
	}
	return command.Run()
}
