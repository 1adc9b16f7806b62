package cli

import (
	"context"

	"prodsec/tools"
	"prodsec/tools/response"
)

type vexCommand struct {
	Export vexExportCommand `cmd:"" help:"Write the reviewers' decisions to standard output as OpenVEX."`
}

type vexExportCommand struct {
	Product   string `arg:"" help:"The product's id or name."`
	Version   string `placeholder:"V" help:"The product's version. By default, the current one."`
	Author    string `placeholder:"NAME" help:"Who publishes the file, such as your company."`
	Reasons   bool   `help:"Publish the reviewers' own words too. Read them first."`
	ByPackage bool   `help:"Name only the packages. A scanner then applies the file to whatever it scans."`
	asFlag
	alwaysJSONFlag
}

func (c vexExportCommand) Run(ctx context.Context, env Environment) error {
	return withApp(ctx, env, c.options(), c.export)
}

func (c vexExportCommand) export(ctx context.Context, a *app) error {
	request := response.VEXRequest{Author: c.Author, Reasons: c.Reasons, ByPackage: c.ByPackage}
	request.ProductID = c.Product
	request.Version = c.Version
	file, err := callFor[tools.Download](ctx, a, "export_vex", request)
	if err != nil {
		return err
	}
	_, err = a.env.Stdout.Write(file.Content)
	return err
}
