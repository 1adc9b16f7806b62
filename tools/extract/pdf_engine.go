package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// maxPDFTime and maxPDFMemory are for one file.
	maxPDFTime   = 30 * time.Second
	maxPDFMemory = 128 << 20
	// maxCallTime is the longest that a call waits for a PDF, behind other people's.
	maxCallTime = 90 * time.Second
	// idleTime is how long PDFium stays in memory after its last file.
	idleTime = 5 * time.Minute
)

// An engine runs PDFium as WebAssembly, for one file at a time. To compile that takes seconds and much memory, so it
// starts on first need and stops when it is idle. The machine code is not kept on disk, where it could be changed.
type engine struct {
	// turn is held by whoever uses the other fields.
	turn chan struct{}
	pool pdfium.Pool
	idle *time.Timer
}

// pdfEngine is shared by the whole process, as its memory is.
var pdfEngine = &engine{turn: make(chan struct{}, 1)}

// run gives use a new sandbox, so that no file can see what another left behind. Once the time is up, or ctx ends,
// all calls to the sandbox fail. The context that use gets tells when.
func (e *engine) run(ctx context.Context, limit time.Duration, use func(context.Context, pdfium.Pdfium)) error {
	select {
	case e.turn <- struct{}{}:
	case <-ctx.Done():
		return fmt.Errorf("wait for the PDF reader: %w", ctx.Err())
	}
	defer func() { <-e.turn }()

	if err := e.start(); err != nil {
		return fmt.Errorf("start the PDF reader: %w", err)
	}
	defer e.idle.Reset(idleTime)
	debug.FreeOSMemory() // what the compiler or the last sandbox used may not have been collected yet

	sandbox, err := e.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return fmt.Errorf("start the PDF reader: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	killed := make(chan error, 1)
	context.AfterFunc(limited, func() { killed <- sandbox.Kill() })
	defer func() {
		cancel()
		if err := <-killed; err != nil {
			slog.Warn("cannot close the PDF reader's sandbox", "error", err)
		}
	}()

	use(limited, sandbox)
	return ctx.Err()
}

func (e *engine) start() (err error) {
	if e.pool != nil {
		return nil
	}
	// wazero panics if the system does not let it run the code that it has compiled.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()

	const wasmPageSize = 64 << 10
	runtime := wazero.NewRuntimeConfigCompiler().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxPDFMemory / wasmPageSize).
		WithDebugInfoEnabled(false).
		WithCloseOnContextDone(true) // without it, Kill does not stop a call
	allocator := experimental.MemoryAllocatorFunc(reserve)
	pool, err := webassembly.Init(webassembly.Config{
		Context:       experimental.WithMemoryAllocator(context.Background(), allocator),
		MaxTotal:      1,
		RuntimeConfig: runtime,
		FSConfig:      wazero.NewFSConfig(), // by default the sandbox gets the whole disk
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w; under systemd, it needs MemoryDenyWriteExecute=no", err)
	}
	if err != nil {
		return err
	}
	e.pool = pool
	e.idle = time.AfterFunc(idleTime, e.stop)
	return nil
}

// A reservation is a sandbox's memory, set aside at once. To grow it by copying would take three times as much.
type reservation []byte

func reserve(_, limit uint64) experimental.LinearMemory { return make(reservation, limit) }

// Reallocate implements [experimental.LinearMemory].
func (r reservation) Reallocate(size uint64) []byte { return r[:size] }

// Free implements [experimental.LinearMemory]. The garbage collector does the work.
func (reservation) Free() {}

// stop gives the memory back, unless a file is being read.
func (e *engine) stop() {
	select {
	case e.turn <- struct{}{}:
	default:
		return
	}
	defer func() { <-e.turn }()

	if e.pool == nil {
		return
	}
	e.idle.Stop()
	if err := e.pool.Close(); err != nil {
		slog.Warn("cannot stop the PDF reader", "error", err)
	}
	e.pool = nil
	debug.FreeOSMemory() // this runs the finalizers that unmap the machine code
}
