package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/product"
)

// importing is the flags of a command that imports a file.
type importing struct {
	DryRun   bool     `help:"Report what would change, and change nothing."`
	Map      []string `placeholder:"COLUMN=FIELD" sep:"none" help:"Read a column as this field, or ignore it with COLUMN=-. May be repeated."`
	Encoding string   `placeholder:"NAME" help:"The encoding of a text file that is not UTF-8, such as windows-1252."`
	Sheet    string   `placeholder:"NAME" help:"The sheet to read, when a workbook has several that could be meant."`
	printing
}

func (c importing) request(w World, file string) (tools.ImportRequest, error) {
	request := tools.ImportRequest{Path: config.Resolve(w.Dir, file), DryRun: c.DryRun, Encoding: c.Encoding, Sheet: c.Sheet, Map: map[string]string{}}
	for _, pair := range c.Map {
		at := strings.LastIndex(pair, "=")
		if at < 0 {
			return request, fmt.Errorf("--map %s: write it as COLUMN=FIELD", pair)
		}
		request.Map[pair[:at]] = pair[at+1:]
	}
	return request, nil
}

type importCommand struct {
	File string `arg:"" help:"The spreadsheet. It needs a column of names or ids."`
	importing
}

func (c importCommand) Help() string {
	return `Every row is taken, or none is, and the same file can be imported again. Blank, N/A and TBD cells leave what is known as it is. No message is sent.`
}

func (c importCommand) Run(ctx context.Context, w World) error {
	request, err := c.request(w, c.File)
	if err != nil {
		return err
	}
	return c.call(ctx, w, "import_products", request)
}

type exportCommand struct{ acting }

func (c exportCommand) Run(ctx context.Context, w World) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		export, err := tools.Value[product.Export](a.gate.Call(ctx, card.NewRequest("export_products", struct{}{})))
		if err == nil {
			_, err = io.WriteString(w.Stdout, export.CSV)
		}
		return err
	})
}
