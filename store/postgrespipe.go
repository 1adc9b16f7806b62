package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A pipe is a connection to PostgreSQL that runs any number of statements in one round trip. A new statement is
// prepared in the same round trip, so a new connection needs no more of them than an old one.
type pipe struct {
	conn *pgconn.PgConn
	// statements holds what has been prepared, by its SQL.
	statements map[string]*pgconn.StatementDescription
	named      int // how many names it has given out
}

func openPipe(ctx context.Context, settings *pgconn.Config) (*pipe, error) {
	conn, err := pgconn.ConnectConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &pipe{conn: conn, statements: map[string]*pgconn.StatementDescription{}}, nil
}

// exchange runs the requests in order, up to the first that the server refuses. Outside a transaction, they make one.
// It also reports whether the server answered any.
func (p *pipe) exchange(ctx context.Context, requests []request) (wasAnswered bool, err error) {
	if len(requests) == 0 {
		return false, nil
	}
	timeout := statementTimeout
	for _, r := range requests {
		timeout = max(timeout, r.timeout)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	pipeline := p.conn.StartPipeline(ctx)
	newNames := p.write(pipeline, requests)
	if err := pipeline.Sync(); err != nil {
		return false, err
	}
	answered, err := p.read(pipeline, requests, newNames)
	closeErr := pipeline.Close() // it is here that a transaction of their own fails to commit
	if err != nil {
		return answered > 0, err
	}
	return true, closeErr
}

// write puts the requests in the pipeline. It returns the names of the statements that it prepares, by their SQL.
func (p *pipe) write(pipeline *pgconn.Pipeline, requests []request) map[string]string {
	newNames := map[string]string{}
	for _, r := range requests {
		if known, ok := p.statements[r.sql]; ok {
			pipeline.SendQueryStatement(known, r.values, r.formats, binaryResults)
			continue
		}
		name, ok := newNames[r.sql]
		if !ok {
			p.named++
			name = "s" + strconv.Itoa(p.named)
			newNames[r.sql] = name
			pipeline.SendPrepare(name, r.sql, nil)
		}
		pipeline.SendQueryPrepared(name, r.values, r.formats, binaryResults)
	}
	return newNames
}

// read sets the requests' outcomes, and returns how many have had an answer, or a part of one.
func (p *pipe) read(pipeline *pgconn.Pipeline, requests []request, newNames map[string]string) (int, error) {
	for answered := 0; answered < len(requests); {
		r := requests[answered]
		result, err := pipeline.GetResults()
		if err != nil {
			return answered, r.explain(err)
		}
		switch result := result.(type) {
		case *pgconn.StatementDescription:
			result.Name = newNames[r.sql]
			p.statements[r.sql] = result
		case *pgconn.ResultReader:
			answered++
			if err := readRows(result, r.statement); err != nil {
				return answered, r.explain(err)
			}
		default:
			return answered, r.explain(errors.New("there was no answer"))
		}
	}
	return len(requests), nil
}

func readRows(result *pgconn.ResultReader, s *statement) error {
	var row []driver.Value
	for wanted := s.visit != nil; wanted && result.NextRow(); {
		row, s.err = decodeRow(row[:0], result.FieldDescriptions(), result.Values())
		wanted = s.err == nil && s.takeRow(row)
	}
	tag, err := result.Close()
	s.changed = tag.RowsAffected() > 0
	return err
}

// explain names the statement, since its caller may have returned long ago. It leaves out the arguments.
func (r request) explain(err error) error {
	return fmt.Errorf("%.50s: %w", strings.Join(strings.Fields(r.sql), " "), err)
}

// run runs a script that has no arguments.
func (p *pipe) run(ctx context.Context, timeout time.Duration, script string) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return p.conn.Exec(ctx, script).Close()
}

// endRead ends a read that nobody waits for.
func (p *pipe) endRead(ctx context.Context) {
	if err := p.run(ctx, connectTimeout, "ROLLBACK"); err != nil {
		_ = p.close() // the next transaction reconnects
	}
}

// isBroken reports whether the connection has ended, or a panic has left it in the middle of a round trip.
func (p *pipe) isBroken() bool { return p.conn.IsClosed() || p.conn.IsBusy() }

// isInGoodTransaction reports whether a transaction is open, and has not failed.
func (p *pipe) isInGoodTransaction() bool { return p.conn.TxStatus() == 'T' }

func (p *pipe) close() error {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	return p.conn.Close(ctx)
}
